"""Inverts a bound: the width, the sample size or the threshold from which a relation holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import sympy

from bounds.algebra.refutation.margins import negation, precise_margin
from bounds.algebra.refutation.points import seems_true
from bounds.algebra.refutation.refute import refute
from bounds.algebra.refutation.space import decimal_number
from bounds.closed_forms.frontier import ENDLESS, Frontier, frontier
from bounds.closed_forms.tidy import tidy
from bounds.closed_forms.working import Givens, Working, judged, number, plain, value_of
from bounds.language.claims import Claim
from bounds.results import Derivation, Verdict
from bounds.terms import Apply, Number, Symbol, Term, all_of, call, equal, is_a
from bounds.terms.errors import BoundsError, Unreadable


def solve(relation: Term, name: str, given: Sequence[Term] = ()) -> list[Derivation]:
    """The solutions of an equation, or the ends of the ranges where an inequality holds."""
    given, relation = plain(given, relation)
    if not is_a(relation, "<", "<=", "=", ">=", ">"):
        raise BoundsError(f"--solve needs one equation or inequality, not {relation}")
    settings = Givens.of(name, given, relation).readings(relation)
    for method in (_exactly, _roughly):
        for setting in settings:
            if found := list(method(relation, setting)):
                return found
    return []


def _exactly(relation: Apply, setting: Givens) -> Iterator[Derivation]:
    left, right = relation.args
    zeros = setting.zeros(left - right, setting.solutions(left - right))
    zeros = [x for x in zeros if _is_within(x, setting)]
    if relation.head == "=":
        for x in zeros:
            yield from _solution(relation, x, setting.defining(x))
        return
    for x in zeros:
        setting = setting.defining(x)
    for low, high in reversed(_ranges(relation, zeros, setting)):
        yield from _range(relation, low, high, setting)


def _is_within(x: Term, setting: Givens) -> bool:
    confines = setting.at(all_of(setting.confines), x)
    return any(seems_true(confines, point) for point in setting.samples)


def _solution(equation: Apply, x: Term, setting: Givens) -> Iterator[Derivation]:
    unknown = Symbol(setting.name)
    if refute(setting.background, setting.at(equation, x), 0):  # Such as the root of sqrt(x) = a.
        setting = setting.assuming(
            side >= 0 for side in equation.args if setting.name not in side.names
        )
    claim = Claim((*setting.background, equal(unknown, x)), equation)
    if verdict := judged(claim):
        working = Working(setting)
        working.step_at(x, equation, "putting it back")
        only = call("implies", equation, equal(unknown, x))
        working.aside(only, "no other value will do", [*setting.background, *setting.confines])
        remarks = [f"solved over the reals, though {unknown} is an integer"] * setting.is_integer
        yield working.derivation(setting.name, x, claim, verdict, *remarks)


def _ranges(relation: Term, zeros: list[Term], setting: Givens) -> list[tuple[Term | None, ...]]:
    """The stretches between consecutive zeros where the relation holds, judged at one sample."""
    confines = all_of(setting.confines)
    for point in setting.samples:
        placed = {x: at for x in zeros if (at := number(x, point)) is not None}
        inside = [seems_true(setting.at(confines, x), point) for x in placed]
        if not zeros or len(set(placed.values())) < len(zeros) or not all(inside):
            continue
        ends: list[Term | None] = [None, *sorted(zeros, key=placed.__getitem__), None]
        holding = []
        for low, high in pairwise(ends):
            end, side = (low, 1) if low is not None else (high, -1)
            assert end is not None
            nudge = decimal_number(side * 1e-6 * (abs(placed[end]) or 1))
            if seems_true(setting.at(relation, end + nudge), point):
                holding.append((low, high))
        if holding:
            return list(holding)
    return []


def _limit(x: Term, side: int, strict: bool, setting: Givens) -> tuple[Term, Apply]:
    """The end of a range that lies above `x` (side 1) or below it, and the condition it sets."""
    if setting.is_integer:
        inward, outward = ("ceil", "floor")[::side]
        x, strict = call(outward, x) + side if strict else call(inward, x), False
        if (whole := value_of(x)) is not None and abs(whole) < ENDLESS:
            x = Number(int(whole))
    return x, call((">" if side > 0 else "<") + ("" if strict else "="), Symbol(setting.name), x)


def _range(
    relation: Apply, low: Term | None, high: Term | None, setting: Givens
) -> Iterator[Derivation]:
    ends = {side: x for side, x in ((1, low), (-1, high)) if x is not None}
    limits = [_limit(x, side, "=" not in relation.head, setting) for side, x in ends.items()]
    condition = all_of(condition for _, condition in limits)
    claim = Claim((*setting.given, condition), relation)
    working = Working(setting)
    if not (verdict := judged(claim)):
        return
    for x in ends.values():
        working.step_at(x, equal(*relation.args), "the sides meet")
    sharp = working.aside(
        call("implies", relation, condition), "no other value will do", setting.given
    )
    remark = f"holds {'just ' * sharp}when {condition}"
    for x, _ in limits:
        yield working.derivation(setting.name, x, claim, verdict, remark)


def _roughly(relation: Apply, setting: Givens) -> Iterator[Derivation]:
    """With no closed form: a decimal if nothing else varies, or else a bound that is enough."""
    if not setting.others:
        yield from (_bracket if relation.head == "=" else _decimal)(relation, setting)
    elif relation.head != "=":
        left, right = relation.args
        guesses = [x for root in setting.solutions(left - right) for x in _without_lambert(root)]
        found = (
            d for x in guesses for side in (1, -1) for d in _enough(relation, x, side, setting)
        )
        if (first := next(found, None)) is not None:
            yield first


def _without_lambert(root: Any) -> Iterator[Term]:
    """Elementary stand-ins for Lambert's W, on its lower branch and on its upper one."""
    if not root.has(sympy.LambertW):
        return
    for stand_in in (lambda z, *_: 2 * sympy.log(-z), lambda z, *_: sympy.log(1 + z)):
        try:
            guess = root.replace(sympy.LambertW, stand_in)
            # W(z) * exp(W(z)) = z gives the root another form, which the stand-in suits better.
            for lambert in root.atoms(sympy.LambertW):
                z = lambert.args[0]
                plain_root = sympy.expand_power_exp(root).subs(sympy.exp(lambert), z / lambert)
                guess = plain_root.replace(sympy.LambertW, stand_in)
            yield tidy(guess)
        except Unreadable:
            continue


