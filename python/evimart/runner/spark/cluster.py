"""The address of a Spark cluster, and the checks that run before Spark starts."""

import os
import re
import shutil
import socket
import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path

from evimart.errors import InputError

MIN_JAVA_VERSION = 17
_ADDRESS_PATTERN = r"([\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})"
_MASTER_PATTERN = (
    rf"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|local-cluster\[\d+, *\d+, *\d+\]|yarn|k8s://.+"
    rf"|spark://{_ADDRESS_PATTERN}(,{_ADDRESS_PATTERN})*"
)


@dataclass(frozen=True)
class Cluster:
    master: str
    scratch: str | None = None
    """A directory or URL that the driver and every executor can write to."""

    @property
    def addresses(self) -> list[tuple[str, int]]:
        """A standalone master and its standbys."""
        listed = self.master.removeprefix("spark://") if self.master.startswith("spark://") else ""
        return [
            (host.strip("[]"), int(port)) for host, port in re.findall(_ADDRESS_PATTERN, listed)
        ]

    @property
    def is_local(self) -> bool:
        hosts = [host for host, _ in self.addresses]
        return all(map(_is_loopback, hosts)) if hosts else self.master.startswith("local")

    def check(self) -> None:
        """Raise InputError for the faults on which Spark takes a minute or more to time out."""
        if not re.fullmatch(_MASTER_PATTERN, self.master):
            raise InputError(
                f"--spark: '{self.master}' is no master URL. Give spark://HOST:PORT, yarn, "
                "k8s://URL or, for this machine, local[*]."
            )
        if problem := find_missing_software():
            raise InputError(f"--spark needs {problem}.")
        if self.addresses and not any(map(_is_listening, self.addresses)):
            raise InputError(
                f"No Spark master answers at {self.master}. Check the host and port, which the "
                "master's web page shows, and that it is running."
            )


def find_missing_software() -> str | None:
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        return (
            "the spark extra. Install it with `pip install 'evimart[spark]'` or, in a checkout, "
            "`uv sync --extra spark`"
        )
    home = os.environ.get("JAVA_HOME")
    remedy = f"Java {MIN_JAVA_VERSION} or later, on PATH or at JAVA_HOME"
    if not (java := shutil.which("java", path=Path(home, "bin") if home else None)):
        return f"{remedy}; there is none {f'in {home}' if home else 'on PATH'}"
    output = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', output)
    return (
        None if version and int(version[1]) >= MIN_JAVA_VERSION else f"{remedy}; {java} is not that"
    )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _is_listening(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, timeout=3).close()
    except OSError, OverflowError:
        return False
    return True
