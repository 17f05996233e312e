"""Advice on martingale tails and anytime widths. Each offer is proved as a user's claim is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from time import monotonic

from bounds.closed_forms.working import assumes, value_of
from bounds.language.claims import Claim
from bounds.logic.trusted.notation import displayed
from bounds.readers.claims import read_claim
from bounds.results import Derivation, Options, Verdict
from bounds.terms import Term, children
from bounds.terms.errors import BoundsError

EFFORT = 0.25
SHARE_OF_TIME = 0.5  # Past this share of the timeout, no further offer is taken up.
NONE_PROVED = "no bound of the library could be proved here"

Candidate = tuple[str, Derivation]  # With the inequality that it should come from.


def tails(claim: Claim, options: Options) -> list[Derivation]:
    """Upper bounds on the left side of the claim, one by each inequality."""
    from bounds.tactics.dependence.offers import tail_bounds

    def candidates() -> Iterator[Candidate]:
        for name, value, needs in tail_bounds(claim):
            more = [str(displayed(need)) for need in needs]
            stated = _claim(f"{children(claim.show)[0]} <= {displayed(value)}", claim.given, more)
            value = children(stated.show)[1]
            yield name, Derivation(name, value, Verdict.UNKNOWN, stated, reason=assumes(more))

    return _proved(candidates(), options)


def widths(claim: Claim, name: str, options: Options) -> list[Derivation]:
    """Values of the name that are enough. For an entry such as `w[k]`, they hold at all times."""
    from bounds.tactics.dependence import offers

    def candidates() -> Iterator[Candidate]:
        given = [x for x in claim.given if name not in x.names]
        for unknown, (method, value, _) in offers.widths(claim, name):
            definition = f"{displayed(unknown)} = {displayed(value)}"
            stated = _claim(str(claim.show), given, [definition])
            found = Derivation(str(displayed(unknown)), displayed(value), Verdict.UNKNOWN, stated)
            yield method, replace(found, reason=f"by {method}")

    return _proved(candidates(), options)


def _claim(show: str, given: Sequence[Term], more: Sequence[str]) -> Claim:
    """Read anew from its text, so that it is the claim that a reader is shown."""
    return read_claim(show, [*map(str, given), *more])


def _proved(candidates: Iterable[Candidate], options: Options) -> list[Derivation]:
    from bounds.sampling.trees.findings import witness
    from bounds.tactics.dependence import prove_claim

    deadline = monotonic() + SHARE_OF_TIME * options.timeout
    found: dict[str, Derivation] = {}
    for method, offer in candidates:
        if offer.claim is None or method in found or (found and monotonic() > deadline):
            continue
        proved = prove_claim(offer.claim, EFFORT)
        # One that a better inequality proves is not worth listing.
        is_own = proved and any(step.reason.startswith(method) for step in proved.proof)
        if proved and is_own and witness(offer.claim, options.seed) is not None:
            size = value_of(offer.expression)
            found[method] = replace(offer, verdict=Verdict.PROVED, steps=proved.proof, value=size)
    if not found:
        raise BoundsError(NONE_PROVED)
    return sorted(found.values(), key=lambda x: (x.value is None, x.value or 0))
