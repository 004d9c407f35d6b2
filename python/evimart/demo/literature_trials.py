"""Simulated trials, and the reports that they give rise to.

Nothing here can be taken for real: surnames start with "Xsim", drugs with "simu", DOIs have the
prefix kept for examples, and registry numbers start with NCT99, which has not been issued.
"""

from dataclasses import dataclass, field, replace
from random import Random

from evimart.trials.reading.citation import REGISTRY_RECORD

CONFERENCE_ABSTRACT = "Conference abstract"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_CONDITIONS = {
    "heart failure": ("hospital admission", "walking distance", "natriuretic peptide"),
    "type 2 diabetes": ("glycated haemoglobin", "body weight", "kidney function"),
    "focal epilepsy": ("seizure frequency", "cognition", "sleep quality"),
    "asthma": ("exacerbations", "lung function", "rescue inhaler use"),
    "rheumatoid arthritis": ("disease activity", "joint damage", "fatigue"),
    "major depression": ("remission", "anxiety", "return to work"),
}
_COMPARATORS = ("placebo", "usual care", "standard treatment")
_POPULATIONS = ("adults", "older adults", "adolescents", "outpatients", "women", "veterans")
_DESIGNS = ("double-blind", "open-label", "multicentre", "pragmatic", "single-centre")
_LATER_TITLES = (
    "{Outcome} with {drug} in {condition}: a secondary analysis of {name}",
    "Long-term effect of {drug} on {outcome} in {people} with {condition}: follow-up of {name}",
    "Predictors of {outcome} among {people} given {drug}: a post hoc analysis",
    "Cost-effectiveness of {drug} for {condition}, judged by {outcome}, alongside {name}",
)


@dataclass(frozen=True)
class Trial:
    number: str
    acronym: str
    drug: str
    dose: int
    comparator: str
    condition: str
    people: str
    design: str
    patients: int
    weeks: int
    year: int
    team: list[str]
    town: str


@dataclass
class Report:
    trial: str  # the truth: the registry number, or a name of its own for what reports no one trial
    title: str
    abstract: str
    authors: list[str]
    year: int
    type: str = "Randomized Controlled Trial"
    affiliation: str = ""
    keywords: list[str] = field(default_factory=list)


def simulate_reports(trials: int, seed: int) -> list[Report]:
    """Simulate the reports of `trials` trials.

    Teams run several trials of a few drugs, so shared authors or words alone mislead.
    """
    random = Random(seed)
    teams = [_draw_team(random) for _ in range(trials * 2 // 3 + 1)]
    drugs = [f"simu{_draw_word(random, 2)}n" for _ in range(trials // 5 + 1)]
    reports, previous = [], None
    for index in range(trials):
        trial = _draw_trial(random, index, random.choice(drugs), *random.choice(teams))
        reports += _draw_reports(random, trial)
        if previous and index % 25 == 1:
            reports.append(_build_pooled_report(previous, trial))
        previous = trial
    return reports


def _draw_word(random: Random, syllables: int) -> str:
    return "".join(random.choices(_SYLLABLES, k=syllables))


def _draw_team(random: Random) -> tuple[list[str], str]:
    names = [f"Xsim{_draw_word(random, 3)}, {random.choice('ABDEHJKLMRST')}." for _ in range(14)]
    return names, f"Sim{_draw_word(random, 3)}"


def _draw_trial(random: Random, index: int, drug: str, team: list[str], town: str) -> Trial:
    return Trial(
        number=f"NCT99{index:06}",
        acronym=f"SIM{_draw_word(random, 2).upper()}" if random.random() < 0.5 else "",
        drug=drug,
        dose=random.choice((5, 10, 20, 25, 40, 50, 75, 100, 150, 300)),
        comparator=random.choice(_COMPARATORS),
        condition=random.choice(list(_CONDITIONS)),
        people=random.choice(_POPULATIONS),
        design=random.choice(_DESIGNS),
        patients=int(random.lognormvariate(5.5, 0.9)) + 20,
        weeks=random.choice((6, 8, 12, 16, 24, 26, 48, 52)),
        year=random.randint(2008, 2021),
        team=random.sample(team, 8),
        town=town,
    )


def _draw_reports(random: Random, trial: Trial) -> list[Report]:
    main, *other_outcomes = _CONDITIONS[trial.condition]
    name = f"the {trial.acronym} trial" if trial.acronym else "a randomised trial"
    subject = f"{trial.drug} versus {trial.comparator} in {trial.people} with {trial.condition}"
    title = f"{subject.capitalize()}: {trial.weeks}-week results of {name}"

    def draw_report(
        title: str, outcome: str, year_offset: int, number_probability: float
    ) -> Report:
        abstract = _draw_abstract(random, trial, outcome)
        if random.random() < number_probability:
            abstract += f" Trial registration: {trial.number}."
        return Report(
            trial.number,
            title,
            abstract,
            authors=random.sample(trial.team, random.randint(3, 7)),
            year=trial.year + year_offset,
            affiliation=f"Simulated University Hospital, {trial.town}",
            keywords=[trial.drug, trial.condition, outcome],
        )

    reports = [paper := draw_report(title, main, 0, 0.6)]
    for pattern in random.sample(_LATER_TITLES, random.choice((0, 0, 0, 1, 1, 2, 3))):
        outcome = random.choice(other_outcomes)
        later = pattern.format(
            **vars(trial), name=name, outcome=outcome, Outcome=outcome.capitalize()
        )
        reports.append(draw_report(later, outcome, random.randint(1, 4), 0.35))
    if random.random() < 0.3:
        abstract = draw_report(title, main, -1, 0.1)
        reports.append(replace(abstract, type=CONFERENCE_ABSTRACT, authors=paper.authors[:4]))
    if random.random() < 0.25:
        plan = (
            f"A {trial.design} trial of {trial.drug} {trial.dose} mg in {trial.patients} "
            f"{trial.people}. Primary outcome: {main} at {trial.weeks} weeks."
        )
        entry = Report(trial.number, f"A study of {subject}", plan, [trial.number], trial.year - 3)
        reports.append(replace(entry, type=REGISTRY_RECORD))
    if random.random() < 0.05:
        notice = f"Correction to: {title}"
        reports.append(Report(trial.number, notice, "", paper.authors, trial.year, "Erratum"))
    return reports


def _draw_abstract(random: Random, trial: Trial, outcome: str) -> str:
    name = f"The {trial.acronym} trial" if trial.acronym else "This trial"
    size = f"{trial.patients} " if random.random() < 0.8 else ""
    effect = random.uniform(0.5, 1.1)
    return (
        f"BACKGROUND: Whether {trial.drug} changes {outcome} in {trial.condition} is unknown. "
        f"METHODS: {name} was {trial.design}. We randomly assigned {size}{trial.people} to "
        f"{trial.drug} {trial.dose} mg or {trial.comparator} for {trial.weeks} weeks. "
        f"RESULTS: The ratio for {outcome} was {effect:.2f} (95% CI {effect * 0.8:.2f} to "
        f"{effect * 1.25:.2f}). CONCLUSIONS: These results are simulated."
    )


def _build_pooled_report(first: Trial, second: Trial) -> Report:
    return Report(
        f"pooled {first.number} {second.number}",
        f"Safety of {first.drug} and {second.drug}: a pooled analysis of two randomised trials",
        f"We pooled {first.patients + second.patients} simulated participants "
        f"({first.number} and {second.number}).",
        first.team[:2] + second.team[:2],
        max(first.year, second.year) + 2,
    )
