"""Grouping labelled searches by trial, beside `aggregator` and Splink: python -m benchmarks.linkage

Five folds of whole searches, with registry numbers hidden unless a heading says otherwise.
"""

import argparse
import runpy
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import linkage_bounds, linkage_review, linkage_splink
from benchmarks.measure import SHARED
from evimart.api.search import group_articles
from evimart.api.training import build_training_data
from evimart.io.results_file import connect_results
from evimart.runner.training import build_training_tables
from evimart.trials.linkage import evaluation, scoring
from evimart.trials.linkage.clustering import cluster_by_average_linkage
from evimart.trials.linkage.gate import predict_trial_probability
from evimart.trials.linkage.masking import VARIANTS
from evimart.trials.linkage.model import TwoPassModel
from evimart.trials.linkage.training import Predictions, cross_validate, fit_fold_models
from evimart.trials.linkage.training_data import TrainingData

YARDSTICK = runpy.run_path(str(SHARED / "yardsticks" / "linkage.py"))
GOALS = "link F1 0.80; 0.65 on the others with no authors; 0.92 with an answer for ten articles"
ANSWER_RATES = (0.1, 0.3)


def _print_table(heading: str, rows: list[dict[str, Any]]) -> None:
    print(f"\n{heading}\n{pd.DataFrame(rows).round(3).to_string(index=False)}", flush=True)


def _split_searches(data: TrainingData, variant: str = "") -> dict[str, np.ndarray]:
    is_cochrane = np.char.startswith(data.searches, "schizophrenia")
    shown = data.variants == variant
    return {"Cochrane": shown & is_cochrane, "other": shown & ~is_cochrane, "all": shown}


def _evaluate_clusters(
    data: TrainingData, rows: np.ndarray, clusters: np.ndarray
) -> dict[str, float]:
    columns = {"search": data.searches, "trial": data.pairs.trials, "cluster": clusters}
    return YARDSTICK["judge"](pd.DataFrame(columns)[rows])


def _tabulate_measures(
    data: TrainingData, name: str, held_out: Predictions, variant: str = ""
) -> list[dict[str, Any]]:
    rows = []
    for group, articles in _split_searches(data, variant).items():
        ours = evaluation.compute_measures(
            name, group, held_out.pairs, articles, held_out.even, held_out.clusters
        )
        rows.append(
            {"searches": group, "model": name, "balanced_f1": ours.balanced_pair_f1}
            | _evaluate_clusters(data, articles, held_out.clusters)
        )
    return rows


def _predict_with_splink(data: TrainingData) -> Predictions:
    """Its thresholds are chosen on the other folds, apart for Cochrane reviews and the rest."""
    records = {f"id:{r['id']}": r for search in YARDSTICK["load"]().values() for r in search}
    own = data.variants == ""
    result = linkage_splink.predict_match_weights(
        [records[id_] for id_ in data.ids[own]], data.folds[own]
    )
    pairs = replace(data.pairs, a=result["a"].to_numpy(), b=result["b"].to_numpy(), features={})
    weights, thresholds = result["weight"].to_numpy(), linkage_splink.MATCH_WEIGHTS
    options = [
        linkage_splink.find_components(result, len(own), threshold) for threshold in thresholds
    ]
    clusters, predictions = np.arange(len(own)), np.zeros(len(weights))
    for articles in list(_split_searches(data).values())[:2]:
        for fold in np.unique(data.folds):
            held_out, rest = articles & (data.folds == fold), articles & (data.folds != fold)
            counts = np.array(
                [evaluation.count_links(pairs.trials[rest], o[rest]) for o in options]
            )
            best = np.argmax(counts[:, 0] / (counts[:, 1] + counts[:, 2]))
            clusters[held_out] = options[best][held_out]
            balanced = evaluation.compute_balanced_weights(pairs, rest)
            correct, predicted = (
                np.histogram(weights, [*thresholds, np.inf], weights=w)[0][::-1].cumsum()[::-1]
                for w in (balanced * pairs.is_same, balanced)
            )
            threshold = thresholds[np.argmax(correct / (predicted + counts[0, 1]))]
            predictions += held_out[pairs.a] & (weights >= threshold)
    return Predictions(pairs, predictions, predictions, clusters)


