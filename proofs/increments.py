"""What each law says of one term Y with a weight w, in the form that the axiom `freezing` takes.

The law's parameters, the weight and the rate are constants here. Frozen, they may be predictable.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from bounds.logic.quantifiers import by_logic
from bounds.logic.trusted import axioms, conditioning, kernel, limits
from bounds.logic.trusted.distributions import central_moment, law_facts, mean_of
from bounds.logic.trusted.syntax import substitute
from bounds.logic.writing import *
from bounds.terms import Apply, Symbol, as_term, children, conjuncts, is_a
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, validity

from . import bounded, rates
from .chernoff import mgf_rewritten
from .elementary import exp_of_log, exp_of_sum
from .expectations import granting, positive_mean, same_mean
from .named_laws import LIGHT_TAILS, Membership
from .subgaussian import subgaussian_variance
from .supermartingales import mixed_gain

Y, U = randoms("Y U")
w, l, c, u, s, v, m, z = reals("w l c u s v m z")
Why = Callable[[Proof], Sequence[Reason]]


def general(law: Apply) -> tuple[Apply, dict[Symbol, Term]]:
    """The law with a name for each number among its parameters, and what the names stand for."""
    names = [Symbol(f"theta_{place + 1}") for place in range(len(law.args))]
    pairs = zip(names, law.args, strict=True)
    values = {name: x for name, x in pairs if not (isinstance(x, Apply) and x.head == "list")}
    return Apply(
        law.head, (x if x in values else y for x, y in zip(names, law.args, strict=True))
    ), values


def _given(law: Apply) -> tuple[Term, ...]:
    return (*conjuncts(validity(law)), *(fact for _, fact in law_facts(law, Y)))


def _support(law: Apply) -> tuple[Term, Term] | None:
    record = LAWS[law.head]
    if not (record.low and record.high):
        return None
    return as_term(record.low(*law.args)), as_term(record.high(*law.args))


def _centred(proof: Proof, law: Apply) -> Theorem:
    return proof.have(HasMean(Y - mean_of(law), 0), by=[linearity])


def _member(law: Apply, membership: Membership) -> tuple[Term, Term, Why]:
    """Its value and scale at the law's parameters, and the reasons for it."""
    lemma = membership.lemma
    names = LAWS[law.head].parameters
    values = {x: y for x, y in zip(names, law.args, strict=True) if x in lemma.variables}
    chosen = {lemma.variables[name]: value for name, value in values.items()}
    value, scale = (substitute(x, chosen) for x in (membership.value, membership.scale))
    return value, scale, lambda proof: [lemma(**values).apply(proof)]


def _proxies(law: Apply) -> Iterator[tuple[Term, Why]]:
    """Each s with `SubG(Y - mean, s)`."""
    record, mean = LAWS[law.head], mean_of(law)
    if record.is_class and record.variance_proxy:
        yield as_term(record.variance_proxy(*law.args)), lambda proof: []
    named = [x for x in LIGHT_TAILS.get(law.head, ()) if x.kind == "subgaussian"]
    for value, _, why in (_member(law, x) for x in named):
        yield value, why
    if not named and (support := _support(law)):
        low, high = (end - mean for end in support)
        hoeffding = bounded.hoeffding_lemma(Y=Y - mean, a=low, b=high)
        yield (high - low) ** 2 / 4, lambda proof: [hoeffding.apply(proof, [_centred(proof, law)])]


def _variance(law: Apply) -> tuple[Term, Why] | None:
    """The best s with `VarianceAtMost(Y - mean, s)`."""
    record, mean = LAWS[law.head], mean_of(law)
    if known := record.variance or record.variance_bound:
        return as_term(known(*law.args)), lambda proof: [
            proof.have(L1((Y - mean) ** 2)),
            proof.have(VarianceAtMost(Y - mean, known(*law.args))),
        ]
    if support := _support(law):
        low, high = (end - mean for end in support)
        widest = bounded.bounded_variance(Y=Y - mean, a=low, b=high)
        return -low * high, lambda proof: [widest.apply(proof, [_centred(proof, law)])]
    for proxy, why in _proxies(law):
        at_most = subgaussian_variance(Y=Y - mean, v=proxy)
        return proxy, lambda proof: [at_most.apply(proof, why(proof))]  # noqa: B023
    return None


class Moment(NamedTuple):
    """`lemma` shows that `E(factor)` is `value`, or is at most that."""

    factor: Term
    value: Term
    lemma: Lemma


