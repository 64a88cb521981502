"""The four answers that open the report."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from groundswell.reporting.parts import Section
from groundswell.results.words.answers import Answer

# The sections that may answer each question, the best first. If none does, the first says why not.
_QUESTIONS = {
    "What happened": ("Adoption over time", "Cases over time"),
    "Why": ("Why it spread",),
    "What next": ("What happens next", "About to take off"),
    "What to do": ("What to do", "Top spreaders"),
}
_BETTER_FOR_MANY = {"What happened": "The stories"}


class Opening(NamedTuple):
    question: str
    answer: Answer
    section: str  # which holds the evidence


def openings(sections: Mapping[str, Section]) -> list[Opening]:
    return [_opening(question, sections) for question in _QUESTIONS]


def _opening(question: str, sections: Mapping[str, Section]) -> Opening:
    headings = [heading for heading in _QUESTIONS[question] if heading in sections]
    for heading in filter(None, [_BETTER_FOR_MANY.get(question), *headings]):
        if answer := sections[heading].answer:
            return Opening(question, answer, heading)
    return Opening(question, Answer(sections[headings[0]].obstacle, "cannot tell"), headings[0])


def anchor(heading: str) -> str:
    return re.sub(r"\W+", "-", heading.lower()).strip("-")
