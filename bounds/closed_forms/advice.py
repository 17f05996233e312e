"""What the library's bounds say of a probability, a sample size, a width or a constant."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from time import monotonic

from bounds.algebra.decide import vet
from bounds.algebra.prover import prove
from bounds.algebra.refutation.roots import roots
from bounds.algebra.refutation.space import decimal_number
from bounds.closed_forms import forms, sequential, tightest
from bounds.closed_forms.constants import with_value
from bounds.closed_forms.working import Givens, assumes, value_of
from bounds.closed_forms.worst_cases import ranges, with_variances
from bounds.language.claims import Claim
from bounds.language.wellformed import STATISTICS
from bounds.numerics.simplify import size as size_of
from bounds.results import Derivation, Options, Result, Verdict
from bounds.sampling.enclosed import TRUSTED
from bounds.tactics.claims import FoundProof, find_proof, prove_by_plan
from bounds.tactics.planner import hardness
from bounds.tactics.plans import EXACT, TRIVIAL
from bounds.tactics.rewriting import SIDE
from bounds.tactics.survey import CreditedBound, survey
from bounds.tactics.witnesses import can_be_met
from bounds.terms import (
    MIRRORED,
    Apply,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    children,
    heads,
    subterms,
)
from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import LAWS

HARDEST_TO_TIDY = 70
SHARE_OF_TIME = 0.25  # Past this share of the timeout, no further bound is taken up.

Method = Callable[[Claim, str, Claim], Iterator[tuple[Term, Claim]]]


def advise(quantity: Term, given: Sequence[Term], options: Options) -> list[Derivation]:
    """Each upper bound that the kernel proves, the best first; then the true value, if known."""
    claim = _posed(quantity <= 0, given, options)
    if not claim.is_iid:
        return sequential.tails(claim, options)
    found = []
    for bound in _in_time(survey(claim, claim.inline(quantity), 1), options):
        givens = (*claim.given, *bound.conditions)
        for value in dict.fromkeys([_tidied(bound, claim), bound.value]):
            stated = Claim(givens, quantity <= value, bound.name)
            proved = prove_by_plan(stated, bound.plan, bound.model)
            if proved and _is_meaningful(stated, options):
                size, note = value_of(value), assumes([x for x in givens if x not in given])
                found.append(
                    Derivation(
                        bound.name, value, Verdict.PROVED, stated, proved.result.proof, size, note
                    )
                )
                break
    if all(x.value is not None for x in found):
        found.sort(key=lambda x: x.value or 0)
    return [*found, *_true_value(claim, quantity, options)]


def solve(relation: Term, name: str, given: Sequence[Term], options: Options) -> list[Derivation]:
    """The tightest sample size or threshold that is proved; then what each bound shows."""
    deadline, claim = monotonic() + options.timeout * 3 / 4, _posed(relation, given, options)
    if not claim.is_iid:
        return sequential.widths(claim, name, options)
    is_exact = tightest.is_exact_in(claim, name) and _is_meaningful(claim, options)
    exact = tightest.threshold(claim, name) if is_exact else None
    found = [exact] if exact else []
    with suppress(*[BoundsError] if exact else []):  # A bound needs a simpler relation.
        inverted = _by_each_bound(_thresholds, relation, name, given, options)
        found += islice(inverted, 1 if is_exact else None)
    found.sort(key=_cost)
    if not is_exact and (worst := _for_every_law(claim, name, found, options)):
        found.insert(0, worst)
    if is_exact and not exact and name in claim.integers and found and _is_size(found[0], claim):
        found.insert(0, tightest.least_size(claim, name, found[0], deadline))
    first = {x.expression: x for x in reversed(found)}
    return [x for x in found if first[x.expression] is x]


def prove_by_solving(claim: Claim, options: Options) -> Result | None:
    """For named laws and one parameter, whose givens may lie in the range that `solve` finds."""
    name = min(claim.parameters, default="")
    has_level = any(not side.names for side in children(claim.goal))
    if not (has_level and tightest.is_exact_in(claim, name)):
        return None
    with suppress(BoundsError):
        for found in solve(
            claim.show, name, [x for x in claim.given if x.names != {name}], options
        ):
            if found.claim and prove(claim.assumptions, all_of(found.claim.assumptions), 0.1):
                return Result.of(claim, Verdict.PROVED, proof=found.steps, rests_on=(TRUSTED,))
    return None


def _is_size(found: Derivation, claim: Claim) -> bool:
    """Whether it is proved for every integer from a number on, with nothing more assumed."""
    size = found.expression
    new = set(found.claim.assumptions if found.claim else ()) - set(claim.assumptions)
    if not (isinstance(size, Number) and size.value.denominator == 1 and size.value >= 1):
        return False
    return prove([*claim.assumptions, Symbol(found.name) >= size], all_of(new), 0.1) is not None


def _for_every_law(
    claim: Claim, name: str, found: Sequence[Derivation], options: Options
) -> Derivation | None:
    """A number that serves whatever the laws' other parameters are, if it beats those found."""
    narrowed, (head, quantity, limit) = with_variances(claim), _sides(claim.show, claim)
    offers = []
    for bound in survey(narrowed, quantity, SIDE[head]):
        closed = Claim(bound.conditions, call(head, bound.value, limit))
        for range_ in ranges(closed, name, claim):
            stated, end = Claim((*claim.given, range_), claim.show), range_.args[1]
            offers.append(Derivation(name, end, Verdict.PROVED, stated, value=value_of(end)))
    for offer in sorted(offers, key=_cost)[:2]:
        if found and _cost(offer) >= _cost(found[0]):
            break
        if (
            offer.claim
            and (proved := find_proof(offer.claim, 0.5))
            and _is_meaningful(offer.claim, options)
        ):
            return replace(offer, steps=proved.result.proof, reason=_credit(proved))
    return None


