"""Running a job of the public API in the background. A run outlives the tab that started it."""

import threading
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from evimart import EvimartError, Progress
from evimart.dashboard import state, ui

_MAX_SHOWN_NOTICES = 12


class BackgroundRun:
    """Call `job` in a thread, with the API's `on_progress` and `cancel` arguments.

    Args:
        on_failure: Called if `job` fails or is cancelled, to remove its uploads.
    """

    def __init__(
        self, job: Callable[..., object], on_failure: Callable[[], object] = lambda: None
    ) -> None:
        self.fraction, self.step = 0.0, "Starting"
        self.notices: list[str] = []
        self.error: str | None = None
        self.cancel = threading.Event()
        self.thread = threading.Thread(target=self._run_job, args=(job, on_failure), daemon=True)
        self.thread.start()

    def _run_job(self, job: Callable[..., object], on_failure: Callable[[], object]) -> None:
        self.error = "The run failed. The dashboard's terminal has the traceback."
        try:
            job(on_progress=self._record_progress, cancel=self.cancel)
            self.error = None
        except (EvimartError, OSError) as error:
            self.error = str(error)
        finally:
            if self.error:
                on_failure()

    def _record_progress(self, progress: Progress) -> None:
        if progress.model_count:
            self.fraction = min(progress.model_index / progress.model_count, 1)
            self.step = f"Step {progress.model_index} of {progress.model_count}"
        else:
            self.step = progress.message
            self.notices.append(progress.message)


# The latest run of each directory and kind, which every tab sees.
RUNS: dict[tuple[Path, str], BackgroundRun] = {}


def start_run(
    kind: str, job: Callable[..., object], on_failure: Callable[[], object] = lambda: None
) -> None:
    RUNS[state.get_output_directory(), kind] = BackgroundRun(job, on_failure)
    st.rerun()


def show_run(kind: str) -> BackgroundRun | None:
    """Show the progress or the failure of the latest run of `kind`, and return the run."""
    run = RUNS.get((state.get_output_directory(), kind))
    if run and run.thread.is_alive():
        _show_progress(run)
    elif run and run.error:
        ui.show_notice(f"{run.error}\nEarlier results are unchanged.", "bad")
    elif run:
        ui.show_note(" ".join(run.notices[-_MAX_SHOWN_NOTICES:]))
    return run


def is_running(run: BackgroundRun | None) -> bool:
    return run is not None and run.thread.is_alive()


def has_succeeded(run: BackgroundRun | None) -> bool:
    return run is not None and not run.thread.is_alive() and not run.error


@st.fragment(run_every=1)
def _show_progress(run: BackgroundRun) -> None:
    if not run.thread.is_alive():
        st.rerun()
    st.progress(run.fraction, ui.escape_markdown(run.step))
    ui.show_note("The run continues if you leave this page.")
    st.button("Stop", on_click=run.cancel.set)
