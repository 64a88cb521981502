"""The demo and the report, from start to exit on one core, against a git revision."""

from functools import partial

from benchmarks.harness import save_study
from benchmarks.settings import sizes
from benchmarks.sides import Case, both_sides, run_cases


def _not_compared(ours, theirs):
    return True, "–"


def main():
    with both_sides() as (folder, ours, theirs):

        def report(nodes):
            save_study(nodes, folder)
            return "report", nodes

        # The first row compiles for all the others.
        case = partial(Case, agree=_not_compared, is_warmed=False)
        cases = [
            case("demo, warm", lambda: ("demo", False), is_warmed=True, most_seconds=6),
            case("demo, cold", lambda: ("demo", True), most_seconds=20),
            *(case(f"report, {n:,} nodes", partial(report, n), 2) for n in sizes()),
        ]
        return run_cases("The demo and the report, from start to exit", cases, ours, theirs)