@cache
def moment(law: Apply, order: int, positive: bool) -> Moment | None:
    """Of `w*(Y - mean)^order`. With `positive`, w is not negative and the lemma says that too."""
    record, mean = LAWS[law.head], mean_of(law)
    power = Y - mean if order == 1 else (Y - mean) ** order
    given, is_exact = list(_given(law)), True
    value: Term
    why: Why | None = None
    if record.moments_below:
        given.append(as_term(record.moments_below(*law.args)) > order)
    if order == 1:
        value, why = Number(0), lambda proof: [_centred(proof, law)]
    elif order == 2 and (found := _variance(law)):
        (value, why), is_exact = found, bool(record.variance)
    elif record.mgf and (record.raw_moment or record.outcomes):
        rule = central_moment(Y, law, order)
        condition, fact = children(rule.conclusion)
        value, why = children(conjuncts(fact)[-1])[-1], lambda proof: [rule, proof.have(condition)]
    if why is None or not (is_exact or positive):
        return None
    return _weighted(f"moment-{order}", given, power, value, why, is_exact, positive)


def _weighted(
    name: str, given: list[Term], F: Term, value: Term, why: Why, is_exact: bool, positive: bool
) -> Moment:
    def script(proof: Proof) -> Reasons:
        """A fact of the law, times a weight."""
        facts = [proof.have(L1(F) & relation(E(F), value), by=why(proof))]
        return [
            proof.have(L1(w * F)),
            proof.have(relation(E(w * F), w * value), by=[*facts, multiplied_out]),
        ]

    def relation(left: Term, right: Term) -> Term:
        return equal(left, right) if is_exact else left <= right

    show = all_of([L1(w * F), relation(E(w * F), w * value), *([w * F >= 0] if positive else [])])
    return Moment(
        w * F, w * value, Lemma(name, (*given, *([w >= 0] if positive else [])), show, script)
    )


@cache
def excess(law: Apply) -> Moment | None:
    """Of `w*(Y - low)`, for a law that is bounded below, and a w that is not negative."""
    if (low := LAWS[law.head].low) is None or LAWS[law.head].moments_below:
        return None
    F, value = Y - low(*law.args), mean_of(law) - low(*law.args)
    return _weighted(
        "mean",
        list(_given(law)),
        F,
        value,
        lambda proof: [proof.have(HasMean(F, value), by=[linearity])],
        True,
        True,
    )


def cumulant_of(law: Apply, rate: Term) -> Term | None:
    """The logarithm of a named law's moment generating function."""
    if (mgf := LAWS[law.head].mgf) is None:
        return None
    value = as_term(mgf(rate, *law.args))
    return children(value)[0] if is_a(value, "exp") else log(value)


@cache
def exactly_fair(law: Apply) -> Lemma:
    """Of `exp(w*Y - s)`, where s is the cumulant at w."""
    record, cumulant = LAWS[law.head], cumulant_of(law, w)
    assert record.mgf and record.mgf_domain and cumulant is not None
    factor, mgf = exp(w * Y - s), as_term(record.mgf(w, *law.args))

    def script(proof: Proof) -> Reasons:
        """Over its own mean, an exponential is a factor of mean 1."""
        value = proof.have(HasMean(exp(w * Y), mgf))
        positive = positive_mean(U=exp(w * Y)).apply(proof, [value])
        logarithm = exp_of_log(x=mgf).apply(proof)
        split = exp_of_sum(z=w * Y - s, x=-s, y=w * Y).apply(proof)
        same = proof.have(equal(factor, exp(-s) * exp(w * Y)), by=[split])
        scaled = proof.have(equal(E(factor), exp(-s) * E(exp(w * Y))), by=[pointwise, same])
        inverse = proof.have(equal(exp(-s) * exp(s), 1))
        mean = proof.have(equal(E(exp(w * Y)), exp(s)), by=[value, positive, logarithm])
        return [proof.have(L1(factor)), proof.have(equal(E(factor), 1), by=[scaled, inverse, mean])]

    given = (*_given(law), *conjuncts(record.mgf_domain(w, *law.args)), equal(s, cumulant))
    show = all_of([L1(factor), equal(E(factor), 1), factor >= 0])
    return Lemma("generating-function", given, show, script)


