"""The named choices of the statistical routines. Validating them imports no numerical library."""

from typing import Literal

MeasureName = Literal["odds_ratio", "ratio", "difference"]
Adjustment = Literal["robust", "plain", "paper", "matched", "stratified"]
Estimand = Literal["everyone", "treated", "overlap"]
DeathStrategy = Literal["composite", "competing", "censor"]
Ties = Literal["efron", "breslow"]
