"""Running the code in a page, for the site and for the tests."""

import re
import shlex
import sys
from unittest import mock

from groundswell.cli.app import main

BLOCK = re.compile(r"(?s)```(python|sh)\n(.*?)```")


def run_block(language: str, code: str, names: dict) -> None:
    """Commands that need a cluster or an install are left out."""
    if language == "python":
        exec(code, names)
        return
    for line in code.replace("\\\n", "").splitlines():
        if line.startswith("groundswell ") and "--scheduler" not in line:
            with mock.patch.object(sys, "argv", shlex.split(line, comments=True)):
                main()


def run_page(text: str) -> dict:
    """Gives the names that its code defines."""
    names = {}
    for language, code in BLOCK.findall(text):
        run_block(language, code, names)
    return names
