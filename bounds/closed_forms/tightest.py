"""The tightest sample sizes and thresholds for named laws, from exact values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from time import monotonic

from flint import ctx

from bounds.algebra.refutation.space import decimal_number
from bounds.closed_forms.edges import LADDER, Condition, find_edge
from bounds.closed_forms.trends import trend
from bounds.language.claims import Claim
from bounds.numerics.rigorous import holds, truth
from bounds.results import Derivation, Step, Verdict
from bounds.sampling.enclosed import decided, has_named_laws
from bounds.sampling.exact.sweep import sweep
from bounds.sampling.exact.values import abstracted
from bounds.terms import Apply, Number, Symbol, all_of, call, substitute
from bounds.terms.errors import BoundsError, Undecided

BLOCK = 500  # The sizes in one sweep, at a fraction of a millisecond each.
EXACTLY = "exact values"


def is_exact_in(claim: Claim, name: str) -> bool:
    """Whether each value of the name leaves a claim about numbers."""
    are_plain = all(map(claim.is_plain, (*claim.assumptions, *claim.variables.values())))
    are_plain &= all(map(claim.is_plain, claim.definitions.values()))
    return claim.parameters == (name,) and has_named_laws(claim) and are_plain


def _condition(claim: Claim, name: str) -> Condition:
    @cache
    def at(x: Fraction) -> bool | None:
        point = {name: Number(x)}
        laws = {
            key: law.rebuilt(substitute(arg, point) for arg in law.args)
            for key, law in claim.variables.items()
        }
        found = is_allowed(claim, name, x) and decided(substitute(claim.goal, point), laws)
        return found[0] if found else None

    return at


def is_allowed(claim: Claim, name: str, x: Fraction) -> bool:
    with suppress(BoundsError):
        return holds(all_of(y for y in claim.assumptions if y.names <= {name}), {name: x})
    return False


def shown(x: Fraction) -> Number:
    short = decimal_number(float(x))
    return short if short.value == x and x.denominator > 1 else Number(x)


def _answer(claim: Claim, name: str, range_: Apply, steps: list[Step], reason: str) -> Derivation:
    end, stated = range_.args[1], Claim((*claim.given, range_), claim.show)
    assert isinstance(end, Number)
    return Derivation(name, end, Verdict.PROVED, stated, tuple(steps), float(end.value), reason)


def threshold(claim: Claim, name: str) -> Derivation | None:
    """If the claim is monotone in the name, the last value at which it holds."""
    try:
        direction = trend(claim.goal, name, claim)
    except Undecided:
        return None
    allowed = [x for x in LADDER if is_allowed(claim, name, x)]
    edge = find_edge(_condition(claim, name), allowed, name in claim.integers)
    if edge is None or (edge.holds - edge.fails) * direction <= 0:
        return None
    end, x = shown(edge.holds), Symbol(name)
    steps = [
        Step(substitute(claim.show, {name: end}), f"{EXACTLY} at {name} = {end}"),
        Step(claim.show, f"it only gets easier as {name} {'rises' if direction > 0 else 'falls'}"),
    ]
    reason = f"by {EXACTLY}; the best possible, as it fails at {shown(edge.fails)}"
    return _answer(claim, name, call(">=" if direction > 0 else "<=", x, end), steps, reason)


def least_size(claim: Claim, name: str, enough: Derivation, deadline: float) -> Derivation:
    """Lowers a size from which a bound takes over, as far as the claim holds at every size."""
    assert isinstance(enough.expression, Number)
    top = int(enough.expression.value)
    least, has_failed = top, False
    for size, answer in _downwards(claim, name, top, deadline):
        has_failed = answer is False
        if not answer:
            break
        least = size
    remark = f"the best possible, as it fails at {least - 1}" if has_failed else "less may do"
    if least == top:
        return (
            replace(enough, reason=f"{enough.reason.partition(',')[0]}; {remark}")
            if has_failed
            else enough
        )
    x, reason = (
        Symbol(name),
        f"by {EXACTLY} up to {top - 1}, then {enough.reason.partition(',')[0]}",
    )
    steps = [
        Step(None, f"{EXACTLY} at each {name} from {least} to {top - 1}; from {top} on:"),
        *(replace(step, depth=step.depth + 1) for step in enough.steps),
    ]
    return _answer(claim, name, call(">=", x, least), steps, f"{reason}; {remark}")


def _downwards(
    claim: Claim, name: str, top: int, deadline: float
) -> Iterator[tuple[int, bool | None]]:
    """The claim at each size below `top`, while there is time."""
    at = _condition(claim, name)
    for end in range(top, 1, -BLOCK):
        sizes, swept = range(max(1, end - BLOCK), end), {}
        with suppress(BoundsError):
            swept = dict(_swept(claim, name, sizes))
        for size in reversed(sizes):
            is_known = size in swept and is_allowed(claim, name, Fraction(size))
            yield size, swept[size] if is_known else at(Fraction(size))
            if (size == sizes.start or not is_known) and monotonic() > deadline:
                return


def _swept(claim: Claim, name: str, sizes: range) -> Iterator[tuple[int, bool]]:
    plain, quantities = abstracted(claim.goal)
    match list(quantities.items()):
        case [(key, Apply("P", (event,)))] if sizes:
            with ctx.workprec(192):
                found = list(sweep(event, claim.variables, name, sizes))
                for size, probability in zip(sizes, found, strict=True):
                    with suppress(Undecided):
                        yield size, truth(plain, {key: probability, name: size})