def _enough(relation: Term, x: Term, side: int, setting: Givens) -> Iterator[Derivation]:
    if all(number(x, point) is None for point in setting.samples):
        return
    setting = setting.defining(x)
    x, condition = _limit(x, side, False, setting)
    claim = Claim((*setting.given, condition), relation)
    if verdict := judged(claim):
        remark = (
            f"holds when {condition}, which is enough but not exact: the root is not elementary"
        )
        yield Working(setting).derivation(setting.name, x, claim, verdict, remark)


def _frontiers(relation: Term, setting: Givens) -> Iterator[Frontier]:
    for direction in (1, -1):
        found = frontier(setting.given, relation, setting.name, direction)
        if found and abs(found.value) < ENDLESS:
            yield found


def _decimal(relation: Term, setting: Givens) -> Iterator[Derivation]:
    for last in _frontiers(relation, setting):
        x = last.next_integer if setting.is_integer else last.decimal(6)
        x, condition = _limit(x, last.direction, False, setting)
        claim = Claim((*setting.given, condition), relation)
        if _is_within(x, setting) and (verdict := judged(claim)):
            working = Working(setting)
            failing = last.failing(6, setting.is_integer)
            working.aside(negation(setting.at(relation, failing)), f"it fails at {failing}")
            yield working.derivation(setting.name, x, claim, verdict, f"holds when {condition}")


def _bracket(equation: Apply, setting: Givens) -> Iterator[Derivation]:
    """The outermost solutions, each between two decimals where the sides compare differently."""
    left, right = equation.args
    real = replace(setting, given=setting.confines)
    crossings = {
        str(last.decimal(9)): last
        for rel in (left < right, left > right)
        for last in _frontiers(rel, real)
    }
    seen = set()
    for last in sorted(crossings.values(), key=lambda f: f.value):
        low, high = (replace(last, direction=side).decimal(9) for side in (-1, 1))
        margins = [precise_margin(setting.at(left <= right, x), {}) for x in (low, high)]
        if low in seen or not all(abs(m) < 1e-4 for m in margins) or margins[0] * margins[1] >= 0:
            continue
        seen.add(low)
        below, above = (low, high) if margins[0] > 0 else (high, low)
        claim = Claim((), setting.at(left < right, below) & setting.at(left > right, above))
        remark = f"no closed form: the sides cross between {low} and {high}"
        yield Working(setting).derivation(
            setting.name, low, claim, judged(claim) or Verdict.UNKNOWN, remark
        )