def _credit(proved: FoundProof) -> str:
    if set(proved.credits) - {TRIVIAL} == {EXACT}:
        return "by the distribution function"
    theorems = " and ".join(sorted(set(proved.credits) - {EXACT, TRIVIAL})) or "moments"
    return f"by {theorems}, which need not be tight"


def best(show: Term, name: str, given: Sequence[Term], options: Options) -> list[Derivation]:
    """The best constant that the strongest bound allows, of those that allow any."""
    return list(islice(_by_each_bound(_constants, show, name, given, options), 1))


def _posed(show: Term, given: Sequence[Term], options: Options) -> Claim:
    """The claim, with each number of samples that no given mentions taken to be a count."""
    if heads(all_of([*given, show])) & {"regret", "pulls"}:
        raise BoundsError(
            "the library's bounds on regret are for `bounds prove` and `bounds check`"
        )
    sizes = (x.args[1] for x in subterms(show) if isinstance(x, Apply) and x.head in STATISTICS)
    loose = [
        x for x in sizes if isinstance(x, Symbol) and x.name in show.names - all_of(given).names
    ]
    counts = (formula for x in dict.fromkeys(loose) for formula in (call("integer", x), x >= 1))
    claim = Claim((*counts, *given), show)
    if claim.is_iid and (fault := vet(claim, options)) and fault.verdict is Verdict.INVALID:
        raise BoundsError(fault.reason)
    return claim


def _in_time(bounds: Sequence[CreditedBound], options: Options) -> Iterator[CreditedBound]:
    deadline = monotonic() + SHARE_OF_TIME * options.timeout
    return (bound for place, bound in enumerate(bounds) if not place or monotonic() < deadline)


def _plain_givens(claim: Claim, bound: CreditedBound) -> list[Term]:
    return [*filter(claim.is_plain, claim.assumptions), *bound.conditions]


def _tidied(bound: CreditedBound, claim: Claim) -> Term:
    if hardness(bound.value) > HARDEST_TO_TIDY:
        return bound.value
    tidy = Givens.of("", _plain_givens(claim, bound), bound.value).tidied(bound.value)
    return min(bound.value, tidy, key=size_of)


def _is_meaningful(claim: Claim, options: Options) -> bool:
    return vet(claim, options) is None and can_be_met(claim)


