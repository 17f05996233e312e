"""The best value of a constant for which a claim holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy

from bounds.algebra.refutation.margins import links, negation
from bounds.algebra.refutation.points import confirm
from bounds.algebra.refutation.refute import refute
from bounds.algebra.refutation.roots import roots
from bounds.algebra.refutation.space import Exact, Space
from bounds.algebra.refutation.ties import recognised
from bounds.closed_forms.frontier import ENDLESS, Frontier, frontier
from bounds.closed_forms.tidy import tidy
from bounds.closed_forms.working import Givens, Working, judged, plain, value_of
from bounds.language.calculus import derivative
from bounds.language.claims import Claim
from bounds.results import Derivation, Step, Verdict
from bounds.terms import Number, Symbol, Term, all_of, substitute
from bounds.terms.errors import BoundsError, Undecided

MOST_ATTEMPTS = 3
LONGEST_FORM = 40  # Characters.
LIMIT_TOLERANCE = 1e-3  # Floats get only this close to a constant that is reached in a limit.


def best(show: Term, name: str, given: Sequence[Term] = ()) -> list[Derivation]:
    """In closed form if one is found and proved, and else as a decimal on the safe side."""
    assumptions, goal = plain(given, show)
    setting = Givens.of(name, assumptions, goal)
    for last in _frontiers(goal, setting):
        unproved = []
        for value in _values(last, goal, setting):
            claim = with_value(Claim(tuple(given), show), name, value)
            if (verdict := judged(claim)) is Verdict.PROVED:
                return [_derivation(value, claim, verdict, last, goal, setting)]
            if verdict:
                unproved.append((value, claim, verdict))
            if len(unproved) == MOST_ATTEMPTS:
                break
        if unproved:
            return [_derivation(*unproved[0], last, goal, setting)]
    return [no_constant(name)]


def no_constant(name: str) -> Derivation:
    reason = f"found no value of {name} at which the claim turns from false to true"
    return Derivation(name, Symbol(name), Verdict.UNKNOWN, reason=reason)


def with_value(claim: Claim, name: str, value: Term) -> Claim:
    """The claim at that value, without the givens on the constant alone."""
    given = tuple(substitute(g, {name: value}) for g in claim.given if g.names != {name})
    return Claim(given, substitute(claim.show, {name: value}))


def _frontiers(goal: Term, setting: Givens) -> Iterator[Frontier]:
    """A constant is most often positive, and a negative one may mean something else entirely."""
    constant = Symbol(setting.name)
    for scope in ([constant > 0], []):
        for direction in (1, -1):
            last = frontier([*setting.given, *scope], goal, setting.name, direction)
            if last and abs(last.value) < ENDLESS and not (scope and last.value < 1 / ENDLESS):
                yield last


def _values(last: Frontier, goal: Term, setting: Givens) -> list[Term]:
    """Values to try, the best first."""
    if setting.is_integer:
        return [last.next_integer]
    forms = last.closed_forms()
    if not forms or last.excess(forms[0]) > 1e-9 or len(str(forms[0])) > 10:
        suggested = (x for x in _symbolic(last, goal, setting) if len(str(x)) <= LONGEST_FORM)
        finite = (x for x in suggested if value_of(x) is not None)
        forms += [x for x in finite if last.excess(x) < LIMIT_TOLERANCE]
    own = all_of(g for g in setting.given if g.names == {setting.name})
    return [x for x in last.values((6, 4, 3, 2), forms) if confirm(own, {setting.name: x})]


def _symbolic(last: Frontier, goal: Term, setting: Givens) -> Iterator[Term]:
    """The constant that makes a link tight at the worst point, or in the worst limit."""
    worst = {name: x for name, x in last.point.items() if name != setting.name}
    thresholds = [x for link in links(goal) for x in roots(*link.args[:2], setting.name)]
    space = Space(setting.background, sorted(worst))
    on_edges = space.exact({name: [float(f"{x:.9g}")] for name, x in worst.items()}, 0)
    for threshold in thresholds:
        for point in [*islice(recognised(worst), 2), on_edges]:
            if all(map(_is_short, point.values())):
                yield setting.tidied(substitute(threshold, point))
            for name in sorted(threshold.names):
                yield from _along(threshold, name, point, worst[name], setting)


def _is_short(x: Term) -> bool:
    return len(str(x)) < (5 if isinstance(x, Number) else 12)


def _along(threshold: Term, name: str, point: Exact, at: float, setting: Givens) -> Iterator[Term]:
    """The values of the threshold where it is stationary in one name, or at that name's end."""
    rest = {n: x if _is_short(x) else Number(1) for n, x in point.items() if n != name}
    curve, line = substitute(threshold, rest), replace(setting, name=name, given=setting.background)
    with suppress(Undecided, BoundsError, NotImplementedError, ValueError, sympy.PoleError):
        slope = derivative(curve, name)
        for x in roots(slope, Number(0), name) or line.solutions(slope):
            yield line.tidied(line.at(curve, x if isinstance(x, Term) else tidy(x)))
        end = sympy.oo * sympy.sign(at) if abs(at) > 20 else round(at)
        yield tidy(
            sympy.limit(line.sympy(curve).doit(), line.symbols[name], end, "+" if at > end else "-")
        )


def _derivation(
    value: Term, claim: Claim, verdict: Verdict, last: Frontier, goal: Term, setting: Givens
) -> Derivation:
    """Shows, with a confirmed counterexample, how little the value could be improved."""
    working = Working(setting)
    remarks = ["a decimal, rounded to the safe side"] * (
        isinstance(value, Number) and last.excess(value) > 1e-9 and "." in str(value)
    )
    for better in dict.fromkeys(last.failing(digits, setting.is_integer) for digits in (6, 4, 2)):
        given = [setting.at(g, better) for g in setting.given]
        if found := refute(given, setting.at(goal, better), 0.5):
            where = "".join(f", {name} = {x}" for name, x in found.values.items())
            failure = negation(substitute(setting.at(goal, better), found.values))
            working.steps.append(Step(failure, f"it fails at {setting.name} = {better}{where}"))
            remarks.append(
                f"{setting.name} = {better} is too {'small' if last.direction > 0 else 'large'}"
            )
            break
    else:
        working.gaps.append("found no counterexample to a better constant")
    return working.derivation(setting.name, value, claim, verdict, *remarks)
