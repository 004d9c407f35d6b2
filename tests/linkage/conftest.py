"""One dbt run on invented searches, each a small change to the same one."""

import json

import pytest

from evimart.runner.training import build_training_tables

TEAM = ["Okafor, Ngozi A", "Lindqvist, Per", "van der Meer, Iris", "Tanaka, Hiro"]
BASE = {
    "main": {
        "title": "Zelaflozin in heart failure: the ZELA-HF trial",
        "abstract": "METHODS: From March 2019 we randomly assigned 4,744 patients to zelaflozin "
        "10 mg or placebo. RESULTS: Admissions fell. Copyright © 2021 Invented Press.",
        "authors": TEAM,
    },
    "post_hoc": {
        "title": "Kidney function with zelaflozin: a post hoc analysis of ZELA-HF",
        "abstract": "The ZELA-HF trial enrolled 4744 patients from March 2019. Zelaflozin 10 mg "
        "slowed the fall in kidney function against placebo.",
        "authors": [*TEAM[::-1], "Duarte, Rui"],
    },
    "sequel": {
        "title": "Zelaflozin in children: the ZELA-2 trial",
        "abstract": "We randomly assigned 212 children to zelaflozin 5 mg or placebo in phase II.",
        "authors": ["Okafor, Ngozi B", "Brandt, Eva"],
    },
    "walking": {
        "title": "Walking groups for low mood: a randomised controlled trial",
        "abstract": "90 adults were randomised to weekly walks or usual care for 12 weeks.",
        "authors": ["Ferreira, Ana", "Holt, Ian"],
    },
    "mice": {
        "title": "Sirtuin expression in the liver of mice",
        "abstract": "Here we show that fasting mice raise sirtuin expression in liver cells.",
        "authors": ["Quist, Ola", "Marchetti, Lea", "Osei, Kofi"],
    },
    "more_mice": {
        "title": "Sirtuin expression in the muscle of aged mice",
        "abstract": "Fasting raised sirtuin expression in the muscle cells of aged mice.",
        "authors": ["Quist, Ola", "Osei, Kofi", "Marchetti, Lea"],
    },
    "bare": {"title": "Sleep after surgery"},
}
STYLES = {
    "initials_last": ["Okafor NA", "Lindqvist P", "van der Meer I", "Tanaka H", "et al."],
    "initials_first": ["N. A. Okafor", "P. Lindqvist", "I. van der Meer", "H. Tanaka"],
    "surname_first": ["Okafor Ngozi A", "Lindqvist Per", "van der Meer Iris", "Tanaka Hiro"],
    "surname_last": ["Ngozi A. Okafor", "Per Lindqvist", "Iris van der Meer", "Hiro Tanaka"],
    "capitals": ["OKAFOR, NGOZI", "LINDQVIST, PER", "MEER, IRIS VAN DER", "TANAKA, HIRO"],
    "accents": ["Okáfor, Ngozi", "Lindqvist, Pér", "Van Der Meer, I.", "Tanaka, H."],
}


def add_number(key):
    return {"abstract": BASE[key]["abstract"].replace(". ", ". NCT01234567 ", 1)}


def build_sister_titles(title):
    """The same team, with titles alone."""
    titles = {"main": "Zelaflozin versus oxamipine in heart failure", "post_hoc": title}
    return {key: {"title": text, "abstract": None} for key, text in titles.items()}


def build_titles(**titles):
    """Records with a title alone, and no author in common."""
    return {
        key: {"title": title, "abstract": None, "authors": [f"{key.capitalize()}, A"]}
        for key, title in titles.items()
    }


CHANGES = {
    "name_cases": build_titles(
        main="Zelaflozin in heart failure [ZELA-HF]",
        post_hoc="Kidney function: results from the zela-hf trial",
        walking="SLEEP QUALITY IN ZELA HF",
        sequel="Costs of care in the ZELA-HF study",
    ),
    "common_word": build_titles(
        main="Zelaflozin in heart failure: the CONTROL trial",
        post_hoc="Kidney function: results from the control trial",
        **{key: f"{key}: a randomised control trial" for key in list(BASE)[2:]},
    ),
    "abbreviation": build_titles(
        main="Zelaflozin for fatty liver (NAFLD)",
        post_hoc="Walking improves NAFLD in adults",
        walking="Coffee and NAFLD in a trial",
    ),
    "generic_title": {
        key: {"title": "Treatment of heart failure", "abstract": None, "authors": []}
        | {"year": year, "journal": f"Journal {year}"}
        for key, year in {"main": "2004", "post_hoc": "2012"}.items()
    },
    "other_condition": build_sister_titles("Zelaflozin and oxamipine for COVID-19 at baseline"),
    "narrative": {"post_hoc": {"title": "Zelaflozin", "abstract": "In this review we discuss it."}},
    "narrative_of_trial": {"post_hoc": {"abstract": "We review ZELA-HF, in 4744 patients."}},
    "role_with_results": {
        "post_hoc": {"title": "Role of age in ZELA-HF", "abstract": "Age mattered (p = 0.01)."}
    },
    "same_arms": build_sister_titles("Zelaflozin and oxamipine for heart failure at baseline"),
    "other_arm": build_sister_titles("Zelaflozin and CX-516 for heart failure at baseline"),
    "other_age": build_sister_titles(
        "Zelaflozin and oxamipine for heart failure at baseline in children"
    ),
    "base": {},
    "numbered": {"main": add_number("main"), "post_hoc": add_number("post_hoc")},
    "granted": {"main": {"grants": ["R01 HL-123456"]}, "walking": {"grants": ["5R01HL123456-02"]}},
    "placeholders": {"bare": {"abstract": "[No abstract available]", "authors": ["Anonymous"]}},
    "indexed": {
        "bare": {"publication_types": ["Clinical Trial, Phase II"]},
        "walking": {"publication_types": ["Journal Article"], "mesh": ["Walking"]},
    },
} | {style: {"main": {"authors": names}} for style, names in STYLES.items()}


@pytest.fixture(scope="session")
def query_build(tmp_path_factory):
    """Return a function that queries the build database. Article ids are `id:<search>/<key>`."""
    path = tmp_path_factory.mktemp("linkage") / "searches.jsonl"
    records = [
        {"id": f"{search}/{key}", "search": search, "year": "2021", **record} | change.get(key, {})
        for search, change in CHANGES.items()
        for key, record in BASE.items()
    ]
    records += [
        {"id": f"one_title/{index}", "search": "one_title", "year": str(1980 + index % 40)}
        | {"title": "Zelaflozin in heart failure: a randomised trial", "journal": f"J{index % 7}"}
        for index in range(120)
    ]
    records.append({"id": "alone/main", "search": "alone", **BASE["main"]})
    path.write_text("\n".join(map(json.dumps, records)))
    models = ("trials_closest_articles", "int_linkage__gate")
    with build_training_tables([path], models, has_variants=False) as connection:
        yield lambda sql, *values: connection.execute(sql, values).df()
