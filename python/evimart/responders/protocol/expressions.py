"""The entries of the study key `subgroups`, parsed into comparisons. They never reach SQL."""

import re
from dataclasses import dataclass

_OPERATORS = {"==": "=", "<>": "!=", "≥": ">=", "≤": "<=", "≠": "!="}
_OPPOSITES = {"=": "!=", "!=": "=", ">": "<=", "<=": ">", "<": ">=", ">=": "<"}
_TOKEN = re.compile(
    r"""(?P<quoted>(?<!\w)(?:"[^"]*"|'[^']*'))|(?P<operator>[<>=!]=|<>|[<>=≥≤≠])"""
    r"|(?P<connective>(?<=\s)(?i:and|or)(?=\s))|(?P<character>.)",
    re.DOTALL,
)
_SYNTAX = (
    "Write a column's name, or comparisons such as `age > 65` or `sex = F and age >= 18`, joined "
    "by `and` or `or`. Quote a name or value that holds one of these words or signs"
)


@dataclass(frozen=True)
class Comparison:
    column: str
    operator: str
    value: str


@dataclass(frozen=True)
class Expression:
    """A column alone, or alternatives that each need all of their comparisons to hold."""

    text: str
    column: str | None
    alternatives: list[list[Comparison]]

    @property
    def columns(self) -> list[str]:
        comparisons = (c for alternative in self.alternatives for c in alternative)
        return [self.column] if self.column else [c.column for c in comparisons]

    @property
    def opposite_text(self) -> str:
        match self.alternatives:
            case [[only]]:
                return f"{only.column} {_OPPOSITES[only.operator]} {only.value}"
        return f"not ({self.text})"


def parse_expression(text: str) -> Expression:
    """Parse `text`, or raise ValueError. `and` binds more tightly than `or`."""
    operands, separators = [""], []
    for token in _TOKEN.finditer(text):
        if token.lastgroup in ("operator", "connective"):
            separators.append(_OPERATORS.get(token[0], token[0].casefold()))
            operands.append("")
        else:
            operands[-1] += token[0][1:-1] if token.lastgroup == "quoted" else token[0]
    operands = [operand.strip() for operand in operands]
    if all(operands) and not set(separators) & set(_OPPOSITES):
        return Expression(text, text if separators else operands[0], [])
    operators, connectives = separators[::2], separators[1::2]
    is_alternating = set(operators) <= set(_OPPOSITES) and set(connectives) <= {"and", "or"}
    if not (all(operands) and is_alternating and len(operands) % 2 == 0):
        raise ValueError(f"'{text}' can't be read. {_SYNTAX}")
    alternatives: list[list[Comparison]] = []
    for index, connective in enumerate(["or", *connectives]):
        if connective == "or":
            alternatives.append([])
        column, value = operands[2 * index : 2 * index + 2]
        alternatives[-1].append(Comparison(column, operators[index], value))
    return Expression(text, None, alternatives)


def check_expressions(texts: list[str]) -> list[str]:
    """Return `texts` without repeats, after checking that each can be parsed."""
    return list(dict.fromkeys(parse_expression(text).text for text in texts))
