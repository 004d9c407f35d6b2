import re

import pytest

from tests.support import ROOT, query

QUERIES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "queries.md").read_text("utf-8"), re.S)


@pytest.mark.parametrize("index", range(len(QUERIES)))
def test_each_documented_query_returns_values_on_the_demo(demo, index):
    assert query(demo, QUERIES[index]).iloc[:, -1].notna().any()
