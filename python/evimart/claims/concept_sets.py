"""Reading the concept set expressions that ATLAS exports as JSON."""

import json
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from evimart.claims.fields import Identifier
from evimart.errors import InputError
from evimart.io.text import decode

MAX_BYTES = 100_000_000


class ConceptItem(BaseModel):
    concept_id: Identifier = Field(
        validation_alias=AliasChoices(
            AliasPath("concept", "CONCEPT_ID"), AliasPath("concept", "conceptId"), "concept_id"
        )
    )
    is_excluded: bool = Field(default=False, validation_alias="isExcluded")
    includes_descendants: bool = Field(default=False, validation_alias="includeDescendants")
    includes_mapped: bool = Field(default=False, validation_alias="includeMapped")


def read_concept_set(path: Path) -> list[ConceptItem]:
    """Read the items of an expression, alone or under the key `expression`."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} must be a concept set file of at most {MAX_BYTES:,} bytes.")
    try:
        document = json.loads(decode(path.read_bytes(), path))
        items = TypeAdapter(list[ConceptItem]).validate_python(_get_items(document))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except ValidationError, RecursionError:
        raise InputError(
            f"{path} is not a concept set, which has `items` that each have a concept with a "
            "CONCEPT_ID. In ATLAS, open the concept set and choose Export, then JSON."
        ) from None
    if all(item.is_excluded for item in items):
        raise InputError(f"{path}: the concept set includes no concept.")
    return items


def _get_items(document: Any) -> Any:
    if not isinstance(document, dict):
        return document
    return _get_items(document.get("expression", document.get("items")))
