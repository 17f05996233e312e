"""Turns a repair into an edit of the author's own text. An edit is offered once it is proved."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from bounds.editor.checks import Change, Checker, is_in
from bounds.language.claims import Claim
from bounds.results import Result, Role, Verdict
from bounds.running.dispatch import run
from bounds.terms import RELATIONS, Apply, Number, Term, children

MOST_TRIALS = 8
_SIGN = re.compile(r"\\[lg]eq?(?:slant)?(?![a-z])|[<>=≤≥]")
_NUMERAL = re.compile(r"\d+(?:\.\d+)?")
_SPELLINGS = {
    "<=": r"\le ",
    ">=": r"\ge ",
    "<": "<",
    ">": ">",
    "=": "=",
    "+": "+",
    "-": "-",
    "neg": "-",
    "min": r"\min",
    "max": r"\max",
    "least": r"\min",
    "greatest": r"\max",
}
_STRING = r"""(?:"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')"""


class Fix(NamedTuple):
    """The text between two offsets, and what takes its place."""

    start: int
    end: int
    text: str

    def applied(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


def fix_for(result: Result, change: Change, checker: Checker) -> Fix | None:
    if not (result.repair and result.claim and result.place):
        return None
    source, line = change.drafts[change.path], result.place.line
    start = sum(len(row) + 1 for row in source.split("\n")[: line - 1])
    if result.role is Role.STEP:
        end = start + len(source[start:].partition("\n")[0])
        edits = _in_latex(result.claim, result.repair.claim, source, start, end, change.path)
    else:
        edits = _in_toml(result.claim, result.repair.claim, source, start)
    trials = islice(dict.fromkeys(edits), MOST_TRIALS)
    return next((fix for fix in trials if _mends(fix, result, change, checker)), None)


def _mends(fix: Fix, result: Result, change: Change, checker: Checker) -> bool:
    """Whether all that is claimed on the line is then proved."""
    assert result.place
    source = change.drafts[change.path]
    is_above = result.role is Role.STEP and source.count("\n", 0, fix.start) < result.place.line
    line = result.place.line + is_above * fix.text.count("\n")
    edited = replace(change, drafts={**change.drafts, change.path: fix.applied(source)})
    jobs = [job for job in checker.jobs(edited) if is_in(job.first, change.path)]
    own = [job for job in jobs if job.stages and job.first.place and job.first.place.line == line]
    results = run(own, replace(checker.options, repair=False))
    return bool(results) and all(found.verdict is Verdict.PROVED for found in results)


def _in_toml(claim: Claim, repaired: Claim, source: str, start: int) -> Iterator[Fix]:
    end = start + 1 + len(re.split(r"(?m)^\s*\[\[", source[start + 1 :])[0])
    given = rf"(?:\[(?:\s|,|#[^\n]*\n|{_STRING})*\]|{_STRING})"
    new_show = f"show = {json.dumps(str(repaired.show))}"
    new_given = f"given = {json.dumps(list(map(str, repaired.given)))}"
    block = source[start:end]
    if repaired.show != claim.show:
        block = re.sub(rf"(?ms)^\s*?show\s*=\s*{_STRING}", lambda _: new_show, block)
    if repaired.given != claim.given:
        block, count = re.subn(rf"(?ms)^\s*?given\s*=\s*{given}", lambda _: new_given, block)
        block = block if count else block.replace("\n", f"\n{new_given}\n", 1)
    yield Fix(start, end, block)


def _in_latex(
    claim: Claim, repaired: Claim, source: str, start: int, end: int, path: Path
) -> Iterator[Fix]:
    """The edits of one line that may be the repair."""
    if repaired.show == claim.show:
        yield from _assuming(
            [x for x in repaired.given if x not in claim.given], source, start, path
        )
        return
    before, after = _marks(claim.show), _marks(repaired.show)
    lost, gained = [*before - after], [*after - before]
    numerals = [*_NUMERAL.finditer(source, start, end)][::-1]
    signs = [*_SIGN.finditer(source, start, end)]
    for old, new in product(lost, gained):
        if isinstance(old, Fraction) and isinstance(new, Fraction):
            yield from (Fix(*x.span(), _written(new)) for x in numerals if Fraction(x[0]) == old)
        elif isinstance(old, Fraction) or isinstance(new, Fraction):
            continue
        elif new in RELATIONS and new in _SPELLINGS:
            yield from (Fix(*sign.span(), _SPELLINGS[new]) for sign in signs)
        elif old in _SPELLINGS and new in _SPELLINGS and old not in RELATIONS:
            spelled = re.compile(re.escape(_SPELLINGS[old])).finditer(source, start, end)
            yield from (Fix(*found.span(), _SPELLINGS[new]) for found in [*spelled][::-1])
    for number in (x for x in lost if isinstance(x, Fraction)):  # A stray factor or power.
        for x in (x for x in numerals if Fraction(x[0]) == number):
            yield Fix(x.start() - (source[x.start() - 1] == "^"), x.end(), "")
    for number in (x for x in gained if isinstance(x, Fraction) and x):
        for factor in (1 / number, number) if "/" in gained else (number,):
            yield from (Fix(*x.span(), _written(Fraction(x[0]) * factor)) for x in numerals[:2])
            yield from (Fix(x.end(), x.end(), f" {_written(factor)}") for x in signs)


def _marks(term: Term) -> Counter[Fraction | str]:
    """Its numbers and its heads, with repeats."""
    own = (
        [term.value] if isinstance(term, Number) else [term.head] if isinstance(term, Apply) else []
    )
    return sum(map(_marks, children(term)), Counter[Fraction | str](own))


def _written(x: Fraction) -> str:
    if x.denominator > 12 and Fraction(decimal := f"{float(x):f}".rstrip("0")) == x:
        return decimal
    return str(x) if x.denominator == 1 else rf"\frac{{{x.numerator}}}{{{x.denominator}}}"


def _assuming(added: list[Term], source: str, start: int, path: Path) -> Iterator[Fix]:
    """A directive on a line of its own, above the display."""
    comment = "% {}\n" if path.suffix.lower() == ".tex" else "<!-- {} -->\n"
    text = "".join(comment.format(f"bounds: given {formula}") for formula in added)
    line_end = start + len(source[start:].partition("\n")[0])
    opening = r"(?m)^.*(?:\\\[|\$\$|\\begin\{(?:equation|align|gather|multline|eqnarray))"
    for found in [*re.finditer(opening, source[:line_end])][-1:]:
        yield Fix(found.start(), found.start(), text)
