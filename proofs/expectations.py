"""Facts about the means of any random variables, however they are tied."""

from bounds.logic.expectation import squeezed
from bounds.logic.trusted import conditioning, folds, kernel, limits
from bounds.logic.trusted.syntax import substitute
from bounds.logic.writing import *
from bounds.terms import INFINITY, ONE, ZERO, Binder, Symbol, call, children, conjuncts

U, V, W, G, g = randoms("U V W G g")
Y, Z = randoms("Y Z", arity=1)
B, C = randoms("B C", arity=1, sort=Sort.BOOL)
(d,) = reals("d", arity=1)
(N,) = randoms("N", sort=Sort.INT)
a, c, theta = reals("a c theta")
i, j, k, n, low = integers("i j k n low")


def granting(proof: Proof, axiom: Theorem, *by: Reason) -> Theorem:
    """An axiom, with the side conditions that it has as hypotheses shown."""
    for hypothesis in axiom.hypotheses:
        axiom = kernel.cut(proof.show(hypothesis, by), axiom)
    return axiom


@lemma(given=[Abs(U) <= V, L1(V)], show=L1(U))
def dominated(proof: Proof) -> Reasons:
    return [proof.have(L1(-V)), proof.have(L1(V)), squeezed(-V, U, V, *proof.assumed)]


@lemma(given=[U <= V, L1(U), L1(V)], show=E(U) <= E(V))
def monotonicity(proof: Proof) -> Reasons:
    return pointwise


@lemma(given=[equal(U, V)], show=equal(E(U), E(V)))
def same_mean(proof: Proof) -> Reasons:
    same = squeezed(ZERO, U - V, ZERO, *proof.assumed)
    return [proof.have(L1(ZERO)), same, multiplied_out]


@lemma(given=[U > 0, L1(U)], show=E(U) > 0)
def positive_mean(proof: Proof) -> Reasons:
    return [proof.have(L1(U)), granting(proof, limits.null(U))]


@lemma(given=[U >= 0, V >= 0, W**2 <= U * V, L1(U), L1(V)], show=L1(W) & (E(W) ** 2 <= E(U) * E(V)))
def cauchy_schwarz(proof: Proof) -> Reasons:
    proof.have(L1(W), by=[dominated(V=U + V)])
    parabola = a**2 * E(U) - 2 * a * E(W) + E(V) >= 0
    above = proof.have(ForAll(a, parabola), by=[pointwise])
    signs = [proof.have(E(x) >= 0, by=[pointwise]) for x in (U, V)]
    at = [proof.at(above, x) for x in (E(W) / E(U), (E(V) + 1) / E(W))]
    return [*signs, *at]


@lemma(given=[L1(U)], show=HasMean(Given(U, G), E(U)))
def tower(proof: Proof) -> Reasons:
    needs = proof.have(Known(ONE, G) & L1(U) & L1(ONE * U))
    return [needs, conditioning.tower(ONE, U, G), multiplied_out]


@lemma(given=[L1(U), L1(g), Given(U, G) <= g], show=E(U) <= E(g))
def bounded_given(proof: Proof) -> Reasons:
    mean = tower().apply(proof)
    return [mean, proof.have(E(Given(U, G)) <= E(g), by=[pointwise, mean])]


@lemma(given=[L1(U), equal(Given(U, G), g)], show=equal(E(U), E(g)))
def equal_given(proof: Proof) -> Reasons:
    return [tower().apply(proof), same_mean(U=Given(U, G), V=g).apply(proof)]


@lemma(given=[Known(W, G), L1(U), L1(W * U)], show=HasMean(W * Given(U, G), E(W * U)))
def known_factor(proof: Proof) -> Reasons:
    return [conditioning.tower(W, U, G), proof.have(all_of(proof.given))]


def above(variable: Term, bound: Term) -> Term:
    """The known weight that would tell if the conditional mean were ever above the bound."""
    return indicator(Given(variable, G) > bound)


@lemma(
    given=[L1(U), L1(g), Known(g, G), E(above(U, g) * U) <= E(above(U, g) * g)],
    show=Given(U, G) <= g,
)
def conditional_bound(proof: Proof) -> Reasons:
    excess = above(U, g) * Given(U, G) - above(U, g) * g
    same = proof.have(HasMean(above(U, g) * Given(U, G), E(above(U, g) * U)), by=[known_factor])
    given = proof.have(proof.given[-1])
    none = proof.have(E(excess) <= 0, by=[same, given, multiplied_out])
    return [proof.have(L1(excess), by=[same]), none, granting(proof, limits.null(excess))]


