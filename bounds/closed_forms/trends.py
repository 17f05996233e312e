"""Whether a formula about probabilities grows truer or falser as one parameter rises.

Draw every variable from the same uniform numbers at each value of the parameter. If an event then
only grows, so does its probability. A `proved` answer from exact values trusts this file.
"""

from collections.abc import Iterable

from bounds.algebra.prover import prove
from bounds.language.claims import Claim
from bounds.numerics.constants import sign
from bounds.terms import Apply, Symbol, Term, as_term, fresh, substitute
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS

EFFORT = 0.1
_SIGNS = {  # How each argument moves the result.
    **dict.fromkeys(("-", ">", ">="), (1, -1)),
    **dict.fromkeys(("<", "<="), (-1, 1)),
    **dict.fromkeys(("neg", "not"), (-1,)),
}


def trend(term: Term, name: str, claim: Claim) -> int:
    """1 if it never falls, -1 if it never rises, 0 if it stays. Otherwise `Undecided` is raised."""

    def jointly(parts: Iterable[Term], signs: Iterable[int | None]) -> int:
        found: set[int] = set()
        for part, direction in zip(parts, signs, strict=False):
            if own := trend(part, name, claim):
                found |= {own * direction} if direction else {1, -1}
        if len(found) > 1:
            raise Undecided(f"{term} need not be monotone in {name}")
        return sum(found)

    laws = [claim.variables[x] for x in term.names & claim.variables.keys()]
    match term:
        case _ if not any(name in x.names for x in (term, *laws)):
            return 0
        case Symbol(own) if own == name:
            return 1
        case Symbol() if signs := LAWS[laws[0].head].rises_with:
            return jointly(laws[0].args, signs)
        case Apply("total" | "mean" | "maximum" as head, args):
            grows = head == "maximum" or (head == "total" and _is_never_negative(laws[0]))
            return jointly(args, (1, 1 if grows else None))
        case Apply("+" | "and" | "or" | "min" | "max" | "P", args):
            return jointly(args, [1] * len(args))
        case Apply(head, args) if head in _SIGNS:
            return jointly(args, _SIGNS[head])
        case Apply("*", (factor, other)) if _is_number(factor, claim):
            return sign(factor) * trend(other, name, claim)
        case Apply("*" | "/", (other, factor)) if _is_number(factor, claim):
            return sign(factor) * trend(other, name, claim)
        case Apply() if claim.is_plain(term):
            return _plain_trend(term, name, claim)
    raise Undecided(f"{term} need not be monotone in {name}")


def _is_never_negative(law: Apply) -> bool:
    low = LAWS[law.head].low
    return low is not None and not (end := as_term(low(*law.args))).names and sign(end) >= 0


def _is_number(term: Term, claim: Claim) -> bool:
    return not term.names and claim.is_plain(term)


def _plain_trend(term: Term, name: str, claim: Claim) -> int:
    later = {name: fresh(name, claim.names)}
    given = [x for x in claim.assumptions if claim.is_plain(x)]
    given += [*(substitute(x, later) for x in given), Symbol(name) <= later[name]]
    for direction, goal in (
        (1, term <= substitute(term, later)),
        (-1, term >= substitute(term, later)),
    ):
        if prove(given, goal, EFFORT):
            return direction
    raise Undecided(f"{term} need not be monotone in {name}")
