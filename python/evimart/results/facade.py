"""The object that the public API returns."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from evimart.results.snapshot import JOBS, Snapshot
lazy from evimart.results.charts import catalog
lazy from evimart.results.charts.style import Chart
lazy from evimart.results.export.files import PlannedFile, plan_export, save_file
lazy from evimart.results.report.files import choose_job, render_report
lazy from evimart.results.review import Review


class Results(Snapshot):
    """The results in a directory. Later runs don't change them; construct another to see those.

    Args:
        output_directory: The directory that holds `results.duckdb`.
    """

    def __repr__(self) -> str:
        names = self.list_tables()
        jobs = [
            f"{job}: {sum(name.startswith(f'{job}.') for name in names)} tables"
            + (", simulated" if self.is_simulated(job) else "")
            for job in JOBS
            if self.has_job(job)
        ]
        return f"<Results {str(self.output_directory)!r} ({'; '.join(jobs)})>"

    @property
    def review(self) -> Review:
        """A reviewer's actions on the search, such as `review.join_studies(a, b)`."""
        return Review(self)

    def list_charts(self) -> list[str]:
        """List the names that `get_chart` accepts for these results."""
        return catalog.list_charts(self)

    def get_chart(self, name: str, **options: Any) -> Chart:
        """Return one of the dashboard's Altair charts. Small counts are not masked.

        Args:
            name: One of `list_charts()`.
            options: The chart's own, such as `method="msm"` or `patient_id="17"`.
        """
        return catalog.build_chart(self, name, **options)

    def write_report(
        self, path: str | os.PathLike[str] | None = None, *, job: str | None = None
    ) -> Path:
        """Write the report, with small patient counts masked, and return its path.

        Args:
            path: Ends in `.html`, `.docx`, or `.zip` for both of those and each figure as SVG.
                Defaults to `report.html` in the output directory, or to `search-report.html` for
                a search beside a study.
            job: `responders` or `trials`. Defaults to the study if there is one.
        """
        job = choose_job(self, job)
        name = "report.html" if job == choose_job(self, None) else "search-report.html"
        destination = Path(path) if path else self.output_directory / name
        content = render_report(self, destination.suffix, job)
        save_file(destination, PlannedFile(lambda file: file.write(content)))
        return destination

    def export(
        self,
        directory: str | os.PathLike[str] | None = None,
        *,
        format: str = "xlsx",
        tables: Sequence[str] | str = (),
        patients: bool = False,
        on_progress: Callable[[int, int], object] | None = None,
    ) -> list[Path]:
        """Write tables for other programs, unmasked, and return the files' paths.

        Args:
            directory: Defaults to `export` in the output directory.
            format: `xlsx`, `csv` or `ris`.
            tables: Names of the tables to write. By default all are written, except those with
                patient rows and, for `xlsx`, the tables of article pairs.
            patients: Whether the default includes the tables with patient rows.
            on_progress: Called with the number of rows written so far, and the total.
        """
        destination = Path(directory) if directory else self.output_directory / "export"
        names = [tables] if isinstance(tables, str) else tables
        files = plan_export(self, format.lower(), names, patients, on_progress)
        for name, file in files.items():
            save_file(destination / name, file)
        return [destination / name for name in files]
