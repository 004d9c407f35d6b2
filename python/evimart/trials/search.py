"""The settings of a search: what to group, and how."""

from typing import Literal

from pydantic import Field

from evimart.io.settings import ExistingPath, Settings

SIMULATED_URL_PREFIX = "https://example.org/simulated/"
"""The start of the URL of each simulated record."""


class Search(Settings):
    files: list[ExistingPath] = Field(default_factory=list)
    query: str | None = Field(default=None, min_length=1)
    email: str | None = None
    screening: list[ExistingPath] = Field(default_factory=list)
    min_trial_probability: float = Field(default=0, ge=0, le=1)
    topic_per_file: bool = False  # for training: each file or directory is a search of its own
    simulated: bool = False
    model: Literal["default", "aggregator"] | ExistingPath = Field(
        default="default", union_mode="left_to_right"
    )
    threshold: float | None = Field(default=None, gt=0, le=1)  # None: the model's own
    adapt: bool = True  # learn from this search's registry-numbered articles
    incremental: bool | None = None  # None: for a large search

    @property
    def is_demo(self) -> bool:
        return not (self.files or self.query)


class SearchRequest(Search):
    """The keys that a run is given, which `saved_search` combines with the last run's."""

    add_files: list[ExistingPath] = Field(default_factory=list)
    reset: bool = False