@cache
def fair_line(law: Apply) -> Lemma | None:
    """Of `z + w*(Y - mean)`, if it is not negative at the ends of the law's support."""
    record, mean = LAWS[law.head], mean_of(law)
    if not record.low or record.moments_below:
        return None
    ends = [z + w * (end(*law.args) - mean) >= 0 for end in (record.low, record.high) if end]
    given = (*_given(law), *ends, *([] if record.high else [w >= 0]), z <= 1)

    def script(proof: Proof) -> Reasons:
        """A stake on a centred term gains nothing on average."""
        return [_centred(proof, law), multiplied_out]

    return Lemma("fair-stake", given, _at_most_one(z + w * (Y - mean)), script)


class Cumulant(NamedTuple):
    """A bound `E(exp(l*w*(Y - mean))) <= exp(psi(l, c)*u)`, for any `u >= variance`.

    The shape has psi and the allowed rates l. The scale c is at least each
    of `scales`. `why` gives the reasons under these conditions and the law's facts.
    """

    name: str
    law: Apply
    shape: rates.TailShape
    variance: Term
    scales: tuple[Term, ...]
    conditions: tuple[Term, ...]
    why: Why

    @property
    def term(self) -> Term:
        return w * (Y - mean_of(self.law))

    @property
    def given(self) -> tuple[Term, ...]:
        scales = (scale <= c for scale in self.scales)
        return (*_given(self.law), *self.conditions, self.variance <= u, *scales)


@cache
def cumulants(law: Apply) -> tuple[Cumulant, ...]:
    """The commonest first."""
    try:
        return (*_subgaussian(law), *_bounded(law), *_sub_gamma(law), *_subexponential(law))
    except Refused:  # It has no mean.
        return ()


def _rescaled(law: Apply, psi: rates.Psi, known: Term, *, sign: int = 1) -> Reason:
    """From the bound `known` for the centred term, or its opposite, at the rate `abs(l*w)`."""
    mean = mean_of(law)
    return mgf_rewritten(
        Y=w * (Y - mean),
        l=l,
        c=psi(l, c) * u,
        W=Y - mean if sign > 0 else mean - Y,
        t=l * w if sign > 0 else -l * w,
        d=known,
    )


def _subgaussian(law: Apply) -> Iterator[Cumulant]:
    for proxy, why in _proxies(law):

        def reasons(proof: Proof, proxy: Term = proxy, why: Why = why) -> list[Reason]:
            each_rate = proof.have(SubG(Y - mean_of(law), proxy), by=why(proof))
            return [each_rate, _rescaled(law, rates.gaussian, (l * w) ** 2 * proxy / 2)]

        yield Cumulant("subgaussian", law, rates.SUBGAUSSIAN, w**2 * proxy, (), (), reasons)


def _bounded(law: Apply) -> Iterator[Cumulant]:
    support, variance, mean = _support(law), _variance(law), mean_of(law)
    if not (support and variance):
        return
    term, ends = w * (Y - mean), tuple(w * (end - mean) for end in support)

    def by(lemma: Lemma, **scale: Term) -> Why:
        def reasons(proof: Proof) -> list[Reason]:
            centred, spread = _centred(proof, law), variance[1](proof)
            second = proof.have(VarianceAtMost(Y - mean, variance[0]), by=spread)
            proof.have(equal(term**2, w**2 * (Y - mean) ** 2))
            proof.have(L1(term) & L1(term**2), by=[proof.have(L1(w**2 * (Y - mean) ** 2))])
            proof.have(equal(E(term), 0), by=[centred, multiplied_out])
            scaled = proof.have(equal(E(term**2), w**2 * E((Y - mean) ** 2)), by=[multiplied_out])
            proof.have(E(term**2) <= u, by=[second, scaled])
            return [lemma(Y=term, v=u, **scale).apply(proof)]

        return reasons

    spread, thirds = w**2 * variance[0], tuple(end / 3 for end in ends)
    yield Cumulant("bernstein", law, rates.SUB_GAMMA, spread, thirds, (c > 0,), by(_bernstein))
    bennett = by(bounded.bennett_lemma, b=c)
    yield Cumulant("bennett", law, rates.SUB_POISSON, spread, ends, (c > 0,), bennett)
    for top, bottom, sign in (*ends, w <= 0), (*ends[::-1], w >= 0):

        def light(proof: Proof, top: Term = top, bottom: Term = bottom) -> list[Reason]:
            proof.have(HasMean(term, 0), by=[linearity])
            tail = bounded.light_upper_tail(Y=term, a=bottom, b=top).apply(proof)
            known = l**2 / (2 * (1 - 0 * l)) * (top * (top - bottom))
            return [tail, mgf_rewritten(W=term, t=l, d=known)]

        one_sided = (sign, l >= 0)
        yield Cumulant(
            "light-tail", law, rates.SUBGAUSSIAN, top * (top - bottom), (), one_sided, light
        )


