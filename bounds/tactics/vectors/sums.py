"""By induction, linear maps pass through a sum, and a sum of semidefinite matrices is one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import mul

from bounds.logic.matching import parts
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Sum, each, integers, within
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import Entry, body_at, implies, sort_of, unused
from bounds.logic.trusted.vectors import dot, expand, semidefinite, symmetric, trace, transpose
from bounds.logic.trusted.words import (
    IDENTITY,
    Form,
    Letter,
    Product,
    normal_forms,
    transposed,
    word_order,
    word_term,
    written,
)
from bounds.tactics.vectors.equations import added, restated, word_of
from bounds.tactics.vectors.knowledge import (
    Knowledge,
    Metric,
    is_matrix,
    relates_vectors,
    values_in,
)
from bounds.tactics.vectors.lemmas import at, by_quadratic_form, closed, for_every, semidefinite_sum
from bounds.tactics.vectors.numbers import by_solver
from bounds.tactics.vectors.wording import LINEARITY
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    children,
    equal,
    is_a,
    symbols,
)

_Case = Callable[[Term, Sequence[Theorem]], Theorem]
Summation = Callable[[Term], Term]  # From a body, its sum.


def by_length(
    sums: Sequence[Binder],
    formula: Callable[[Term], Term],
    empty: _Case,
    longer: Callable[[Term, Sequence[Theorem], Theorem, Theorem], Theorem],
    k: Symbol,
    is_forward: Theorem | None = None,
) -> Theorem:
    """The formula at the upper limit that these sums share.

    `empty` is given that they are 0. `longer` is given that they have one more term, that its
    index is in the range, and the formula for one term fewer.
    """
    low, high = sums[0].limits

    def unfolded(end: Term, case: int, condition: Theorem) -> list[Theorem]:
        facts = [kernel.unfold(total.between(low, end)) for total in sums]
        ends = (children(children(x.conclusion)[case])[1] for x in facts)
        return [kernel.detach(end, [x, condition]) for end, x in zip(ends, facts, strict=True)]

    claim = implies(k <= high, formula(k))
    start = empty(low - 1, unfolded(low - 1, 0, kernel.smt(low - 1 < low, [], Theory.QUICK)))
    conditions = [k >= low - 1, claim, k + 1 <= high]
    assumed = [kernel.assume(condition) for condition in conditions]
    shorter, inside = formula(k), within(k + 1, low, high)
    needs = kernel.smt(all_of([k + 1 >= low, inside, shorter]), assumed, Theory.QUICK)
    known = (kernel.detach(x, [needs]) for x in (inside, shorter))
    step = longer(k, unfolded(k, 1, needs), *known)
    for condition in reversed(conditions):
        step = kernel.discharge(condition, step)
    principle = kernel.induct(k, low - 1, claim)
    cases = [kernel.discharge(low - 1 <= high, start), for_every(k, step)]
    general = kernel.detach(children(principle.conclusion)[1], [principle, *cases])
    backward = is_forward or kernel.discharge(
        high < low, empty(high, unfolded(high, 0, kernel.assume(high < low)))
    )
    facts = [general, kernel.specialize(general.conclusion, high), backward]
    return kernel.smt(formula(high), facts, Theory.QUICK)


def termwise(
    model: Binder,
    equation: Callable[[Summation, Term], Term],
    each_term: Theorem | None = None,
    is_forward: Theorem | None = None,
) -> Theorem:
    """An equation that is linear in some sums over the model's range, and in their length.

    `each_term` is what their terms need to be equal, at the model's index if it is in the range.
    """
    index, (low, high) = model.index, model.limits
    bodies: list[Term] = []

    def formula(end: Term) -> Term:
        def total(body: Term) -> Term:
            bodies.append(body)
            return Sum(body, index, low, end)

        return equation(total, end - low + 1)

    def longer(k: Term, unfolded: Sequence[Theorem], inside: Theorem, shorter: Theorem) -> Theorem:
        if each_term is not None:
            last = kernel.instantiate(each_term, {index: k + 1})
            shorter = added(shorter, kernel.detach(children(last.conclusion)[1], [last, inside]))
        return restated(shorter, formula(k + 1), unfolded)

    premises = (*each_term.hypotheses, each_term.conclusion) if each_term else ()
    k = unused(Symbol("k", Sort.INT), symbols(all_of([formula(high), *premises])) | {index})
    sums = [Sum(body, index, low, high) for body in dict.fromkeys(bodies)]
    return by_length(
        sums,
        formula,
        lambda end, zeros: expand(children(formula(end))[0], children(formula(end))[1], zeros),
        longer,
        k,
        is_forward,
    )


@cache
def sum_is_semidefinite() -> Theorem:
    table, (j, k, low, high) = Symbol("F", Sort.MATRIX, arity=1), integers("j k low high")
    given = each(j, low, high, semidefinite(table(j)))

    def formula(end: Term) -> Term:
        return semidefinite(Sum(table(j), j, low, end))

    def empty(end: Term, zeros: Sequence[Theorem]) -> Theorem:
        zero = by_quadratic_form(0 * IDENTITY, kernel.smt(ZERO >= 0, [], Theory.QUICK))
        return restated(zero, formula(end), zeros)

    def longer(k: Term, unfolded: Sequence[Theorem], inside: Theorem, shorter: Theorem) -> Theorem:
        facts = [kernel.assume(given), kernel.specialize(given, k + 1), inside]
        last = kernel.detach(semidefinite(table(k + 1)), facts)
        both = at(semidefinite_sum(), shorter, last, A=Sum(table(j), j, low, k), B=table(k + 1))
        return restated(both, formula(k + 1), unfolded)

    return closed([given], by_length([Sum(table(j), j, low, high)], formula, empty, longer, k))


def pulled_out(
    form: Form, sort: Sort, index: Symbol, total: Summation, length: Term | None
) -> Term:
    """The sum of the form's terms, with all that is free of the index outside the sums."""
    terms = [c * _pulled_out(product, sort, index, total, length) for product, c in form.items()]
    return sum(terms[1:], terms[0])


