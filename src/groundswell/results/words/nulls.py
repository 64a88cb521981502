"""What the findings that rest on shuffled times have in common."""

UNCONFIRMED = (
    "With no clear sign of influence in this log, the gap is no finding: chance, or friends who "
    "are merely alike, could give it too."
)
BLUNTER = (
    "That does not undo the finding under 'Why it spread', whose test is sharper: it allows for "
    "when each neighbour acted."
)
_SLIGHT = 0.02  # of what chance gives


def by_little(value: float, by_chance: float) -> str:
    """In a large log, even a gap that nobody would act on is beyond chance."""
    return ", though by very little" * (abs(value - by_chance) < _SLIGHT * abs(by_chance))
