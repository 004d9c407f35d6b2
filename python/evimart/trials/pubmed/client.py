"""Requests to E-utilities, with NCBI's rate limit and retries of transient errors."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import requests
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import MaxRetryError

from evimart.errors import InputError, RunError

BASE_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
MAX_ATTEMPTS = 6
TIMEOUT_SECONDS = (15, 120)  # to connect, and to read
_RETRY = Retry(total=MAX_ATTEMPTS - 1, backoff_factor=0.5, retry_after_max=60)


class _TransientError(Exception):
    """The same request may succeed later."""


class Client:
    def __init__(self, email: str | None) -> None:
        # The key comes from the environment, so that it is never stored with the results.
        key = os.environ.get("NCBI_API_KEY") or None
        self._base_url = (os.environ.get("EVIMART_EUTILS_URL") or BASE_URL).rstrip("/")
        self._common_fields = {"db": "pubmed", "tool": "evimart", "email": email, "api_key": key}
        self._interval_seconds = 1.05 / (10 if key else 3)
        self._next_request_time = 0.0
        self._session = requests.Session()

    def search(self, term: str, max_ids: int, dates: Mapping[str, str]) -> dict[str, Any]:
        """Return ESearch's result, with `count` and up to `max_ids` PMIDs in `idlist`."""
        fields = {"term": term, "retmax": max_ids, "retmode": "json", **dates}
        return self._request("esearch", fields, _parse_search)

    def fetch(self, pmids: Sequence[str]) -> str:
        """Return the PubMed XML of `pmids`."""
        return self._request("efetch", {"id": ",".join(pmids), "retmode": "xml"}, _check_fetch)

    def _request[T](self, tool: str, fields: dict[str, Any], parse: Callable[[str], T]) -> T:
        """Send a request until `parse` accepts the response.

        E-utilities report errors in bodies with status 200, which an adapter never sees, so the
        `Retry` is applied here.
        """
        retry = _RETRY
        while True:
            raw_response: BaseHTTPResponse | None = None
            try:
                response = self._post(tool, fields)
                raw_response = response.raw
                return parse(_read_body(response))
            except _TransientError as error:
                try:
                    retry = retry.increment("POST", tool)
                except MaxRetryError:
                    raise RunError(
                        f"PubMed failed {MAX_ATTEMPTS} times ({error}). Run again later, which "
                        "resumes the download, or save the search from PubMed's site and give "
                        "the file."
                    ) from None
                retry.sleep(raw_response)

    def _post(self, tool: str, fields: dict[str, Any]) -> requests.Response:
        """Wait for the rate limit, then POST: a long query or list of ids would not fit a URL."""
        time.sleep(max(self._next_request_time - time.monotonic(), 0))
        self._next_request_time = time.monotonic() + self._interval_seconds
        url = f"{self._base_url}/{tool}.fcgi"
        try:
            return self._session.post(url, self._common_fields | fields, timeout=TIMEOUT_SECONDS)
        except requests.RequestException as error:
            raise _TransientError(f"no response from {url}: {type(error).__name__}") from None


def _read_body(response: requests.Response) -> str:
    text = response.content.decode(errors="replace")
    if response.status_code == 400 and "api key" in text.lower():
        raise InputError("PubMed refuses the key in NCBI_API_KEY. Correct it or unset it.")
    if not response.ok:  # EFetch returns even 400 for requests that it accepts a moment later
        raise _TransientError(f"HTTP {response.status_code}")
    return text


def _parse_search(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text, strict=False)  # its error messages hold raw line breaks
        result = body.get("esearchresult", {})
        error = " ".join(str(result.get("ERROR") or body.get("error") or "").split())
        if re.search("invalid query|query syntax|empty term", error, re.IGNORECASE):
            raise InputError(f"PubMed refuses the query: {error}")
        if error:
            raise _TransientError(error[:200])
        return result | {"count": int(result["count"]), "idlist": list(map(int, result["idlist"]))}
    except ValueError, KeyError, TypeError, AttributeError:
        raise _TransientError("the response is not a search result") from None


def _check_fetch(text: str) -> str:
    if match := re.search("<ERROR>([^<]{0,200})", text):
        raise _TransientError(" ".join(match[1].split()))
    if not text.rstrip().endswith(("</PubmedArticleSet>", "<PubmedArticleSet/>")):
        raise _TransientError("the response is truncated")
    return text
