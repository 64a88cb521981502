"""How a node of `Adoption` responds to its neighbours, given their number at the moment."""

import math
from typing import NamedTuple

from groundswell.models.adoption import NEARLY, Mechanism
from groundswell.runtime.kernel import inline


class Rule(NamedTuple):
    is_fractional: bool
    threshold: float  # or 0
    least: int  # a count, or 0


def rule_for(mechanism: Mechanism, threshold: float | None, count: int | None) -> Rule:
    return Rule(mechanism == "fractional", float(threshold or 0), int(count or 0))


@inline
def needed(rule: Rule, degree: int) -> int:
    """The active neighbours that tip a node, or 0 if each one counts by itself."""
    return rule.least or math.ceil(rule.threshold * max(degree, 1) * NEARLY)