def _pulled_out(
    product: Product, sort: Sort, index: Symbol, total: Summation, length: Term | None
) -> Term:
    def varies(letter: Letter) -> bool:
        return index in symbols(letter.term)

    fixed = [x for x in product.numbers if index not in symbols(x)]
    numbers = [x for x in product.numbers if index in symbols(x)]
    word, is_trace = product.word, False
    is_number = sort not in (Sort.VECTOR, Sort.MATRIX)
    # An inner product with a fixed end is laid out in the word, where that end can come outside.
    for atom in [x for x in numbers if is_a(x, "dot")]:
        inner = word_of(atom)
        inner = transposed(inner) if varies(inner[-1]) else inner
        if varies(inner[-1]):
            continue
        if is_number and not word:
            word = transposed(inner)
        elif word and word[-1].is_column and varies(word[-1]) and varies(inner[0]):
            word += inner
        else:
            continue
        numbers.remove(atom)
    closable = [x for x in numbers if is_a(x, "dot", "trace")]
    if is_number and not word and len(closable) == 1:
        numbers.remove(closable[0])
        inner, is_trace = word_of(closable[0]), True
        turns = (inner[k:] + inner[:k] for k in range(len(inner)))
        whole = (turn for turn in turns if not turn[0].is_row)
        word = max(whole, key=lambda turn: [*map(varies, turn)].index(True))

    places = [place for place, letter in enumerate(word) if varies(letter)]
    if places:
        before, core, after = (
            word[: places[0]],
            word[places[0] : places[-1] + 1],
            word[places[-1] + 1 :],
        )
        is_matrix = sum(x.is_row for x in core) == sum(x.is_column for x in core)
        other = transposed(core)
        is_turned = word_order(other) < word_order(core) if is_matrix else core[0].is_row
        body = reduce(mul, [*numbers, word_term(other if is_turned else core)])
        word = (*before, Letter(total(body), is_turned), *after)
    elif numbers or length is None:
        fixed.append(total(reduce(mul, numbers or [ONE])))
    else:
        fixed.append(length)
    if is_trace:
        fixed.append(trace(word_term(word)))
    elif not is_number:
        fixed.append(word_term(word))
    elif word:
        fixed.append(dot(word[0].term, word_term(word[1:])))
    return reduce(mul, fixed)


def learn_sum(known: Knowledge, total: Binder) -> None:
    """Whether it is semidefinite, and how it splits into sums from which nothing comes out."""
    for fixed in parts(total)[1:]:
        known.prepare(fixed)
    model, inner = _at_each_index(known, total)
    _learn_order(known, model, inner)
    index, body, (low, high) = model.index, model.body, model.limits
    for number in inner.numbers:
        match number.formula:
            case Apply("=", (Apply("at") as entry, _)) if sort_of(entry) == Sort.REAL:
                if entry in parts(body):
                    inner.rules.define(number.theorem)
    form, sort = inner.form(body), sort_of(body)
    is_forward = by_solver(high >= low - 1, known.plain, Theory.QUICK)

    def pieces(of: Summation, length: Term) -> Term:
        counted = length if is_forward else None
        return pulled_out(form, sort, index, of, counted) if form else 0 * of(body)

    value = pieces(model.over, high - low + 1)
    if not normal_forms().form(value - total):
        return
    same = inner.rules.expand(body, written(form, sort))
    each_term = kernel.discharge(within(index, low, high), same)
    equation = termwise(model, lambda of, n: equal(of(body), pieces(of, n)), each_term, is_forward)
    if relates_vectors(equation.conclusion):
        known.rules.add(equation, eliminate=True)
    elif is_a(known.normal(total), "sum"):
        known.rules.define_number(equation)
    else:
        known.learn([equation])
    known.note(equal(total, value), LINEARITY)
    for piece in values_in(value):
        if isinstance(piece, Binder) and piece not in known.terms:
            known.terms[piece] = None
            if is_matrix(piece):
                _learn_order(known, *_at_each_index(known, piece))


def _at_each_index(known: Knowledge, total: Binder) -> tuple[Binder, Knowledge]:
    index = known.fresh(total.index, total)
    body, (low, high) = body_at(total, index), total.limits
    inner = known.assuming(within(index, low, high))
    inner.instantiate(body, lambda _: True)
    inner.prepare(body)
    return Sum(body, index, low, high), inner


def _learn_order(known: Knowledge, total: Binder, inner: Knowledge) -> None:
    index, body, (low, high) = total.index, total.body, total.limits
    if not is_matrix(total):
        return
    if order := inner.semidefinite(body):
        everywhere = for_every(index, kernel.discharge(within(index, low, high), order))
        theorem = at(sum_is_semidefinite(), everywhere, F=Entry((index,), body), low=low, high=high)
        known.add_metric(Metric(total, theorem))
    elif not normal_forms().form(transpose(body) - body):
        known.rules.add(termwise(total, lambda of, _: symmetric(of(body))))
