"""What the findings that rest on shuffled times have in common."""

UNCONFIRMED = (
    "With no clear sign of influence in this log, the gap is no finding: friends who are merely "
    "alike would show it too."
)