def _evaluate_with_numbers(
    data: TrainingData, models: dict[int, TwoPassModel], share: float
) -> list[dict[str, Any]]:
    """Some articles show their label, as if it were a registry number in their abstract."""
    size = len(data.searches)
    is_shown = np.random.default_rng(1).random(size) < share
    trials = np.where(is_shown, data.pairs.trials, -1 - np.arange(size))
    rows = []
    for is_adapting in (False, True):
        without_rules, with_rules = np.arange(size), np.arange(size)
        for topic in np.unique(data.pairs.topics[data.is_evaluated]):
            inside = data.pairs.topics == topic
            model = models[data.folds[inside][0]]
            pairs = replace(data.pairs.restrict(inside), trials=trials, registries=is_shown * 1)
            first = scoring.adapt_model(model.first, pairs) if is_adapting else model.first
            probability = scoring.predict_second_pass(
                model, pairs, first.predict_logits(pairs.features)
            )
            without_rules[inside] = evaluation.cluster_pairs(pairs, probability, model.threshold)[
                inside
            ]
            shown = np.flatnonzero(inside & is_shown).tolist()
            result = cluster_by_average_linkage(
                zip(pairs.a.tolist(), pairs.b.tolist(), probability.tolist(), strict=True),
                model.threshold,
                must_link=[(x, y) for x in shown for y in shown if trials[x] == trials[y]],
                attributes=[(article, "registry", trials[article]) for article in shown],
            )
            with_rules[list(result)] = list(result.values())
        rows += [
            {
                "searches": group,
                "adapting": is_adapting,
                "link_f1_unnumbered_no_rule": _evaluate_clusters(
                    data, articles & ~is_shown, without_rules
                )["link_f1"],
                **_evaluate_clusters(data, articles, with_rules),
            }
            for group, articles in _split_searches(data).items()
        ]
    return rows


def _evaluate_review(
    data: TrainingData, models: dict[int, TwoPassModel], predictions: Predictions
) -> list[dict[str, Any]]:
    rows = []
    for group, articles in list(_split_searches(data).items())[:2]:
        folds = zip(data.pairs.topics[articles], data.folds[articles], strict=True)
        thresholds = {topic: models[fold].threshold for topic, fold in folds}
        results = linkage_review.simulate_reviews(predictions, thresholds, ANSWER_RATES)
        rows += [{"searches": group} | result for result in results]
    return rows


def _evaluate_through_files() -> list[dict[str, Any]]:
    """The whole pipeline on the yardstick's RIS files, each as a search of its own."""
    searches = YARDSTICK["load"]()
    with tempfile.TemporaryDirectory() as directory:
        files = [Path(directory, f"{name}.ris") for name in searches]
        for file, records in zip(files, searches.values(), strict=True):
            file.write_text(YARDSTICK["to_ris"](records), encoding="utf-8")
        group_articles(files, directory, topic_per_file=True).close()
        with connect_results(Path(directory)) as results:
            result = dict(results.sql("select doi, cluster_id from trials.articles").fetchall())
    table = pd.DataFrame([record for records in searches.values() for record in records])
    table["cluster"] = [str(result.get(f"10.0000/{id_}", id_)) for id_ in table["id"]]
    groups = np.where(table["search"].str.startswith("schizophrenia"), "Cochrane", "other")
    return [{"searches": name} | YARDSTICK["judge"](rows) for name, rows in table.groupby(groups)]


