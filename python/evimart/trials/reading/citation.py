"""The interface between the format readers and the rest of the pipeline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evimart.errors import InputError

MAX_FILE_BYTES = 4_000_000_000  # decompressed; a PubMed update file has about a twentieth of it
LINE_START = r"(?:\A|[\r\n])[ \t]{0,8}"
REGISTRY_RECORD = "Trial registry record"


class NotAnExportError(InputError):
    """A file holds no records of a search. In a directory or archive it is skipped."""


@dataclass(slots=True)
class Citation:
    """One record as its file gives it. `evimart.trials.records` normalizes it."""

    line: int | None = None
    title: str = ""
    abstract: str = ""
    journal: str = ""
    date: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    pmid: str = ""
    doi: str = ""
    database: str = ""
    accession: str = ""  # the database's own number, which may be a PMID
    reference_type: str = ""  # a RIS code, or a format's own name for one
    acronym: str = ""
    notes: str = ""  # searched for e-mail addresses, links to errata and screening decisions
    screening_label: str = ""
    decision_cells: list[tuple[str, str]] = field(default_factory=list)  # column name and value
    authors: list[str] = field(default_factory=list)
    group_authors: list[str] = field(default_factory=list)
    affiliations: list[str] = field(default_factory=list)
    grants: list[str] = field(default_factory=list)
    substances: list[str] = field(default_factory=list)
    mesh: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    publication_types: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # URLs and other databases' numbers
    registrations: list[str] = field(default_factory=list)  # fields meant for registry numbers
    secondary_ids: list[str] = field(default_factory=list)  # of a registry entry
    relations: list[str] = field(default_factory=list)  # in MEDLINE's form, "Erratum for: ..."
    version: int = 1
    topic: str = ""
    label: str = ""
    given_id: str = ""  # in a labelled collection, which holds no duplicates
    problem: str = ""


@dataclass(frozen=True)
class Deletion:
    """PubMed's instruction to remove the earlier records of a PMID."""

    pmid: str
    version: int = 1


type Entries = Iterator[Citation | Deletion]


@dataclass(frozen=True)
class ExportFormat:
    """A file format.

    Attributes:
        name: The value of `trials.sources.format`.
        signature: A regular expression that matches in the first characters of such a file.
        read: Yields the entries of a file.
        record_marker: Bytes that occur once per record, for a quick count of a large file.
    """

    name: str
    signature: str
    read: Callable[[Path], Entries]
    record_marker: bytes | None = None
