"""A loopback server with the limits and faults of PubMed's E-utilities."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

from tests.trials.samples import build_article, build_article_set


class MockPubMed:
    """A server at which every ordinary query finds all of `entry_dates`: dates by PMID."""

    def __init__(self):
        self.entry_dates = {}
        self.withheld = set()  # listed but never delivered
        self.faults = []  # (status, body, headers) of the next responses; None for a normal one
        self.notices = {}
        self.overcount = 0
        self.requests = []

    def respond(self, tool, fields):
        self.requests.append((tool, fields))
        if self.faults and (fault := self.faults.pop(0)):
            return fault
        if tool == "efetch":
            pmids = [
                pmid for pmid in map(int, fields["id"].split(",")) if pmid not in self.withheld
            ]
            return (
                200,
                build_article_set(*(build_article(pmid, f"Simulated {pmid}") for pmid in pmids)),
                {},
            )
        return 200, json.dumps({"esearchresult": self._search(fields)}), {}

    def _search(self, fields):
        if fields["term"] == "unheardof":
            return {"count": "0", "idlist": [], "errorlist": {"phrasesnotfound": ["unheardof"]}}
        pmids = list(self.entry_dates)
        if "mindate" in fields and "maxdate" in fields:  # one without the other is ignored
            pmids = [
                p for p in pmids if fields["mindate"] <= self.entry_dates[p] <= fields["maxdate"]
            ]
        if match := re.search(r"AND (\d+):(\d+)\[uid\]$", fields["term"]):
            pmids = [pmid for pmid in pmids if int(match[1]) <= pmid <= int(match[2])]
        count = len(pmids) + (0 if "mindate" in fields else self.overcount)
        max_ids = min(int(fields.get("retmax", 20)), 9_999)
        return {"count": str(count), "idlist": list(map(str, pmids[:max_ids]))} | self.notices


@contextmanager
def serve_mock_pubmed():
    """Serve a MockPubMed, whose `url` belongs in EVIMART_EUTILS_URL."""
    pubmed = MockPubMed()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            status, body, headers = pubmed.respond(self.path[1:].removesuffix(".fcgi"), fields)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        pubmed.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield pubmed
        server.shutdown()
