import hashlib

from evimart.nodes import provenance
from tests.runner.test_cohort_cache import overwrite_keeping_mtime


def test_an_input_is_read_again_only_after_a_change(tmp_path, monkeypatch):
    file, cache_directory = tmp_path / "claims.csv", tmp_path / "digests"
    file.write_text("a")
    assert provenance.get_cached_digest(file, cache_directory) == hashlib.sha256(b"a").hexdigest()
    overwrite_keeping_mtime(file)
    assert provenance.get_cached_digest(file, cache_directory) == hashlib.sha256(b"b").hexdigest()
    monkeypatch.delattr(provenance, "compute_digest")
    assert provenance.get_cached_digest(file, cache_directory) == hashlib.sha256(b"b").hexdigest()