def _diagonal(end: Term) -> Term:
    product = Sum(Y(j), j, low, end) * Sum(Z(j), j, low, end)
    return equal(E(product), Sum(E(Y(j) * Z(j)), j, low, end))


_orthogonal = equal(E(Y(i) * Z(j)), 0) & equal(E(Z(i) * Y(j)), 0)


@lemma(given=[each(i, low, n, each(j, low, i - 1, _orthogonal))], show=_diagonal(n))
def orthogonal_terms(proof: Proof) -> Reasons:
    """In a product of sums of uncorrelated centred terms, only those with one index count."""

    def product(end: Term) -> Term:
        return Sum(Y(j), j, low, end) * Sum(Z(j), j, low, end)

    with proof.assuming(k < low):
        nothing = proof.have(equal(product(k), 0), by=[unfolding])
        mean = same_mean(U=product(k), V=0).apply(proof, [nothing])
        zero = proof.have(equal(E(ZERO), 0), by=[multiplied_out])
        empty = proof.have(_diagonal(k), by=[mean, zero, unfolding])
    empties = proof.have(ForAll(k, implies(k < low, _diagonal(k))), by=[empty])
    claim = implies(k <= n, _diagonal(k))
    with proof.assuming(k >= low - 1, claim, k + 1 <= n):
        cross = [
            proof.have(equal(Sum(E(new(k + 1) * old(j)), j, low, k), 0), by=[termwise])
            for new, old in ((Y, Z), (Z, Y))
        ]
        expanded = (Sum(Y(j), j, low, k) + Y(k + 1)) * (Sum(Z(j), j, low, k) + Z(k + 1))
        proof.have(equal(product(k + 1), expanded), by=[unfolding])
        mean = same_mean(U=product(k + 1), V=expanded).apply(proof)
        parts = equal(E(product(k + 1)), E(product(k)) + E(Y(k + 1) * Z(k + 1)))
        added = proof.have(parts, by=[mean, *cross, multiplied_out])
        longer = proof.have(_diagonal(k + 1), by=[added, unfolding])
    long = proof.induction(k, low - 1, claim, base=[empties], step=[longer])
    return [proof.have(_diagonal(n), by=[empties, long])]


@lemma(given=[HasMean(U, 0), L1(U**2), a > 0], show=P(U >= a) * (E(U**2) + a**2) <= E(U**2))
def cantelli(proof: Proof) -> Reasons:
    """Markov's inequality for the square, after the best shift."""
    sign = proof.have(E(U**2) >= 0, by=[pointwise])
    proof.have(E(U**2) / a >= 0, by=[sign])
    with proof.assuming(c >= 0):
        shifted = (a + c) ** 2 * P(U >= a) <= E(U**2) + 2 * c * E(U) + c**2
        below = proof.have(shifted, by=[pointwise])
    return [
        sign,
        proof.at(proof.have(ForAll(c, implies(c >= 0, shifted)), by=[below]), E(U**2) / a),
    ]


def rises(proof: Proof, index: Symbol, rising: Term, reached: Term, at: Term) -> Theorem:
    """The side condition of monotone convergence, where `at` is a random index that is enough."""
    grows, sign, reaches = conjuncts(limits.rises_to(index, rising, reached))
    enough = kernel.specialize(children(reaches)[0], at)
    shown = [proof.show(grows), proof.show(sign), proof.show(reaches, [enough])]
    return kernel.detach(limits.rises_to(index, rising, reached), shown)


_always = ForAll(j, implies(j >= low, B(j)))


@lemma(given=[ForAll(n, P(~each(j, low, n, B(j))) <= c)], show=P(~_always) <= c)
def continuity(proof: Proof) -> Reasons:
    """A bound that holds up to every horizon holds with no horizon."""
    rising, reached = indicator(~each(j, low, n, B(j))), indicator(~_always)
    limit = limits.monotone(n, rising, reached, c)
    grows, _, reaches = conjuncts(limit.hypotheses[0])
    never = children(reaches)[0]
    at_j = [kernel.specialize(never, j), kernel.specialize(each(k, low, j, B(k)), j)]
    holds = proof.have(implies(never, _always), by=at_j)
    shown = [proof.have(grows), proof.have(reaches, by=[holds, kernel.specialize(never, low)])]
    return [granting(proof, limit, *shown), proof.have(ForAll(n, L1(rising) & (E(rising) <= c)))]


