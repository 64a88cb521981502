"""Which engine runs which model."""

from groundswell.errors import InputError
from groundswell.models.adoption import Adoption
from groundswell.models.cascades import IndependentCascade, LinearThreshold
from groundswell.models.compartments import Compartmental
from groundswell.models.decisions import Bilingual, Coordination, Threshold
from groundswell.simulation.adoption_engine import AdoptionEngine
from groundswell.simulation.bilingual_engine import BilingualEngine
from groundswell.simulation.cascade_engine import CascadeEngine
from groundswell.simulation.engine import Engine
from groundswell.simulation.epidemic_engine import EpidemicEngine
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
        case Bilingual():
            return BilingualEngine(setup, model)
        case Compartmental():
            return EpidemicEngine(setup, model)
    raise InputError(f"There is no way to simulate a {type(model).__name__}.")