def _true_value(claim: Claim, quantity: Term, options: Options) -> Iterator[Derivation]:
    if claim.parameters or any(LAWS[law.head].is_class for law in claim.variables.values()):
        return
    from bounds.sampling.estimate import estimate

    with suppress(BoundsError):
        found = estimate(claim.inline(quantity), claim.variables, options)
        ends = f"in [{found.low:.6g}, {found.high:.6g}] at {options.confidence:.2%} confidence"
        reason = f"{found.method}, {ends}" if found.samples else f"{found.method}, rounded"
        shown = decimal_number(float(f"{found.value:.6g}"))
        yield Derivation(
            "true value",
            shown,
            Verdict.SUPPORTED,
            reason=reason,
            value=found.value,
            is_estimate=True,
        )


def _sides(relation: Term, claim: Claim) -> tuple[str, Term, Term]:
    """As a relation of something random to something plain."""
    if isinstance(relation, Apply) and SIDE.get(relation.head):
        left, right = map(claim.inline, relation.args)
        if claim.is_plain(left) != claim.is_plain(right):
            turned = (MIRRORED[relation.head], right, left)
            return turned if claim.is_plain(left) else (relation.head, left, right)
    raise BoundsError("this needs one inequality with P or E on one side, as in P(...) <= 0.05")


def _by_each_bound(
    method: Method, relation: Term, name: str, given: Sequence[Term], options: Options
) -> Iterator[Derivation]:
    claim = _posed(relation, given, options)
    if not claim.is_iid:
        raise BoundsError("--best is for i.i.d. variables: try --solve, or leave both out")
    head, quantity, limit = _sides(relation, claim)
    bounds = survey(claim, quantity, SIDE[head])

    def burden(bound: CreditedBound) -> tuple[int, int]:
        """An answer should assume nothing new, and not depend on what the user cannot know."""
        return sum(name not in x.names for x in bound.conditions), len(bound.value.names - {name})

    least = min(map(burden, bounds), default=None)
    for bound in _in_time([x for x in bounds if burden(x) == least], options):
        closed = Claim(tuple(_plain_givens(claim, bound)), call(head, bound.value, limit))
        for value, stated in method(closed, name, claim):
            proved = prove_by_plan(stated, bound.plan, bound.model) or find_proof(stated, 0.25)
            if proved and _is_meaningful(stated, options):
                size = value_of(value)
                yield Derivation(
                    name, value, Verdict.PROVED, stated, proved.result.proof, size, _credit(proved)
                )
                break


def _proved(derivations: Sequence[Derivation]) -> list[tuple[Term, Claim]]:
    return [(x.expression, x.claim) for x in derivations if x.claim and x.verdict is Verdict.PROVED]


def _thresholds(closed: Claim, name: str, claim: Claim) -> Iterator[tuple[Term, Claim]]:
    """Values from which, or up to which, the bound is enough; each with the claim that says so."""

    def assuming(*conditions: Term) -> Claim:
        new = (x for x in conditions if x not in claim.assumptions)
        return Claim((*claim.given, *new), claim.show)

    assert isinstance(closed.show, Apply)
    left, right = closed.show.args
    if roots(left, right, name):  # SymPy may never return from the others.
        for value, solved in _proved(forms.solve(closed.show, name, closed.given)):
            yield value, assuming(*solved.given)
    elif closed.formula.names == {name}:
        for value, _ in _proved(forms.best(closed.show, name, closed.given)):
            for condition in Symbol(name) >= value, Symbol(name) <= value:
                yield value, assuming(*closed.given, condition)


def _constants(closed: Claim, name: str, claim: Claim) -> Iterator[tuple[Term, Claim]]:
    if name in closed.show.names:
        for value, _ in _proved(forms.best(closed.show, name, closed.given)):
            yield value, with_value(claim, name, value)


def _cost(found: Derivation) -> tuple[int, float]:
    """The fewer names the better. Then a number is best if it asks least."""
    given = found.claim.given if found.claim else ()
    ceilings = (call(head, Symbol(found.name), found.expression) for head in ("<", "<="))
    return len(found.expression.names), (found.value or 0) * (-1 if {*ceilings} & {*given} else 1)
