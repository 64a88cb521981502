"""One item of many, seen up close."""

from groundswell.results.words.numbers import counted, people


def about(size: int, active: int, first: str, last: str) -> str:
    when = f"from {first} to {last}" if first != last else f"at one time ({first})"
    text = f"It reached {people(size)}, {when}."
    if size > active:
        text += (
            f" That includes {size - active:,} only named as a source, whom the curve leaves out."
        )
    return text


def curve(shown: int, total: int) -> str:
    if shown == total:
        return "Each person counts once."
    return f"The first {shown:,} of {people(total)}. The rest came far more slowly."


def tree(starter: str, cascades: int, drawn: int, events: int, is_inferred: bool) -> str:
    which = "Its cascade" if cascades == 1 else f"The largest of its {cascades:,} cascades"
    text = f"{which} began with {starter or 'someone who is not in the data'}, on the left."
    if drawn < events:
        text += (
            f" Drawn are the {drawn:,} of {counted(events, 'event')} with most below them; a "
            "larger dot has more that are not drawn."
        )
    return text + " The links are inferred from timing." * is_inferred


def forecast(median: int, low: int, high: int, when: str, has_failed: bool) -> str:
    warning = "Do not rely on this: it failed a backtest. " * has_failed
    return (
        f"{warning}By {when}, expect {f'about {median:,}' if median else 'no'} more (90% interval "
        f"{low:,} to {high:,})."
    )
