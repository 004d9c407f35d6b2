"""Rendering Vega-Lite as SVG in a child process, which runs this file as a script.

vl-convert takes a second to start and holds the GIL, so it starts while the report is built.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

lazy import vl_convert

type SvgRenderer = Callable[[list[dict[str, Any]]], list[str]]

_WARM_UP_SPEC = {"mark": "text", "data": {"values": [{}]}, "encoding": {"text": {"value": "a"}}}


@contextmanager
def start_svg_renderer() -> Iterator[SvgRenderer]:
    """Yield a function, to be called once, that renders a list of specifications."""
    command = [sys.executable, "-P", __file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def render_specs(specs: list[dict[str, Any]]) -> list[str]:
            output, _ = process.communicate(json.dumps(specs).encode())
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)
            return json.loads(output)

        try:
            yield render_specs
        finally:
            process.kill()


def render_spec(spec: dict[str, Any]) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


if __name__ == "__main__":
    render_spec(_WARM_UP_SPEC)
    json.dump(list(map(render_spec, json.loads(sys.stdin.read() or "[]"))), sys.stdout)