@lemma(
    given=[HasMean(Y, 0), VarianceAtMost(Y, v), Y <= 3 * c, c > 0, l >= 0, c * l < 1],
    show=MgfAtMost(Y, l, rates.gamma(l, c) * v),
    name="bernstein-at-one-rate",
)
def _bernstein(proof: Proof) -> Reasons:
    known = l**2 / (2 * (1 - 3 * c / 3 * l)) * v
    return [bounded.bernstein_lemma(b=3 * c).apply(proof), mgf_rewritten(W=Y, t=l, d=known)]


_gamma_grows = by_calculus(
    "sub-gamma-scales",
    (s * (l * w) < 1) & (rates.gamma(l * w, s) * z <= rates.gamma(l, c) * u),
    *(l >= 0, c * l < 1, w * s <= c, w**2 * z <= u, z >= 0),
)


def _sub_gamma(law: Apply) -> Iterator[Cumulant]:
    """For a weight of each sign; then of either, where the two sides have one variance."""
    sides = [
        _one_side(law, x) for x in LIGHT_TAILS.get(law.head, ()) if x.kind in ("above", "below")
    ]
    yield from sides
    for up, down in combinations(sides, 2):
        if up.variance == down.variance and up.conditions != down.conditions:
            scales, why = up.scales + down.scales, partial(_by_sign, (up, down))
            yield up._replace(scales=scales, conditions=(), why=why)


def _by_sign(sides: Sequence[Cumulant], proof: Proof) -> list[Reason]:
    cases: list[Reason] = []
    for side in sides:
        with proof.assuming(*side.conditions):
            cases.append(
                proof.have(MgfAtMost(side.term, l, rates.gamma(l, c) * u), by=side.why(proof))
            )
    return cases


def _one_side(law: Apply, membership: Membership) -> Cumulant:
    value, scale, why = _member(law, membership)
    size, centred = (w, Y - mean_of(law)) if membership.kind == "above" else (-w, mean_of(law) - Y)

    def reasons(proof: Proof) -> list[Reason]:
        grows = _gamma_grows(w=size, s=scale, z=value).apply(proof)
        same = mgf_rewritten(W=centred, t=l * size, d=rates.gamma(l * size, scale) * value)
        return [*why(proof), grows, proof.have(l * size >= 0), same]

    shape, scales = rates.SUB_GAMMA, (size * scale,)
    return Cumulant("sub-gamma", law, shape, w**2 * value, scales, (size >= 0,), reasons)


def _subexponential(law: Apply) -> Iterator[Cumulant]:
    if known := LAWS[law.head].subexponential:
        proxy, scale = known(*law.args)

        def reasons(proof: Proof) -> list[Reason]:
            allowed = proof.have(Abs(l * w) * scale < 1)
            return [allowed, _rescaled(law, rates.gaussian, (l * w) ** 2 * proxy / 2)]

        scales = (Abs(w) * scale,)
        yield Cumulant(
            "subexponential", law, rates.SUBEXPONENTIAL, w**2 * proxy, scales, (), reasons
        )


def _at_most_one(factor: Term) -> Term:
    return all_of([L1(factor), E(factor) <= 1, factor >= 0])


@lemma(
    given=[L1(exp(U)), E(exp(U)) <= z * exp(m), z * exp(m) <= exp(s)], show=_at_most_one(exp(U - s))
)
def _discounted(proof: Proof) -> Reasons:
    split = exp_of_sum(z=U - s, x=-s, y=U).apply(proof)
    same = proof.have(equal(exp(U - s), exp(-s) * exp(U)), by=[split])
    scaled = proof.have(equal(E(exp(U - s)), exp(-s) * E(exp(U))), by=[pointwise, same])
    inverse = proof.have(equal(exp(-s) * exp(s), 1))
    return [proof.have(L1(exp(U - s))), proof.have(E(exp(U - s)) <= 1, by=[scaled, inverse])]


@cache
def fair_factor(bound: Cumulant) -> Lemma:
    exponent = bound.shape.psi(l, c) * u

    def script(proof: Proof) -> Reasons:
        """Discounted by the bound on its cumulant, the exponential of one term is a fair factor."""
        mgf = proof.have(MgfAtMost(bound.term, l, exponent), by=bound.why(proof))
        return _discounted(U=l * bound.term, s=exponent, m=exponent, z=1).apply(proof, [mgf])

    given = (*bound.given, *conjuncts(bound.shape.allowed))
    return Lemma(f"{bound.name}-step", given, _at_most_one(exp(l * bound.term - exponent)), script)


