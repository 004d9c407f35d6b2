"""Text that must stay text, and helpers that edit results and read pages."""

import base64
import shutil
from functools import cache

import duckdb
import lxml.html

from evimart import Results
from evimart.results.report.html import render_html
from evimart.results.report.study import build_study_report
from evimart.results.report.svg import render_spec

MARKUP = "<img src=//x.invalid/a> ![](//x.invalid/b) **b** {{ 7*7 }} :smile: $x$ 'q' \"q\""
TREATED = "=1+1 <b>new</b> {{ 7*7 }}"
COMPARATOR = "O'Neil's \"old\" **drug**"
COLUMN = f"=2+2 {MARKUP}"
TITLE = f"=3+3 {MARKUP}\nER  - \nTY  - JOUR"
RARE_LEVEL, RARE_VALUE = "Nowhereville", 7319
CLICKED_ACTION = "clicked action"


def copy_results(source, destination, *statements):
    """Copy the results in `source` to `destination`, and run the SQL `statements` on the copy."""
    destination.mkdir(exist_ok=True)
    shutil.copy(source / "results.duckdb", destination)
    with duckdb.connect(destination / "results.duckdb") as connection:
        for statement in statements:
            connection.execute(statement)
    return destination


@cache
def build_document(source):
    """Build the report of the results in `source`, which must not change afterwards."""
    return build_study_report(Results(source))


def write_report(source, directory, has_figures=True):
    """Write a study's HTML report, without the seconds that starting a renderer takes."""
    render = render_spec if has_figures else lambda _: ""
    document = build_document(source).render_figures(lambda specs: list(map(render, specs)))
    (directory / "report.html").write_bytes(render_html(document))
    return directory / "report.html"


def read_report(path):
    """Return the text of an HTML report, and the source of its figures."""
    page = lxml.html.fromstring(path.read_text(encoding="utf-8"))
    page.find(".//style").drop_tree()
    figures = [base64.b64decode(src.partition(",")[2]).decode() for src in page.xpath("//@src")]
    return " ".join(page.itertext()), " ".join(figures)


def get_text(page):
    """Return the text of an AppTest's HTML elements, which must have raised no exception."""
    assert not page.exception, [(error.value, error.stack_trace[-2:]) for error in page.exception]
    bodies = [element.proto.body for element in page.get("html")]
    texts = [lxml.html.fromstring(body).text_content() for body in bodies if "<style>" not in body]
    return " ".join(" ".join(texts).split())


def visit_pages(page):
    scripts = page.session_state["scripts"]
    return {script: get_text(page.switch_page(script).run()) for script in scripts}


def find_elements(page, xpath):
    """Find elements in an AppTest's HTML."""
    bodies = "".join(element.proto.body for element in page.get("html"))
    return lxml.html.fromstring(f"<div>{bodies}</div>").xpath(xpath)


def click_element(page, element):
    page.session_state[CLICKED_ACTION] = element.get("data-action")
    return page.run()


def click_button(page, label, index=0):
    """Click one of Streamlit's buttons or, if none has `label`, a button in the HTML."""
    if buttons := [button for button in page.button if button.label == label]:
        return buttons[index].click().run()
    return click_element(page, find_elements(page, f"//button[. = '{label}']")[index])


def find_widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)
