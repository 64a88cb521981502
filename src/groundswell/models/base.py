"""What the simulator needs to know about any model."""

import math
from typing import Any

from groundswell.errors import InputError


class Model:
    """A model is a small frozen dataclass of parameters, apart from any network or run."""

    @property
    def states(self) -> tuple[str, ...]:
        """Everyone starts in the first state, unless `seeds` or `initial` say otherwise."""
        return ("inactive", "active")

    @property
    def active(self) -> tuple[str, ...]:
        """The states that count towards `size`. Seeds start in the first of them."""
        return self.states[-1:]

    @property
    def in_rounds(self) -> bool:
        return True

    @property
    def settles(self) -> bool:
        """Whether every run comes to rest by itself."""
        return True

    @property
    def usual_until(self) -> float:
        """When a run stops, if the caller does not say."""
        return math.inf

    @property
    def needs_seeds(self) -> bool:
        return True


def check_model(model: Any) -> Model:
    if not isinstance(model, Model):
        raise InputError(f"Expected a model, such as IndependentCascade(p=0.1), not {model!r}.")
    return model