def _evaluate_gate() -> list[dict[str, Any]]:
    """The shipped text model against indexers' publication types, in files that it never saw."""
    names = (
        "pubmed_2019_style.xml",
        "pubmed_small.xml",
        "pubmed_old_citations.nbib",
        "one_review/pubmed.nbib",
    )
    files = [SHARED / "data" / "exports" / name for name in names]
    with build_training_tables(files, ["int_linkage__gate_cues"], has_variants=False) as build:
        indexed = build.table("int_linkage__gate_cues").filter("is_indexed")
        unindexed = "* replace (false as has_trial_type, false as is_indexed)"
        articles = indexed.select(unindexed).to_arrow_table()
    probability = predict_trial_probability(articles)["trial_probability"].to_numpy()
    truth = articles["is_trial"].to_numpy()
    return [
        {
            "articles": len(truth),
            "trials": truth.sum(),
            "auc": roc_auc_score(truth, probability),
            "recall": (probability[truth] >= 0.5).mean(),
            "precision": truth[probability >= 0.5].mean(),
        }
    ]


def print_report(data: TrainingData, share: float, seed_count: int, has_peer: bool) -> None:
    models = fit_fold_models(data)
    held_out = cross_validate(data, models)
    rows = [row for name in held_out for row in _tabulate_measures(data, name, held_out[name])]
    if has_peer:
        rows += _tabulate_measures(data, "splink", _predict_with_splink(data))
    _print_table(
        f"Held-out searches. Goals: {GOALS}", sorted(rows, key=lambda row: row["searches"])
    )
    print("Thresholds, chosen on each fold's training:", [m.threshold for m in models.values()])
    hidden = [
        row for v in VARIANTS for row in _tabulate_measures(data, v, held_out["default"], v)[:2]
    ]
    _print_table("The default model with fields hidden", hidden)
    pairs, counts = data.pairs, []
    for group, articles in _split_searches(data).items():
        inside, links = articles[pairs.a], data.count_links(articles)
        counts.append(
            {
                "searches": group,
                "links": links,
                "share_among_candidates": pairs.is_same[inside].sum() / links,
                "sum_of_probabilities": held_out["default"].probability[inside].sum(),
            }
        )
    _print_table("Candidates (goal: 0.98) and calibration", counts)
    _print_table(
        f"With registry numbers on {share:.0%} of articles",
        _evaluate_with_numbers(data, models, share),
    )
    _print_table(
        "What bounds the default model; `best` figures are picked in hindsight",
        [
            {"searches": group} | linkage_bounds.compute_bounds(data, held_out["default"], articles)
            for group, articles in list(_split_searches(data).items())[:2]
        ],
    )
    _print_table("With a simulated reviewer", _evaluate_review(data, models, held_out["default"]))
    reseeded_rows = []
    for seed in range(1, seed_count + 1):
        reseeded = replace(data, fold_seed=seed)
        result = cross_validate(reseeded, fit_fold_models(reseeded))["default"]
        reseeded_rows += _tabulate_measures(reseeded, f"seed {seed}", result)[:2]
    if reseeded_rows:
        _print_table(
            "The default model on other folds",
            sorted(reseeded_rows, key=lambda row: row["searches"]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--numbered", type=float, default=0.5, help="share with registry numbers")
    parser.add_argument("--seed-count", type=int, default=4, help="other assignments to folds")
    parser.add_argument(
        "--through-files", action="store_true", help="check the shipped model through RIS instead"
    )
    parser.add_argument("--no-peer", action="store_true", help="leave out Splink")
    parser.add_argument("--gate", action="store_true", help="check the gate instead")
    options = parser.parse_args()
    if options.gate:
        _print_table("The gate, from text alone, threshold at 0.5", _evaluate_gate())
    elif options.through_files:
        _print_table(
            "The shipped model, on the searches that it was fitted on", _evaluate_through_files()
        )
    else:
        data = build_training_data([YARDSTICK["SEARCHES"]])
        print_report(data, options.numbered, options.seed_count, not options.no_peer)


if __name__ == "__main__":
    main()
