"""Guesses at terms with no binder. Whoever uses one must have the prover check what comes of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from bounds.algebra.search import products
from bounds.algebra.search.antiderivatives import integral, partial_sum
from bounds.algebra.search.evaluations import exact_value
from bounds.algebra.search.opened import Opened
from bounds.algebra.search.readback import to_term
from bounds.algebra.trusted import normal
from bounds.algebra.trusted.checker import assumed
from bounds.algebra.trusted.polynomials import BINDING, EXTREMA, Poly
from bounds.algebra.trusted.problems import Problem, simplified
from bounds.terms import Apply, Binder, Term
from bounds.terms.errors import Refused


def unbound(term: Term, given: Sequence[Term], *, roughly: bool = False) -> Term:
    """With a closed form in place of each binder for which one is found.

    If `roughly`, a sum may be replaced by its integral.
    """
    if not isinstance(term, Binder):
        parts = term.args if isinstance(term, Apply) else ()
        args = [unbound(part, given, roughly=roughly) for part in parts]
        return term.rebuilt(args) if isinstance(term, Apply) else term
    with suppress(Refused), np.errstate(all="ignore"):
        plain = [options[0] for options in map(assumed, given) if len(options) == 1]
        problem = Problem(simplified(sum(plain, ())), normal.to_poly(term) >= 0)
        poly = normal.rewrite(problem.goal.poly, {}, problem.signs)
        for atom in [atom for atom in poly.atoms if atom.head in BINDING]:
            s = Opened(problem.showing(atom.poly >= 0), atom, problem.fresh("k"))
            poly = normal.replace(poly, ((atom, _value(s, roughly)),), problem.signs)
        return to_term(poly)
    return term


def _value(s: Opened, roughly: bool) -> Poly:
    if s.atom.head == "prod":
        return s.at(products.partial_product(s, as_factorial=True), s.high)
    if s.atom.head in EXTREMA:
        raise Refused("no closed form is known")
    if s.atom.head != "sum":
        return exact_value(s, s.body)
    if (partial := partial_sum(s.body, s.index, s.signs)) is not None:
        return s.at(partial, s.high) - s.at(partial - s.body, s.low)
    if roughly and (area := integral(s.body, s.index, s.signs)):
        return s.at(area, s.high) - s.at(area, s.low)
    raise Refused("no closed form is known")
