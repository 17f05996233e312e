"""The axioms that take a limit: null events, monotone convergence, and two uses of Tonelli."""

from __future__ import annotations

from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.notation import MgfAtMost, P, exp, sqrt
from bounds.logic.trusted.syntax import L1, E, ForAll, implies, require_fixed, substitute, unused
from bounds.terms import INFINITY, ZERO, Binder, Sort, Symbol, Term, all_of, call, equal, symbols
from bounds.terms.errors import Refused


def _assuming(hypothesis: Term, conclusion: Term, axiom: str) -> Theorem:
    """A random side condition must hold almost surely, so it is a hypothesis."""
    return _theorem(conclusion, hypotheses=[hypothesis], axiom=axiom)


def null(Y: Term) -> Theorem:
    return _assuming(Y >= 0, implies(L1(Y) & (E(Y) <= 0), equal(Y, 0)), "null")


def rises_to(n: Symbol, Y: Term, Z: Term) -> Term:
    """Y is not negative, grows with the integer n, and at some n reaches Z, which is not either."""
    grows = ForAll(n, (Y >= 0) & (Y <= substitute(Y, {n: n + 1})))
    return all_of([grows, Z >= 0, ~ForAll(n, Y < Z)])


def monotone(n: Symbol, Y: Term, Z: Term, c: Term) -> Theorem:
    require_fixed(c)
    if n.sort != Sort.INT or n in symbols(Z) | symbols(c):
        raise Refused(f"{n} must be an integer that neither {Z} nor {c} mentions")
    bounded = implies(ForAll(n, L1(Y) & (E(Y) <= c)), L1(Z) & (E(Z) <= c))
    return _assuming(rises_to(n, Y, Z), bounded, "monotone")


def tail_integral(Y: Term, strict: bool) -> Theorem:
    x = unused(Symbol("x"), symbols(Y))
    area = Binder("integral", (P(Y > x if strict else Y >= x), x, ZERO, INFINITY))
    finite = call("converges", area)
    same = implies(L1(Y) | finite, all_of([L1(Y), finite, equal(E(Y), area)]))
    return _assuming(Y >= 0, same, "tail")


def mixing(Y: Term, m: Term, v: Term, w: Term) -> Theorem:
    """Integrates a subgaussian bound over its rate l, against `exp(-l^2*(v + w)/2)`."""
    require_fixed(m, v, w)
    l = unused(Symbol("l"), symbols(Y + m + v + w))
    each_rate = ForAll(l, MgfAtMost(Y, l, l * m + l**2 * v / 2))
    mixed = exp(Y**2 / (2 * (v + w)))
    bound = L1(mixed) & (E(mixed) <= sqrt((v + w) / w) * exp(m**2 / (2 * w)))
    return _theorem(implies(all_of([v >= 0, w > 0, each_rate]), bound), axiom="mixing")
