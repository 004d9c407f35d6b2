"""Downloading a query's records as one file of PubMed XML, which is cached for a day."""

import hashlib
import json
import re
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain
from pathlib import Path

from evimart.io.atomic import replace_atomically
from evimart.trials.pubmed.client import Client
from evimart.trials.pubmed.listing import list_pmids

BATCH_SIZE = 200
CACHE_SECONDS = 24 * 60 * 60
_OWN_PMID = re.compile(r"<(?:MedlineCitation|BookDocument)\b[^>]*>\s*<PMID[^>]*>(\d+)")


def download_query(query: str, email: str | None, cache_directory: Path) -> Path:
    """Return the file that holds the records of `query`. An interrupted download resumes."""
    directory = cache_directory / hashlib.sha256(query.encode()).hexdigest()[:16]
    listing_path, client = directory / "listing.json", Client(email)
    if not listing_path.exists() or time.time() - listing_path.stat().st_mtime > CACHE_SECONDS:
        pmids, notices = list_pmids(client, query)
        listing = {"date": str(date.today()), "pmids": list(map(str, pmids)), "notices": notices}
        shutil.rmtree(directory, ignore_errors=True)
        _write_chunks(listing_path, [json.dumps(listing).encode()])
    cached = json.loads(listing_path.read_bytes())
    for notice in cached.get("notices", ()):
        print(notice, file=sys.stderr)
    path = directory / f"PubMed search of {cached['date']}.xml"
    if not path.exists():
        _download_records(client, cached["pmids"], path)
    return path


def _download_records(client: Client, pmids: Sequence[str], path: Path) -> None:
    parts = {start: path.with_name(f"{start}.part") for start in range(0, len(pmids), BATCH_SIZE)}
    for start, part in parts.items():
        if not part.exists():
            print(f"PubMed: {start:,} of {len(pmids):,} records", file=sys.stderr, flush=True)
            _write_chunks(part, [_fetch_batch(client, pmids[start : start + BATCH_SIZE]).encode()])
    contents = (part.read_bytes() for part in parts.values())
    _write_chunks(path, chain([b"<PubmedArticleSet>\n"], contents, [b"</PubmedArticleSet>\n"]))
    for part in parts.values():
        part.unlink()


def _fetch_batch(client: Client, pmids: Sequence[str]) -> str:
    """Fetch `pmids`. One that two responses lack is kept bare, and so reported as damaged."""
    records, missing = "", list(pmids)
    for _ in range(2):
        if missing:
            body = client.fetch(missing).partition("<PubmedArticleSet>")[2]
            records += body.rpartition("</PubmedArticleSet>")[0]
            received = set(_OWN_PMID.findall(records))
            missing = [pmid for pmid in missing if pmid not in received]
    return records + "".join(f"<PubmedArticle><PMID>{p}</PMID></PubmedArticle>\n" for p in missing)


def _write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.writelines(chunks)
