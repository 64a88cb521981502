"""The `groundswell` command. Commands are imported only when they run, so help is instant."""

import atexit
import gc
import os
import sys
import time
import warnings
from typing import Any

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from groundswell import __version__
from groundswell.errors import GroundswellError
from groundswell.runtime.progress import terminal
from groundswell.tables.guard import guarding_inputs

_OBJECTS_BEFORE_A_SWEEP = 200_000  # Python's 700 spends half a second on the libraries' imports
_COMMANDS = {
    "demo": ("analysis", "Simulate a protest, and report on it."),
    "report": ("analysis", "Write an HTML report from a network, a log, or both."),
    "adoption": ("measures", "Count events and first adoptions over time."),
    "cascades": ("measures", "Link events into trees, and find who started them."),
    "thresholds": ("measures", "Find the share of each adopter's neighbours who came earlier."),
    "exposure": ("measures", "Find the share who adopted, by their number of active neighbours."),
    "reproduction": ("measures", "Estimate how many others each adopter brings in."),
    "explain": ("inference", "Tell whether peers matter, and in which way."),
    "forecast": ("forecasting", "Continue a log, with an interval."),
    "fit": ("curves", "Fit epidemic curves to counts or to a log."),
    "rt": ("curves", "Estimate the reproduction number over time."),
    "compare": ("stories", "Measure how each item spread, and compare groups of items."),
    "influence": ("stories", "Learn from many items who passes things on."),
    "source": ("stories", "Rank the likely origins of an outbreak."),
    "lockstep": ("stories", "Find accounts that share the same items at the same moments."),
    "seeds": ("intervention", "Choose whom to seed."),
    "block": ("intervention", "Choose whom to block."),
    "simulate": ("simulation", "Run a model on a network, once or many times."),
    "sweep": ("simulation", "Run a model over a range of its parameters."),
    "scenarios": ("scenarios", "Compare interventions: cases averted, and the change in the peak."),
    "arrivals": ("scenarios", "Find when each node of a dated network could first be reached."),
    "phase": ("simulation", "Draw the bilingual game's phase diagram."),
    "solve": ("formulas", "Solve a compartment model for a well-mixed population."),
    "outbreak": ("formulas", "Give R₀, the chance of an outbreak and its size on a network."),
    "tipping": ("formulas", "Find the threshold below which a cascade reaches everyone."),
    "communities": ("networks", "Divide a network into densely knit groups."),
    "cores": ("analysis", "Give each node's core number."),
    "superstar": ("analysis", "Fit the superstar model to retweet graphs."),
    "branching": ("formulas", "Run the branching process behind the superstar model."),
    "generate": ("generating", "Make a random network or a lattice, to try things on."),
    "export": ("networks", "Write a network with times and results, as for Gephi."),
}


def build_app() -> App:
    app = App(
        name="groundswell",
        help="How things spread through networks: measure it, explain it, forecast it, act on it.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=(), consume_multiple=True),
        suppress_keyboard_interrupt=False,
        result_action="return_none",
    )
    for order, (name, (module, purpose)) in enumerate(_COMMANDS.items()):
        path = f"groundswell.cli.{module}:{name}"
        app.command(path, name=name, help=purpose, sort_key=order, help_format="restructuredtext")
    return app


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main() -> None:
    """Bad input exits with 2 and a message, and Ctrl-C with 130."""
    os.environ["MPLBACKEND"] = "agg"  # figures go to files, never to a window
    gc.set_threshold(_OBJECTS_BEFORE_A_SWEEP)
    atexit.register(gc.freeze)  # or the last sweeps would take up to a second
    terminal.command_began = time.monotonic()  # many short calls make one long wait
    try:
        with warnings.catch_warnings(), guarding_inputs():
            warnings.showwarning = _show_warning
            build_app()(exit_on_error=False, print_error=False)
    except (CycloptsError, GroundswellError) as error:
        print(f"Error: {error}", file=sys.stderr)
        if isinstance(error, UnusedCliTokensError):
            print("A file comes after a flag, such as --network or --events.", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.stderr.write("Interrupted.\n")
        sys.stderr.flush()
        os._exit(130)  # an ordinary exit would wait for the threads that are still in a kernel
    except MemoryError:
        print("Error: the machine ran out of memory. Try a smaller input.", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