@lemma(given=[ForAll(a, implies(a > 0, P(U >= a) <= c))], show=P(U > 0) <= c)
def strictly(proof: Proof) -> Reasons:
    """A bound for every positive level holds for the strict event."""
    level = 1 / Max(n, 1)
    rising, reached = indicator(U >= level), indicator(U > 0)
    bounded = ForAll(n, L1(rising) & (E(rising) <= c))
    limit = kernel.cut(
        rises(proof, n, rising, reached, ceil(1 / U)), limits.monotone(n, rising, reached, c)
    )
    return [limit, proof.have(bounded, by=[proof.at(proof.given[0], level)])]


def fails(good: Term) -> Term:
    return ~ForAll(k, good)


@lemma(given=[ForAll(k, implies(C(k), B(k)))], show=P(fails(B(k))) <= P(fails(C(k))))
def inclusion(proof: Proof) -> Reasons:
    return [proof.have(implies(ForAll(k, C(k)), ForAll(k, B(k))), by=proof.given), pointwise]


def _pairs(end: Term) -> Term:
    return Sum(Sum(indicator(B(i) & B(j)), j, low, i - 1), i, low, end)


def _count(end: Term) -> Term:
    return Sum(indicator(B(i)), i, low, end)


_some = ~each(i, low, n, ~B(i))


@lemma(show=P(_some) >= E(_count(n) - _pairs(n)))
def bonferroni(proof: Proof) -> Reasons:
    """The second inequality of Bonferroni. Of m events, m*(m - 1)/2 pairs hold."""
    with proof.assuming(k >= low - 1):
        earlier = Sum(indicator(B(k + 1) & B(j)), j, low, k + 1 - 1)
        met = equal(earlier, indicator(B(k + 1)) * Sum(indicator(B(j)), j, low, k + 1 - 1))
        new = proof.have(met, by=[termwise])
    claim = equal(2 * _pairs(k), _count(k) * (_count(k) - 1))
    counted = proof.induction(k, low - 1, claim, base=[unfolding], step=[unfolding, new])
    none = proof.have(implies(each(i, low, n, ~B(i)), equal(_count(n), 0)), by=[termwise])
    pairs = proof.have(
        substitute(claim, {k: n}), by=[counted, kernel.specialize(counted.conclusion, n), unfolding]
    )
    return [proof.have(_count(n) - _pairs(n) <= indicator(_some), by=[pairs, none]), pointwise]


@lemma(
    given=[each(j, low, n, P(~B(j)) <= d(j))],
    show=P(~each(j, low, n, B(j))) <= Sum(d(j), j, low, n),
)
def union_over_time(proof: Proof) -> Reasons:
    terms = proof.have(Sum(P(~B(j)), j, low, n) <= Sum(d(j), j, low, n), by=[termwise])
    return [terms, union_bound(high=n)]


@lemma(
    given=[ForAll(j, implies(j >= low, P(~B(j)) <= d(j))), ForAll(n, Sum(d(j), j, low, n) <= c)],
    show=P(~_always) <= c,
)
def union_over_all_time(proof: Proof) -> Reasons:
    finite = [union_over_time().apply(proof), proof.at(proof.given[1], n)]
    return [proof.have(ForAll(n, P(~each(j, low, n, B(j))) <= c), by=finite), continuity]


def _tail(end: Term) -> Term:
    return Sum(P(N > j), j, 0, end)


@lemma(given=[N >= 0, ForAll(n, _tail(n) <= c)], show=L1(N) & (E(N) <= c))
def tail_sum(proof: Proof) -> Reasons:
    """The mean of a count is at most any bound on the sum of its tail."""
    capped = Min(N, Max(n, 0))
    counted = Sum(indicator(N > j), j, 0, k - 1)
    claim = equal(counted, Min(N, k))
    counts = proof.induction(k, 0, claim, base=[unfolding], step=[kernel.unfold(counted)])
    same = same_mean(U=substitute(counted, {k: Max(n, 0)}), V=capped)
    mean = same.apply(proof, [proof.at(counts, Max(n, 0))])
    below = proof.have(
        E(capped) <= c, by=[mean, proof.at(proof.given[1], Max(n, 0) - 1), multiplied_out]
    )
    exists = proof.have(L1(capped), by=[dominated(V=Abs(n))])
    bounded = proof.have(ForAll(n, L1(capped) & (E(capped) <= c)), by=[below, exists])
    return [bounded, kernel.cut(rises(proof, n, capped, N, N), limits.monotone(n, capped, N, c))]


def _is_whole(end: Term) -> Term:
    return call("integer", Sum(Y(j), j, low, end))


@lemma(given=[each(j, low, n, call("integer", Y(j))), n >= low - 1], show=_is_whole(n))
def whole_sum(proof: Proof) -> Reasons:
    with proof.assuming(k >= low - 1, k + 1 <= n):
        term = proof.at(proof.given[0], k + 1)
    claim = implies(k <= n, _is_whole(k))
    return proof.at(proof.induction(k, low - 1, claim, base=[unfolding], step=[unfolding, term]), n)


