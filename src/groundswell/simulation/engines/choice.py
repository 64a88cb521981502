"""Which engine runs which model."""

from groundswell.errors import InputError
from groundswell.models.adoption import Adoption
from groundswell.models.cascades import IndependentCascade, LinearThreshold
from groundswell.models.compartments import Compartmental
from groundswell.models.decisions import Bilingual, Coordination, Threshold
from groundswell.simulation.engines.adoption import AdoptionEngine
from groundswell.simulation.engines.base import Engine
from groundswell.simulation.engines.bilingual import BilingualEngine
from groundswell.simulation.engines.cascade import CascadeEngine
from groundswell.simulation.engines.courses import as_compartments
from groundswell.simulation.engines.drawn_starts import DrawnStartEngine
from groundswell.simulation.engines.epidemic import EpidemicEngine
from groundswell.simulation.engines.legs import LegEngine, needs_legs
from groundswell.simulation.engines.linear import linear_engine
from groundswell.simulation.engines.one_course import OneCourseEngine, has_one_course
from groundswell.simulation.engines.passage import PassageEngine, Passing, infects_once
from groundswell.simulation.engines.threshold import ThresholdEngine
from groundswell.simulation.setup import Setup


def _takes_passage(setup: Setup, model: Passing) -> bool:
    if setup.net.is_dated or setup.interventions is not None:
        return True
    return isinstance(model, Compartmental) and (not model.is_plain or infects_once(model))


def engine_for(setup: Setup) -> Engine:
    model = setup.model
    passes = isinstance(model, Passing) and _takes_passage(setup, model)
    if setup.has_drawn_start or (setup.n_random_seeds and not passes):
        return DrawnStartEngine(setup, engine_for)
    match model:
        case Compartmental() | IndependentCascade() if passes:
            kind = OneCourseEngine if has_one_course(as_compartments(model)) else PassageEngine
            return kind(setup, model)
        case _ if needs_legs(setup):
            return LegEngine(setup, engine_for)
        case IndependentCascade():
            return CascadeEngine(setup, model)
        case LinearThreshold():
            return linear_engine(setup, model)
        case Threshold():
            return ThresholdEngine(setup, model)
        case Coordination():
            return ThresholdEngine(setup, model.as_threshold)
        case Adoption():
            return AdoptionEngine(setup, model)
        case Bilingual():
            return BilingualEngine(setup, model)
        case Compartmental():
            return EpidemicEngine(setup, model)
    raise InputError(f"There is no way to simulate a {type(model).__name__}.")
