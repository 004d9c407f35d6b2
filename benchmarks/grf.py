"""R's grf as a peer, in a subprocess. Install it with `micromamba create -c conda-forge r-grf`."""

import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

DEFAULT_TREE_COUNT = 2_000


@dataclass(frozen=True)
class Forest:
    rscript: Path
    tree_count: int = DEFAULT_TREE_COUNT

    def predict_effects(
        self, x: np.ndarray, training: Mapping[str, np.ndarray], horizon: float | None = None
    ) -> tuple[np.ndarray, float]:
        """Fit on the first rows of `x`, and return the other rows' effects and the CPU seconds.

        Args:
            x: Covariates, with the training rows first.
            training: The training rows' `treated`, and either `time` and `is_event`, or `outcome`
                with optional nuisance estimates `expected_outcome` and `propensity`.
            horizon: If given, fit a causal survival forest of the survival probability at it.
        """
        covariates, row_count = pd.DataFrame(x).add_prefix("x"), len(training["treated"])
        columns = pd.DataFrame(training).astype(float)
        with tempfile.TemporaryDirectory() as directory:
            columns.join(covariates).to_csv(Path(directory, "training.csv"), index=False)
            covariates[row_count:].to_csv(Path(directory, "test.csv"), index=False)
            arguments = [directory, self.tree_count, *filter(None, [horizon])]
            command = [self.rscript, Path(__file__).with_suffix(".R"), *arguments]
            output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE)
            effects = pd.read_csv(Path(directory, "effects.csv"))["effect"].to_numpy()
        return effects, float(output.stdout)
