"""A reviewer's actions on the studies of a search."""

from collections.abc import Callable
from typing import Any

from evimart.errors import InputError
from evimart.results.snapshot import Snapshot
from evimart.trials.review import actions


class Review:
    """Save decisions in decisions.csv. The `trials` tables of the results follow at once.

    Each action takes an optional `note`, and returns a `decision_id` for `undo_decision`. One that
    names an unknown id, or contradicts earlier decisions, raises InputError and saves nothing.
    """

    def __init__(self, results: Snapshot) -> None:
        if not results.has_job("trials"):
            raise InputError("These results have no search. Run `evimart trials` first.")
        self._results = results

    def join_studies(self, article_id_a: str, article_id_b: str, note: str = "") -> str:
        """Join the whole studies of two reports."""
        return self._run_action(actions.record_decision, article_id_a, article_id_b, "same", note)

    def separate_reports(self, article_id_a: str, article_id_b: str, note: str = "") -> str:
        """Keep two reports in different studies."""
        ids = article_id_a, article_id_b
        return self._run_action(actions.record_decision, *ids, "different", note)

    def remove_report(self, article_id: str, note: str = "") -> str:
        """Take a report out of its study. No other report moves."""
        return self._run_action(actions.remove_report, article_id, note)

    def move_report(self, article_id: str, study_id: int, note: str = "") -> str:
        """Move a report to another study. No other report moves."""
        return self._run_action(actions.move_report, article_id, int(study_id), note)

    def set_primary_report(self, article_id: str, note: str = "") -> str:
        """Make a report the primary one of its study."""
        return self._run_action(actions.set_primary_report, article_id, note)

    def rename_study(self, study_id: int, label: str, note: str = "") -> str:
        """Give a study a label that no other study has."""
        return self._run_action(actions.rename_study, int(study_id), label, note)

    def confirm_study(self, study_id: int, note: str = "") -> str:
        """Fix a study's reports, so that the model removes none of them."""
        return self._run_action(actions.confirm_study, int(study_id), note)

    def merge_duplicates(self, id_a: str, id_b: str, note: str = "") -> str:
        """Merge two articles or records, from the next run on."""
        return self._run_action(actions.record_duplicate_decision, id_a, id_b, True, note)

    def separate_duplicates(self, id_a: str, id_b: str, note: str = "") -> str:
        """Keep two articles or records apart, from the next run on."""
        return self._run_action(actions.record_duplicate_decision, id_a, id_b, False, note)

    def undo_decision(self, decision_id: str) -> None:
        """Delete a decision. `trials.decisions` lists their ids."""
        self._run_action(actions.undo_decision, decision_id)

    def _run_action[T](self, action: Callable[..., T], *arguments: Any) -> T:
        with self._results.lock_search() as search:
            return action(search, *arguments)
