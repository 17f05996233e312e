"""The manual's examples run."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

import bounds

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def with_blocks(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@with_blocks("python")
def test_python_examples_run(page, pytester):
    script = pytester.makepyfile(example="\n".join(blocks(page, "python")))
    assert pytester.runpython(script).ret == 0


@with_blocks("console")
def test_commands_run_and_print_what_is_shown(page, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    sessions = re.sub(r"\\\n", " ", "".join(blocks(page, "console")))
    for line, shown in re.findall(r"^\$ bounds (.*)\n((?:[^$].*\n|\n)*)", sessions, re.MULTILINE):
        status, output = command(*shlex.split(line, comments=True))
        assert status != 2 or "invalid" in shown, output
        # Timings vary, and `...` stands for what is left out.
        for piece in re.split(r"\.\.\.|\n|[\d.]+ s\b", shown):
            assert " ".join(piece.split()) in " ".join(output.split()), line


@with_blocks("toml")
def test_claim_files_are_proved(page, tmp_path):
    for block in blocks(page, "toml"):
        if "claim" in tomllib.loads(block):
            (tmp_path / "claims.toml").write_text(block, encoding="utf-8")
            assert bounds.check(tmp_path / "claims.toml").status == 0


@pages
def test_links_lead_to_files(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
