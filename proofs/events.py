"""The calculus of events, and Markov's inequality for a power."""

from bounds.logic.writing import *

from .moments import markov

A, B = randoms("A B", sort=Sort.BOOL)
Y, x, y = randoms("Y x y")
c, m, t, w = reals("c m t w")


def iff(first: Term, second: Term) -> Term:
    return implies(first, second) & implies(second, first)


def _at_each_outcome(proof: Proof) -> Reasons:
    return pointwise


def _routine(name: str, show: Term, *given: Term) -> Lemma:
    return Lemma(name, given, show, _at_each_outcome)


possible = _routine("probability-at-least-0", P(A) >= 0)
at_most_certain = _routine("probability-at-most-1", P(A) <= 1)
impossible = _routine("impossible-event", equal(P(A), 0), ~A)
certain = _routine("certain-event", equal(P(A), 1), A)
included = _routine("inclusion", P(A) <= P(B), implies(A, B))
includes = _routine("inclusion", P(A) >= P(B), implies(B, A))
same = _routine("same-event", equal(P(A), P(B)), iff(A, B))
complement = _routine("complement", equal(P(A), 1 - P(B)), iff(A, ~B))
union = _routine("union-bound", P(A | B) <= P(A) + P(B))
disjoint_union = _routine("disjoint-union", equal(P(A | B), P(A) + P(B)), ~(A & B))

_independent = Indep(indicator(A), indicator(B))


@lemma(given=[_independent], show=equal(P(A & B), P(A) * P(B)))
def independent_events(proof: Proof) -> Reasons:
    return (
        proof.chain(P(A & B))
        .eq(E(indicator(A) * indicator(B)), by=[pointwise])
        .eq(P(A) * P(B), by=[independence])
        .qed()
    )


@lemma(given=[_independent], show=equal(P(A | B), 1 - (1 - P(A)) * (1 - P(B))))
def independent_union(proof: Proof) -> Reasons:
    overlap = proof.have(equal(P(A | B), P(A) + P(B) - P(A & B)), by=[pointwise])
    return [overlap, independent_events(A=A, B=B).apply(proof)]


@lemma(given=[t > 0, L1(Y), Y >= 0, implies(A, Y >= t)], show=P(A) <= E(Y) / t, name="markov")
def markov_for_event(proof: Proof) -> Reasons:
    return proof.chain(P(A)).le(P(Y >= t), by=[pointwise]).le(E(Y) / t, by=[markov]).qed()


def _same_order(x: Term, y: Term, Y: Term, t: Term) -> Term:
    return iff(x >= y, Y >= t) & iff(x > y, Y > t)


rescaled = by_calculus("rescaled", _same_order(x, y, Y, t), c > 0, equal(x - y, c * (Y - t)))
reversed_ = by_calculus("reversed", _same_order(y, x, Y, t), c < 0, equal(x - y, c * (Y - t)))

# Each compares a function of Y with t by comparing its argument.
undo_exp = by_calculus("undo-exp", _same_order(exp(Y), t, Y, log(t)), t > 0)
undo_log = by_calculus("undo-log", _same_order(log(Y), t, Y, exp(t)), Y > 0)
undo_sqrt = by_calculus("undo-sqrt", _same_order(sqrt(Y), t, Y, t**2), t >= 0, Y >= 0)
undo_square = by_calculus("undo-square", _same_order(Y**2, t, Abs(Y), sqrt(t)), t >= 0)
undo_power = by_calculus("undo-power", _same_order(Y**c, t, Y, t ** (1 / c)), t > 0, c > 0, Y >= 0)


def _by_power(order: int) -> Lemma:
    size, level = (Abs(Y), t) if order == 1 else (Y**order, t**order)

    def script(proof: Proof) -> Reasons:
        """Markov's inequality for a power of the size."""
        large = proof.have(implies(A, size >= level), by=[implies(A, Abs(Y) >= t)])
        return [large, markov_for_event(Y=size, t=level)]

    given = (t > 0, L1(size), implies(A, Abs(Y) >= t))
    name = {1: "markov", 2: "chebyshev", 4: "fourth-moment-markov"}[order]
    return Lemma(name, given, P(A) <= E(size) / level, script)


BY_POWER = {order: _by_power(order) for order in (1, 2, 4)}


@lemma(
    given=[t >= 0, t < m, w > 0, HasMean(Y, m), L1(Y**2), E(Y**2) <= w, implies(Y > t, A)],
    show=P(A) >= (m - t) ** 2 / w,
)
def paley_zygmund(proof: Proof) -> Reasons:
    """A variable whose mean square is not large is often a fair share of its mean."""
    with proof.assuming(c > 0):
        parabola = 2 * c * (E(Y) - t) - c**2 * E(Y**2)
        below = proof.have(P(A) >= parabola, by=[pointwise])
    each_one = proof.have(ForAll(c, implies(c > 0, P(A) >= parabola)), by=[below])
    return proof.at(each_one, (m - t) / w)
