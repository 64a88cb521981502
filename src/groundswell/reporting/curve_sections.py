"""The section on epidemic curves."""

from groundswell.inference.curves.null import against_steady
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study
from groundswell.results.words import curves as words


def curves(study: Study) -> Section:
    """It gives no R₀: a total that owes nothing to contagion can follow any epidemic curve."""
    ranked, standing = against_steady(study.timeline.log, study.rng)
    reading = "Lines that lie on top of each other cannot be told apart, whatever their stories."
    return Section(
        text=[
            words.shape(standing),
            "If you know that it passed from person to person, the fit command gives R₀, and "
            "tries more models.",
        ],
        figures=[Figure("curves", "Curves fitted to the total", reading, ranked.plot)],
        tables={"curve_models": ranked.frame},
        method=(
            "SI, SIR and a steady rate of adopting are fitted to the running total by least "
            "squares, and ranked with a penalty for each unknown."
        ),
    )
