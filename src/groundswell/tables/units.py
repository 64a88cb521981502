"""What a column of plain times counts, as far as its header says."""

from groundswell.tables.names import simplified

TIME_UNITS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")


def unit_in(header: str) -> str:
    """Such as "year" for `adoption_year`. It is empty unless the header names just one."""
    words = {word.removesuffix("s") for word in simplified(header).split("_")}
    named = [unit for unit in TIME_UNITS if unit in words]
    return named[0] if len(named) == 1 else ""