@cache
def fair_mixture(bound: Cumulant) -> Lemma:
    """For a subgaussian term, after a sum s with the variance v."""
    factor = exp(mixed_gain(s, v, bound.term, u))

    def script(proof: Proof) -> Reasons:
        """One more subgaussian term multiplies the Gaussian mixture by a fair factor."""
        after, exponent = s + bound.term, rates.gaussian(l, c) * u
        mgf = proof.have(MgfAtMost(bound.term, l, exponent), by=bound.why(proof))
        split = exp_of_sum(z=l * after, x=l * s, y=l * bound.term).apply(proof)
        same = proof.have(equal(exp(l * after), exp(l * s) * exp(l * bound.term)), by=[split])
        scaled = proof.have(
            equal(E(exp(l * after)), exp(l * s) * E(exp(l * bound.term))), by=[pointwise, same]
        )
        joined = exp_of_sum(z=l * s + l**2 * u / 2, x=l * s, y=exponent).apply(proof)
        shifted = proof.have(
            MgfAtMost(after, l, l * s + l**2 * u / 2), by=[mgf, same, scaled, joined]
        )
        proof.have(ForAll(l, shifted.conclusion), by=[shifted])
        return _mixed(Y=bound.term).apply(proof)

    return Lemma("mixture-step", (*bound.given, u >= 0, v > 0), _at_most_one(factor), script)


@lemma(
    given=[ForAll(l, MgfAtMost(s + Y, l, l * s + l**2 * u / 2)), u >= 0, v > 0],
    show=_at_most_one(exp(mixed_gain(s, v, Y, u))),
)
def _mixed(proof: Proof) -> Reasons:
    square, before = (s + Y) ** 2 / (2 * (u + v)), s**2 / (2 * v)
    discount, root = before + log(v + u) / 2 - log(v) / 2, sqrt((u + v) / v)
    mixed = proof.have(
        L1(exp(square)) & (E(exp(square)) <= root * exp(before)),
        by=[limits.mixing(s + Y, s, u, v), proof.have(proof.given[0])],
    )
    enough = proof.have(root * exp(before) <= exp(discount))
    fair = _discounted(U=square, z=root, m=before, s=discount).apply(proof, [mixed, enough])
    same = proof.have(equal(exp(mixed_gain(s, v, Y, u)), exp(square - discount)))
    return [
        fair,
        proof.have(L1(children(same.conclusion)[0]), by=[fair]),
        same_mean(U=exp(mixed_gain(s, v, Y, u)), V=exp(square - discount)).apply(proof),
    ]


class Increment(NamedTuple):
    """`weight*(cell - mean)`, where given `past` the cell has the law and the weight is known."""

    cell: Term
    law: Apply
    weight: Term
    past: Term

    @property
    def general_law(self) -> Apply:
        return general(self.law)[0]

    @property
    def term(self) -> Term:
        return self.weight * (self.cell - mean_of(self.law))

    def at(self, term: Term, **more: Term) -> Term:
        """A term of the lemmas above, for this increment."""
        return substitute(term, self._values(more))

    def _values(self, more: dict[str, Term]) -> dict[Symbol, Term]:
        named = {Symbol(name): value for name, value in more.items()}
        return {Y: self.cell, w: self.weight, **general(self.law)[1], **named}

    def frozen(self, proof: Proof, lemma: Lemma, *by: Reason, **more: Term) -> Theorem:
        """What the lemma says given the past, once its conditions are shown."""
        values = self._values(more)
        rule = conditioning.freezing(lemma.proved.theorem, Y, self.general_law, values, self.past)
        needs, result = children(rule.conclusion)
        theorem = kernel.detach(result, [proof.show(needs), granting(proof, rule, *by)])
        proof.methods[lemma] = None
        return theorem

    def fair(self, proof: Proof, lemma: Lemma, *by: Reason, **more: Term) -> Theorem:
        """That the factor whose mean the lemma bounds by 1 is fair."""
        factor = self.at(children(conjuncts(lemma.show)[0])[0], **more)
        facts = [self.frozen(proof, lemma, *by, **more), axioms.constant(Number(1))]
        sign = proof.show(factor >= 0, by)
        mean = Given(factor, self.past)
        exact = [equal(mean, 1)] if is_a(conjuncts(lemma.show)[1], "=") else []
        fair = all_of([Fair(factor, self.past), *exact])
        return proof.note(by_logic(fair, *facts, sign), lemma.name)
