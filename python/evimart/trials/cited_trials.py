"""Finding the registry numbers that an abstract cites for trials other than its own."""

import re

from evimart.trials import registry

_SENTENCE_BOUNDARY = re.compile(r"(?<=[.?]) (?=\(?[A-Z])")
_METHODS = re.compile(r"\b(?:Methods?|METHODS?|Design|DESIGN)(?:\(s\))?(?:[:.]| [A-Z]| and )")
_CONCLUSIONS = re.compile(r"\b(?:Conclusions?|CONCLUSIONS?|Interpretation|INTERPRETATION)\b")
_REGISTRATION = re.compile(
    r"\b(?:trial (?:registration|identification|information)|registration(?: number)?:"
    r"|(?:this|the) (?:trial|study) (?:is|was) registered)",
    re.IGNORECASE,
)
_EARLIER_TRIAL = re.compile(
    r"\b(?:previous|earlier|prior|preceding) (?:[\w/-]+,? ){0,6}(?:trial|study)\b", re.IGNORECASE
)
_LATER_TRIAL = re.compile(
    r"(?<!\bis )\ban? (?:(?:ongoing|planned) (?:[\w/-]+,? ){0,6}(?:trial|study)\b"
    r"|(?:[\w/-]+,? ){0,6}(?:trial|study)\b.{0,200}"
    r"\b(?:ongoing|under ?way|planned|recruiting|initiated)\b)",
    re.IGNORECASE,
)
_NEW_ALLOCATION = re.compile(
    r"\b(?:we|were) (?:randomi[sz]ed|randomly (?:assigned|allocated))", re.IGNORECASE
)
# An analysis of existing data reports the trials that its background names.
_REANALYSIS = re.compile(
    r"post.?hoc|\bpool|meta.?analy|sub.?(?:study|group|analys|set)|extension"
    r"|(?:secondary|exploratory|integrated|combined|this|present|updated) (?:\w+ )?analys"
    r"|follow.?up (?:of|study)|data from|long.?term"
    r"|these (?:trials|studies)|both (?:trials|studies)",
    re.IGNORECASE,
)


def find_cited_numbers(title: str, abstract: str) -> set[str]:
    """Return the numbers that `abstract` gives only for an earlier or a later trial.

    Most numbers in a background are the article's own, so its position alone excludes none.
    """
    if not (methods := _METHODS.search(abstract)):
        return set()
    statement = _REGISTRATION.search(abstract, methods.end())
    end = statement.start() if statement else len(abstract)
    conclusions = _CONCLUSIONS.search(abstract, methods.end(), end)
    start = conclusions.start() if conclusions else end
    background, body = abstract[: methods.start()], abstract[methods.start() : start]
    own = set(registry.find_numbers(f"{title} | {body} | {abstract[end:]}"))
    cited = _find_in_sentences(abstract[start:end], _LATER_TRIAL)
    if not _REANALYSIS.search(f"{title} {abstract}"):
        if _NEW_ALLOCATION.search(body):
            cited |= _find_in_sentences(background, _EARLIER_TRIAL)
        # A trial has one number in a registry, and the registration statement gives it.
        registries = {registry.get_registry(n) for n in registry.find_numbers(abstract[end:])}
        cited |= {
            n for n in registry.find_numbers(background) if registry.get_registry(n) in registries
        }
    return cited - own


def _find_in_sentences(text: str, cue: re.Pattern[str]) -> set[str]:
    """Return the numbers that follow the start of `cue` in any sentence of `text`."""
    return {
        number
        for sentence in _SENTENCE_BOUNDARY.split(text)
        if (match := cue.search(sentence))
        for number in registry.find_numbers(sentence[match.start() :])
    }
