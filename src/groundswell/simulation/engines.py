"""Which engine runs which model."""

from groundswell.errors import InputError
from groundswell.models.adoption import Adoption
from groundswell.models.cascades import IndependentCascade, LinearThreshold
from groundswell.models.decisions import Coordination, Threshold
from groundswell.simulation.adoption_engine import AdoptionEngine
from groundswell.simulation.cascade_engine import CascadeEngine
from groundswell.simulation.engine import Engine
from groundswell.simulation.setup import Setup
from groundswell.simulation.threshold_engine import ThresholdEngine


def engine_for(setup: Setup) -> Engine:
    match model := setup.model:
        case IndependentCascade() | LinearThreshold():
            return CascadeEngine(setup, model)
        case Threshold():
            return ThresholdEngine(setup, model)
        case Coordination():
            return ThresholdEngine(setup, model.as_threshold())
        case Adoption():
            return AdoptionEngine(setup, model)
    raise InputError(f"There is no way to simulate a {type(model).__name__}.")
