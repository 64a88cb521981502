"""The section on epidemic curves."""

from groundswell.inference.curves.null import against_steady
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words import curves as words
from groundswell.results.words import obstacles

_FEWEST_STEPS = 6  # to leave something over after SIR's unknowns


def curves(study: Study) -> Section:
    """It gives no R₀: a total that owes nothing to contagion can follow any epidemic curve."""
    if study.curve.frame.height < _FEWEST_STEPS:
        return Section(obstacle=obstacles.NO_CURVE)
    ranked, standing = against_steady(study.timeline.log, study.rng)
    reading = "Lines that lie on top of each other cannot be told apart, whatever their stories."
    about = "Behind is the distance from the best model, in AIC."
    return Section(
        findings=[words.shape(standing), "R₀ is not determined by the shape of a total alone."],
        text=[
            "If you know that it passed from person to person, and by which model, the fit command "
            "estimates R₀ where the counts determine it."
        ],
        figures=[Figure("curves", "Curves fitted to the total", reading, ranked.plot)],
        tables=[Table("curve_models", "The models, best first", ranked.frame, about)],
        method=(
            "SI, SIR and a steady rate of adopting are fitted to the running total by least "
            "squares, and ranked with a penalty for each unknown."
        ),
    )
