"""Shows a form to be nonnegative, by successive substitution of differences.

Once its variables are ordered, they are sums of the gaps between them, and a form with no negative
coefficient in those gaps is nonnegative. The gaps are weighted so that the pieces shrink.
"""

from collections.abc import Sequence
from itertools import permutations, product
from typing import Any, TypeAlias

from flint import fmpq_mpoly_ctx

from bounds.algebra.trusted.polynomials import Poly, variable
from bounds.algebra.trusted.problems import Unsettled
from bounds.terms.errors import Refused

FlintForm: TypeAlias = Any  # flint's `fmpq_mpoly`


def cover(form: Poly, names: Sequence[str], signed: Sequence[bool], most: int) -> None:
    """Raise `Refused` unless it is nonnegative wherever the names that are not `signed` are."""
    ring, atoms = fmpq_mpoly_ctx.get(("x", len(names))), [variable(x).as_atom for x in names]
    terms = {}
    for monomial, c in form.items:
        if len(set(atoms)) < len(atoms) or any(
            a not in atoms or e < 0 or e % 1 for a, e in monomial
        ):
            raise Refused("it is not a polynomial in those names")
        terms[tuple(dict(monomial).get(atom, 0) for atom in atoms)] = c
    gaps = [x / (i + 1) for i, x in enumerate(ring.gens())]
    ordered = [sum(gaps[i:]) for i in range(len(gaps))]
    sides = (
        (x, -x) if is_signed else (x,) for x, is_signed in zip(ring.gens(), signed, strict=True)
    )
    pieces = _open([ring.from_dict(terms).compose(*orthant) for orthant in product(*sides)])
    spent = 0
    while pieces:
        piece = pieces.pop(0)
        orders = list(permutations(ordered))
        if (spent := spent + len(orders) * len(piece)) > most or piece(*[1] * len(names)) < 0:
            raise Unsettled(min(spent, most) / 100)
        pieces += _open([piece.compose(*order) for order in orders])


def _open(pieces: list[FlintForm]) -> list[FlintForm]:
    """The distinct ones that have a negative coefficient."""
    return list({str(x): x for x in pieces if any(c < 0 for c in x.coeffs())}.values())
