"""Choosing a report's subject and format."""

import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

from evimart.errors import InputError, suggest_name
from evimart.results.report.svg import start_svg_renderer
from evimart.results.snapshot import JOBS, Snapshot
lazy from evimart.results.report.document import Document
lazy from evimart.results.report.html import render_html
lazy from evimart.results.report.search import build_search_report
lazy from evimart.results.report.study import build_study_report
lazy from evimart.results.report.word import render_word


def _render_archive(document: Document) -> bytes:
    """Bundle the HTML and Word reports with each figure as SVG."""
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("report.html", render_html(document))
        archive.writestr("report.docx", render_word(document))
        for number, (name, svg) in enumerate(document.svg_by_name.items(), 1):
            stem = "-".join(re.findall("[a-z0-9]+", name.lower()))
            archive.writestr(f"figures/{number:02}-{stem}.svg", svg)
    return file.getvalue()


def choose_job(results: Snapshot, job: str | None) -> str:
    """Return `job` if it has results. It defaults to the study, if there is one."""
    job = job or ("responders" if results.has_job("responders") else "trials")
    if job not in JOBS:
        raise InputError(f"Unknown job '{job}'. {suggest_name(job, JOBS)}")
    if not results.has_job(job):
        raise InputError(f"These results have no {job} tables. Run `evimart {job}` first.")
    return job


def render_report(results: Snapshot, suffix: str, job: str) -> bytes:
    """Render the report of `job` in the format of the file extension `suffix`."""
    if (suffix := suffix.lower()) not in (".html", ".htm", ".docx", ".zip"):
        raise InputError("The report's file name must end in .html, .docx or .zip.")
    with start_svg_renderer() as render_specs:
        build = build_study_report if job == "responders" else build_search_report
        document = build(results).render_figures(render_specs)
    if suffix == ".zip":
        return _render_archive(document)
    return render_word(document) if suffix == ".docx" else render_html(document)
