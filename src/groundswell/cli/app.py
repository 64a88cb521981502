"""The `groundswell` command. Commands are imported only when they run, so help is instant."""

import os
import sys
import warnings
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from groundswell.errors import GroundswellError

_COMMANDS = {
    "demo": ("analysis", "Simulate a protest, and report on it."),
    "report": ("analysis", "Write an HTML report from a network, a log, or both."),
    "cores": ("analysis", "Give each node's core number."),
    "simulate": ("simulation", "Run a model on a network, once or many times."),
}


def _version() -> str:
    from importlib import metadata

    return metadata.version("groundswell")


def build_app() -> App:
    app = App(
        name="groundswell",
        help="How things spread through networks: measure it, explain it, forecast it, act on it.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), consume_multiple=True),
        result_action="return_none",
    )
    for order, (name, (module, purpose)) in enumerate(_COMMANDS.items()):
        app.command(f"groundswell.cli.{module}:{name}", name=name, help=purpose, sort_key=order)
    return app


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main() -> None:
    """Bad input exits with 2 and a message, and Ctrl-C with 130."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            build_app()(exit_on_error=False, print_error=False)
    except (CycloptsError, GroundswellError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: the machine ran out of memory. Try a smaller input.", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
