"""Gathers the pages, runs what they show, and hands them to Sphinx. A warning is an error."""

import os
import re
import shutil
import sys
from pathlib import Path

from benchmarks.kernel_cache import ROOT, use_fresh_kernel_cache

use_fresh_kernel_cache()
os.environ["MPLBACKEND"] = "agg"

from sphinx.cmd.build import build_main  # noqa: E402

from docs.building import commands, reference, showing  # noqa: E402

SOURCE = ROOT / "build" / "manual-source"  # laid out like the repository, so that links hold
SITE = ROOT / "build" / "manual"
TUTORIALS = ("survey", "export", "contacts", "budget", "classroom")
_LINK = re.compile(r"\]\(([^)#:]+)[)#]")


def copy(page: Path) -> None:
    """With the files that it links to, other than pages."""
    linked = [(page.parent / target).resolve() for target in _LINK.findall(page.read_text("utf-8"))]
    for path in [page, *(each for each in linked if each.is_file() and each.suffix != ".md")]:
        target = SOURCE / path.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)


def contents(caption: str, pages: list[str]) -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}\n", *pages, "```\n"])


def write_front_page(guides: list[Path]) -> None:
    """It is the README, and the guides come in the order in which that names them."""
    readme = SOURCE / "README.md"
    text = readme.read_text("utf-8")
    readme.unlink()
    named = _LINK.findall(text.rpartition("## Manual")[2])
    names = [page.relative_to(ROOT).as_posix() for page in guides]
    names.sort(key=lambda name: named.index(name) if name in named else len(named))
    text += contents("Tutorials", [f"docs/tutorials/{name}" for name in TUTORIALS])
    text += contents("Guides", names)
    text += contents("Reference", ["api/index", "commands/index", "examples", "CHANGELOG"])
    (SOURCE / "index.md").write_text(text, "utf-8")


def main() -> int:
    for folder in (SOURCE, SITE):
        shutil.rmtree(folder, ignore_errors=True)
    guides = sorted((ROOT / "docs").glob("*.md"))
    tutorials = sorted((ROOT / "docs" / "tutorials").glob("*.md"))
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *guides, *tutorials]:
        copy(page)
    write_front_page(guides)
    for page in tutorials:
        showing.add_outputs(SOURCE / page.relative_to(ROOT))
    showing.write_gallery(ROOT / "examples", SOURCE / "examples.md")
    reference.write(SOURCE / "api")
    commands.write(SOURCE / "commands")
    options = ["--fail-on-warning", "--quiet", "--conf-dir", str(Path(__file__).parent)]
    failure = build_main([*options, str(SOURCE), str(SITE)])
    for page in SOURCE.rglob("*.html"):  # the players that tutorials show
        shutil.copy(page, SITE / page.relative_to(SOURCE))
    print(f"The manual {'has faults' if failure else 'is'} in {SITE / 'index.html'}")
    return failure


sys.exit(main())
