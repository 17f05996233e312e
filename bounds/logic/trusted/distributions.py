"""The rules that give a variable the facts of its law, from the law's record in `vocabulary`.

Each concludes an implication from "Y has this law", so naming a wrong law gains nothing.
For a term of a source that condition is the declaration `X ~ law`, which only a claim supplies.
For any other variable it is that Y has the law's moment generating function.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import product
from math import comb

from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.notation import (
    Abs,
    HasMean,
    MgfAtMost,
    P,
    SubG,
    VarianceAtMost,
    ceil,
    exp,
)
from bounds.logic.trusted.syntax import (
    Declared,
    E,
    Entry,
    ForAll,
    implies,
    is_fixed,
    provided,
    require_fixed,
    unused,
)
from bounds.terms import (
    FALSE,
    TRUE,
    Apply,
    Kind,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    equal,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, added, multiplied, validity


class LawFact(StrEnum):
    SUPPORT = "support"
    MEAN = "mean"
    VARIANCE = "variance"
    MGF = "moment generating function"
    CDF = "distribution function"
    DEFINITION = "definition"


def law_facts(law: Apply, Y: Term) -> Iterator[tuple[LawFact, Term]]:
    """What it means for `Y` to have this law, or one of this class."""
    record, parameters = LAWS[law.head], law.args
    taken = symbols(Y) | symbols(law)
    l, x = (unused(Symbol(name), taken) for name in ("lambda", "x"))
    if record.low:
        yield LawFact.SUPPORT, Y >= record.low(*parameters)
    if record.high:
        yield LawFact.SUPPORT, Y <= record.high(*parameters)
    if record.integer_valued:
        yield LawFact.SUPPORT, call("integer", Y)
    if record.mean:
        yield LawFact.MEAN, provided(has_moment(law, 1), HasMean(Y, mean_of(law)))
    if record.mean and record.variance:
        spread = HasMean((Y - mean_of(law)) ** 2, record.variance(*parameters))
        yield LawFact.VARIANCE, provided(has_moment(law, 2), spread)
    if record.variance_bound:
        yield LawFact.VARIANCE, VarianceAtMost(Y - mean_of(law), record.variance_bound(*parameters))
    if record.subexponential:
        proxy, scale = record.subexponential(*parameters)
        bound = MgfAtMost(Y - mean_of(law), l, l**2 * proxy / 2)
        yield LawFact.DEFINITION, ForAll(l, implies(Abs(l) * scale < 1, bound))
    if record.mgf and record.mgf_domain:
        value = HasMean(exp(l * Y), record.mgf(l, *parameters))
        yield LawFact.MGF, ForAll(l, provided(record.mgf_domain(l, *parameters), value))
    if record.cdf:
        yield LawFact.CDF, ForAll(x, equal(P(Y <= x), record.cdf(x, *parameters)))
    if record.is_class and record.variance_proxy:
        yield LawFact.DEFINITION, SubG(Y - mean_of(law), record.variance_proxy(*parameters))


def has_moment(law: Apply, order: int) -> Term:
    """When a moment exists, if the record gives a formula for it."""
    limit = LAWS[law.head].moments_below
    return TRUE if limit is None else as_term(limit(*law.args)) > order


def mean_of(law: Apply) -> Term:
    if (mean := LAWS[law.head].mean) is None:
        raise Refused(f"the mean of {law} is not known exactly")
    return as_term(mean(*law.args))


def outcomes(law: Apply) -> list[tuple[Term, Term]]:
    """Each value with its probability."""
    if (listed := LAWS[law.head].outcomes) is None:
        raise Refused(f"the values of {law} cannot be listed")
    return [(as_term(value), as_term(probability)) for value, probability in listed(*law.args)]


def _raw_moment(law: Apply, order: int) -> Term:
    if formula := LAWS[law.head].raw_moment:
        return formula(order, *law.args)
    return added([probability * value**order for value, probability in outcomes(law)])


def source_of(cell: Term) -> Symbol:
    """The sequence that this is a term of. At a random index, it might have any law."""
    match cell:
        case Apply("at", (Symbol(kind=Kind.SOURCE) as source, index)) if is_fixed(index):
            return source
    raise Refused(f"{cell} is not a term of a source, at a fixed index")


def has_law(Y: Term, law: Apply) -> Term:
    """The condition under which the rules apply to `Y`."""
    require_fixed(law)
    if is_a(Y, "at"):
        return Declared(source_of(Y), law)
    mgf = dict(law_facts(law, Y)).get(LawFact.MGF)
    if mgf is None or LAWS[law.head].is_class:
        raise Refused(f"{law} cannot be known by a moment generating function")
    return validity(law, unknown=FALSE) & mgf


def _given(condition: Term, fact: Term) -> Theorem:
    return _theorem(implies(condition, fact), axiom="law")


def defining(cell: Term, law: Apply, wanted: LawFact) -> list[Theorem]:
    """Only of a declared variable: any other might leave its support on a null event."""
    declared = Declared(source_of(cell), law)
    return [_given(declared, fact) for name, fact in law_facts(law, cell) if name == wanted]


def distribution_function(Y: Term, law: Apply, x: Term, strict: bool) -> Theorem:
    """`P(Y <= x)`, or `P(Y < x)`. They differ only for a law on the integers."""
    require_fixed(x)
    record = LAWS[law.head]
    if record.cdf is None:
        raise Refused(f"the distribution function of {law} is not known")
    event = Y < x if strict else Y <= x
    last = ceil(x) - 1 if strict and record.integer_valued else x
    return _given(has_law(Y, law), equal(P(event), record.cdf(last, *law.args)))


def summed_masses(Y: Term, law: Apply, x: Term, strict: bool, last: int) -> Theorem:
    """The same for a law on the natural numbers, if `last` is the largest in the event."""
    require_fixed(x)
    if (mass := LAWS[law.head].mass) is None:
        raise Refused(f"the masses of {law} are not known")
    event = Y < x if strict else Y <= x
    is_last = (x > last) & (x <= last + 1) if strict else (x >= last) & (x < last + 1)
    total = added([mass(i, *law.args) for i in range(last + 1)])
    return _given(has_law(Y, law), implies(is_last, equal(P(event), total)))


def central_moment(Y: Term, law: Apply, order: int) -> Theorem:
    if order < 1:
        raise Refused("the order of a moment must be positive")
    mean = mean_of(law)
    terms = [
        comb(order, i) * _raw_moment(law, i) * (-mean) ** (order - i) for i in range(order + 1)
    ]
    fact = HasMean((Y - mean) ** order, added(terms))
    return _given(has_law(Y, law), provided(has_moment(law, order), fact))


def absolute_moment(Y: Term, law: Apply, x: Term) -> Theorem:
    require_fixed(x)
    if (formula := LAWS[law.head].absolute_moment) is None:
        raise Refused(f"the absolute moment of {law} is not known")
    fact = HasMean(Abs(Y - x), formula(x, *law.args))
    return _given(has_law(Y, law), provided(has_moment(law, 1), fact))


def enumeration(function: Entry, cells: Sequence[Term], laws: Sequence[Apply]) -> Theorem:
    """The mean of a function of different sources, each with finitely many values."""
    require_fixed(function.body, *function.parameters)
    sources = [source_of(cell) for cell in cells]
    if len(set(sources)) < len(sources):
        raise Refused("two terms of one source need not be independent: they may be the same")
    terms = []
    for case in product(*map(outcomes, laws)):
        values, probabilities = zip(*case, strict=True)
        terms.append(multiplied(probabilities) * function(*values))
    declared = all_of(Declared(*pair) for pair in zip(sources, laws, strict=True))
    return _given(declared, HasMean(function(*cells), added(terms)))


def same_spread(cell: Term, law: Apply, centre: Term) -> Theorem:
    """The terms of a declared sequence have one law, even if only its class is known."""
    require_fixed(centre)
    source = source_of(cell)
    fact = equal(E((cell - centre) ** 2), E((source(1) - centre) ** 2))
    return _given(Declared(source, law), fact)
