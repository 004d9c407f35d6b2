import math
from collections import Counter
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from evimart.trials.linkage import candidates
from evimart.trials.linkage.overlaps import build_candidate_pairs
from evimart.trials.linkage.terms import FIELDS, MASS_SCALE


def find_pairs(sizes, rows, years=None, new_articles=None):
    article, term, weight, is_name = map(np.array, zip(*rows, strict=True))
    vectors, names = (
        sparse.csr_array((values, (article, term)), (sum(sizes), term.max() + 1))
        for values in (np.float32(weight), is_name)
    )
    years = np.full(sum(sizes), np.nan) if years is None else years
    is_new = np.isin(np.arange(sum(sizes)), new_articles or range(sum(sizes)))
    return set(map(tuple, candidates.select_candidates(sizes, vectors, names, years, is_new).T))


@pytest.fixture
def few_neighbours(monkeypatch):
    monkeypatch.setattr(candidates, "MIN_PAIRS", 0)
    monkeypatch.setattr(candidates, "PAIRS_PER_ARTICLE", 6)
    monkeypatch.setattr(candidates, "MIN_NEIGHBOURS", 3)


def test_a_small_search_has_every_pair_and_none_across_searches():
    assert find_pairs([3, 1, 2], [(0, 7, 1, False)]) == {(0, 1), (0, 2), (1, 2), (4, 5)}


@pytest.mark.parametrize("seed", range(3))
def test_siblings_are_found_among_few_pairs_whatever_their_years(few_neighbours, seed):
    random = np.random.default_rng(seed)
    rows = [(a, t, 0.1, False) for a in range(900) for t in random.choice(300, 10, replace=False)]
    rows += [(a, 1000 + a // 3, 0.6, False) for a in range(900)]
    actual = find_pairs([900], rows, random.integers(1990, 2020, 900))
    assert actual >= {(a, b) for a in range(900) for b in range(a + 1, a // 3 * 3 + 3)}
    assert len(actual) <= 900 * 9


def test_an_update_pairs_the_new_articles_and_their_partners_only(few_neighbours):
    random = np.random.default_rng(0)
    rows = [(a, t, 0.1, False) for a in range(900) for t in random.choice(300, 10, replace=False)]
    rows += [(a, 1000 + a // 3, 0.6, False) for a in range(900)]
    rows += [(a, 2000, 0.01, True) for a in range(0, 900, 30)]
    actual = find_pairs([900], rows, new_articles=[0, 451])
    assert actual >= {(0, 1), (0, 2), (450, 451), (451, 452)} | {(0, a) for a in range(30, 900, 30)}
    assert actual >= {(1, 2), (30, 31), (30, 32)}  # the partners' own best matches
    assert len(actual) < len(find_pairs([900], rows)) / 10


def test_all_reports_of_a_large_named_trial_are_paired(few_neighbours):
    assert len(find_pairs([100], [(a, 1, 0.5, True) for a in range(60)])) == 60 * 59 // 2


def test_identical_articles_make_no_table_of_all_pairs(few_neighbours):
    assert len(find_pairs([1000], [(a, 1, 1, True) for a in range(1000)])) <= 1000 * 9


def test_the_largest_of_each_row_agree_with_sorting():
    dense = np.random.default_rng(0).integers(-4, 4, (50, 12)).clip(0).astype(np.float32)
    ranks = np.argsort(np.argsort(-dense, kind="stable"))
    actual = candidates.keep_largest(sparse.csr_array(dense), 4)
    np.testing.assert_array_equal(actual.toarray(), dense * (ranks < 4))


def compute_literal_overlaps(articles, one, other):
    article_counts = Counter(term for article in articles for term in set(article["terms"]))

    def sum_squared_idf(terms):
        return sum(math.log((len(articles) + 10) / article_counts[term]) ** 2 for term in terms)

    def sum_evidence(terms):
        return sum(1 / (article_counts[term] - 1) for term in terms)

    a, b, keys_a, keys_b = (set(x[part]) for part in ("terms", "keys") for x in (one, other))
    fewer, more = sorted([len(keys_a - b), len(keys_b - a)])
    actual = {
        "fewer_unmatched": fewer,
        "more_unmatched": more,
        "mass": math.log1p(sum_squared_idf(a & b) / MASS_SCALE) ** 2,
        "key_mass": math.log1p(sum_squared_idf(keys_a & keys_b) / MASS_SCALE) ** 2,
    }
    if not (a and b):
        return actual | ({"key_evidence": 0} if keys_a or keys_b else {})
    actual |= {
        "cosine": sum_squared_idf(a & b) / (sum_squared_idf(a) * sum_squared_idf(b)) ** 0.5,
        "cover": sum_squared_idf(a & b) / min(sum_squared_idf(a), sum_squared_idf(b)),
        "evidence": sum_evidence(a & b),
    }
    if keys_a or keys_b:
        actual["key_evidence"] = sum_evidence(a & b & (keys_a | keys_b))
        actual["found"] = max(
            sum_squared_idf(k & a & b) / sum_squared_idf(k) for k in (keys_a, keys_b) if k
        )
    if keys_a and keys_b:
        actual["key_cosine"] = (
            sum_squared_idf(keys_a & keys_b)
            / (sum_squared_idf(keys_a) * sum_squared_idf(keys_b)) ** 0.5
        )
    return actual


def test_overlaps_and_ranks_agree_with_a_literal_version():
    random = np.random.default_rng(0)
    drawn = [random.integers(25, size=random.integers(9)).tolist() for _ in range(40)]
    articles = [{"terms": terms, "keys": terms[: random.integers(3)]} for terms in drawn]
    table = pa.table({"topic": [0] * 40, "year": [2020] * 40, "is_new": [True] * 40})
    pairs = build_candidate_pairs(table, lambda _: pa.chunked_array([articles])).to_pylist()
    for pair, ends in zip(pairs, combinations(range(40), 2), strict=True):
        literal = compute_literal_overlaps(articles, *(articles[end] for end in ends))
        for name, field in FIELDS.items():
            for measure in field.measures:
                root = pytest.approx(literal[measure] ** 0.5) if measure in literal else None
                assert pair[f"{name}_{measure}"] == root
        own = pair["word_cosine"]
        competitors = (
            [p["word_cosine"] or 0 for p in pairs if end in (p["article_a"], p["article_b"])]
            for end in ends
        )
        rank = min(
            min(sum(c >= own for c in cosines), 20) if own and own >= sorted(cosines)[-20] else 25
            for cosines in competitors
        )
        assert pair["word_cosine_better_rank"] == pytest.approx(math.log(26 / (1 + rank)))
