"""Runs every `python` block of the README and the manual.

A page's blocks share one namespace, and a working directory that holds a copy of examples/.
A `text` block that directly follows one must be what it printed. A `py` block is not run.
"""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE
)


def lines(text):
    return [line.rstrip() for line in text.strip().splitlines()]


def read(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(read(p))], ids=lambda p: p.name
)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = read(page)
    namespace = {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        line = text.count("\n", 0, example.start(1))
        # The padding makes a traceback name the page's own lines.
        exec(compile("\n" * line + example[1], str(page), "exec"), namespace)
        printed = capsys.readouterr().out
        if example[2] is not None:
            assert lines(printed) == lines(example[2]), f"{page.name}, line {line}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / unquote(target)).exists()] == []