_series = Sum(d(j), j, low, INFINITY)


@lemma(
    given=[ForAll(j, implies(j >= low, d(j) >= 0)), call("converges", _series)],
    show=Sum(d(j), j, low, n) <= _series,
)
def below_the_series(proof: Proof) -> Reasons:
    signs = proof.have(proof.given[0])
    with proof.assuming(n >= low - 1):
        rest = _series.between(n + 1, INFINITY)
        later = proof.have(ForAll(j, implies(j >= n + 1, d(j) >= 0)), by=[signs])
        long = proof.have(
            Sum(d(j), j, low, n) <= _series,
            by=[folds.split(_series, n), folds.positive(rest), later],
        )
    return [long, folds.positive(_series), signs, kernel.unfold(Sum(d(j), j, low, n))]


_residual = U - Given(U, G)


@lemma(given=[L1(U)], show=equal(Given(_residual, G), 0))
def residual(proof: Proof) -> Reasons:
    """No known event tells that what is left has a mean above 0, or below."""
    mean, reasons = Given(_residual, G), []
    proof.have(L1(_residual), by=[tower().apply(proof)])
    for sign in (1, -1):
        test = indicator(sign * mean > 0)
        same = [known_factor(W=test, U=x).apply(proof) for x in (U, _residual)]
        none = proof.have(E(sign * (test * mean)) <= 0, by=[*same, multiplied_out])
        exists = proof.have(L1(sign * (test * mean)), by=same)
        reasons += [none, exists, granting(proof, limits.null(sign * (test * mean)))]
    return reasons


_means_am_gm = by_calculus(
    "weighted-am-gm",
    U**theta * V ** (1 - theta)
    <= a**theta * c ** (1 - theta) * (theta * U / a + (1 - theta) * V / c),
    *(U >= 0, V >= 0, a > 0, c > 0, theta > 0, theta < 1),
)
_geometric = U**theta * V ** (1 - theta)


@lemma(
    given=[U >= 0, V >= 0, theta > 0, theta < 1, W <= _geometric, L1(U), L1(V), L1(W)],
    show=E(W) <= E(U) ** theta * E(V) ** (1 - theta),
)
def hoelder(proof: Proof) -> Reasons:
    bound = E(U) ** theta * E(V) ** (1 - theta)
    reasons = [proof.have(E(x) >= 0, by=[pointwise]) for x in (U, V)]
    sign = proof.have(bound >= 0, by=reasons)
    with proof.assuming(E(U) > 0, E(V) > 0):
        below = _means_am_gm(a=E(U), c=E(V)).apply(proof)
        line = bound * theta / E(U), bound * (1 - theta) / E(V)
        order = proof.have(W <= line[0] * U + line[1] * V, by=[below])
        mean = monotonicity(U=W, V=line[0] * U + line[1] * V).apply(proof, [order])
        reasons.append(proof.have(E(W) <= bound, by=[mean, multiplied_out]))
    for x in (U, V):
        with proof.assuming(E(x) <= 0):
            zero = proof.have(equal(x, 0), by=[granting(proof, limits.null(x))])
            none = proof.have(equal(_geometric, 0), by=[zero])
            reasons.append(proof.have(E(W) <= 0, by=[pointwise, none]))
    return [*reasons, sign]


def _all(end: Term) -> Term:
    return each(j, low, end, B(j))


def _multiplies(end: Term) -> Term:
    return equal(P(_all(end)), Binder("prod", (P(B(j)), j, low, end)))


@lemma(
    given=[each(k, low - 1, n - 1, Indep(indicator(_all(k)), indicator(B(k + 1)))), n >= low - 1],
    show=_multiplies(n),
)
def all_of_independent(proof: Proof) -> Reasons:
    none = proof.have(equal(P(_all(low - 1)), 1), by=[pointwise, proof.have(_all(low - 1))])
    claim = implies(k <= n, _multiplies(k))
    with proof.assuming(k >= low - 1, claim, k + 1 <= n):
        both = indicator(_all(k)) * indicator(B(k + 1))
        joined = proof.have(equal(indicator(_all(k + 1)), both))
        factored = proof.have(equal(E(both), P(_all(k)) * P(B(k + 1))), by=[independence])
        same = same_mean(U=indicator(_all(k + 1)), V=both).apply(proof, [joined])
        longer = proof.have(_multiplies(k + 1), by=[same, factored, unfolding])
    return proof.at(proof.induction(k, low - 1, claim, base=[none, unfolding], step=[longer]), n)
