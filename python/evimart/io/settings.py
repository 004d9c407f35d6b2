"""Reading a YAML file of settings, such as a study or a design."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from evimart.errors import InputError, suggest_name
from evimart.io.text import decode

MAX_BYTES = 4_000_000
MAX_DEPTH = 20


def normalize_key(key: object) -> str:
    """Return `death_strategy` for `Death strategy` and `death-strategy`."""
    return "_".join(str(key).casefold().replace("-", " ").split())


class Settings(BaseModel):
    """Accepts keys in any letter case. An unknown key is an error that suggests the closest."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        values = {}
        for key, value in given.items():
            name = normalize_key(key)
            if name not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest_name(name, cls.model_fields)}")
            values[name] = value
        # A key with no value keeps its default.
        return {name: value for name, value in values.items() if value != ""}


def _resolve_existing_path(path: Path, info: ValidationInfo) -> Path:
    path = ((info.context or {}).get("base_directory", Path()) / path.expanduser()).resolve()
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


ExistingPath = Annotated[Path, AfterValidator(_resolve_existing_path)]
"""A path relative to the file that names it, made absolute."""


def load_settings[T: Settings](
    kind: type[T], path: Path, overrides: Mapping[str, Any] | None = None
) -> T:
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large for a file of settings ({MAX_BYTES:,} bytes).")
    given = parse_settings(decode(path.read_bytes(), path), str(path))
    return check_settings(kind, given | dict(overrides or {}), str(path), path.parent)


def parse_settings(text: str, source: str) -> dict[str, Any]:
    """Parse the YAML mapping `text`, named `source` in errors. Every scalar stays text."""
    try:
        given = yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        mark = getattr(error, "problem_mark", None)
        where = f"{source}, line {mark.line + 1}" if mark else source
        raise InputError(f"{where}: not valid YAML: {problem}.") from None
    if not isinstance(given, dict):
        raise InputError(f"{source} must hold lines of the form `key: value`.")
    return given


def check_settings[T: Settings](
    kind: type[T], given: Any, source: str, directory: Path = Path()
) -> T:
    """Validate the mapping `given`, named `source` in errors, with paths from `directory`."""
    try:
        return kind.model_validate(given, context={"base_directory": directory})
    except ValidationError as error:
        lines = []
        for detail in error.errors()[:5]:
            key = ".".join(map(str, detail["loc"]))
            message = detail["msg"].removeprefix("Value error, ")
            if detail["type"] == "missing":
                message = "this key is required"
            elif detail["type"] not in ("value_error", "too_long", "too_short"):
                message += f", not {detail['input']!r:.60}"
            lines.append(f"{source}: {key}: {message}" if key else f"{source}: {message}")
        raise InputError("\n".join(lines)) from None


class _TextLoader(yaml.BaseLoader):
    """Keeps every value as typed: YAML's guesses turn `345.10` into 345.1 and `no` into False."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            self._raise_error('`*` starts an alias here; put the text in "quotes"', self.get_mark())
        if self.depth >= MAX_DEPTH:
            self._raise_error(f"nested more than {MAX_DEPTH} deep", self.get_mark())
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_scalar(self, node: Any) -> Any:
        return "" if node.style is None and node.value in ("null", "~") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value).casefold() in seen:
                self._raise_error(f"the key '{key.value}' is given twice", key.start_mark)
            seen.add(str(key.value).casefold())
        return super().construct_mapping(node, deep)

    @staticmethod
    def _raise_error(problem: str, mark: Any) -> None:
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
