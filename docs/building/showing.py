"""What the tutorials and the examples print and draw, put into their pages.

After a block of a tutorial, `<!-- figure: what it shows -->` takes the figure that the block drew,
and `<!-- player: run.html -->` the page that it saved.
"""

import ast
import io
import re
import runpy
import shutil
from contextlib import chdir, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from matplotlib import pyplot

from docs.building.blocks import BLOCK, run_block

_PIECE = re.compile(BLOCK.pattern + r"|<!-- (figure|player): (.*?) -->")
_DOTS_AN_INCH = 170
_WIDE_FROM = 7  # inches
_TABLES = {"tbl_hide_dataframe_shape": True, "tbl_hide_column_data_types": True, "tbl_cols": 12}


def add_outputs(page: Path) -> None:
    names = {}
    numbers = count(1)

    def with_output(piece: re.Match) -> str:
        language, code, kind, subject = piece.groups()
        if kind == "figure":
            return _figure(page.with_name(f"{page.stem}-{next(numbers)}.png"), subject)
        if kind == "player":
            name = f"{page.stem}-{subject}"
            shutil.copy(subject, page.with_name(name))
            return f'<iframe class="played" title="The player" src="{name}"></iframe>'
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
            run_block(language, code, names)
        if language == "sh" or not printed.getvalue():
            return piece[0]
        return f"{piece[0]}\n\n```{{code-block}} text\n:class: printed\n\n{printed.getvalue()}```"

    with TemporaryDirectory() as folder, chdir(folder), pl.Config(float_precision=2, **_TABLES):
        page.write_text(_PIECE.sub(with_output, page.read_text("utf-8")), "utf-8")


def _figure(path: Path, description: str) -> str:
    if len(pyplot.get_fignums()) != 1:
        raise SystemExit(f"{path.stem}: the code before {description!r} must draw one figure.")
    width = pyplot.gcf().get_figwidth()
    pyplot.savefig(path, dpi=_DOTS_AN_INCH)
    pyplot.close()
    return _image(path.name, description, width)


def _image(name: str, description: str, width: float) -> str:
    look = "drawn wide" if width >= _WIDE_FROM else "drawn"
    return f'```{{image}} {name}\n:alt: "{" ".join(description.split())}"\n:class: {look}\n```'


def write_gallery(examples: Path, page: Path) -> None:
    parts = ["# The classic figures", "Each is drawn by a script in `examples/`."]
    for script in sorted(examples.glob("*.py")):
        with chdir(page.parent), redirect_stdout(io.StringIO()):
            runpy.run_path(str(script), run_name="__main__")
        width = pyplot.gcf().get_figwidth()
        pyplot.close("all")
        code = script.read_text("utf-8")
        purpose = ast.get_docstring(ast.parse(code))
        parts += [
            f"## {script.stem.replace('_', ' ').capitalize()}",
            purpose,
            _image(f"{script.stem}.png", purpose, width),
            "```python\n" + code.split('"""', 2)[2].lstrip() + "```",
        ]
    page.write_text("\n\n".join(parts), "utf-8")
