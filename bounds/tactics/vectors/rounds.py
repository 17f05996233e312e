"""What a proof over many rounds is likely to need: norms of sums, and recurrences unrolled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Sum, integers
from bounds.logic.trusted.syntax import Entry, sort_of, substitute
from bounds.logic.trusted.vectors import dot, norm, semidefinite
from bounds.logic.trusted.words import NORMS, normal_forms, word_term
from bounds.numerics.simplify import folded
from bounds.tactics.vectors import lemmas
from bounds.tactics.vectors.equations import coefficients
from bounds.tactics.vectors.knowledge import is_vector
from bounds.tactics.vectors.numbers import oriented
from bounds.tactics.vectors.search import VectorSearch
from bounds.tactics.vectors.sums import Summation, by_length
from bounds.tactics.vectors.wording import tidied
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    call,
    children,
    equal,
    is_a,
    replace,
    subterms,
    symbols,
)


def norm_of_sum(size: Apply, total: Binder) -> Theorem:
    """The triangle inequality in the norm of `size`. A weight must be semidefinite."""
    low, high = total.limits
    weight = {"A": size.args[1]} if size.args[1:] else {}
    terms = Entry((total.index,), total.body)
    return lemmas.at(_norm_of_sum(size.head, sort_of(total)), F=terms, low=low, high=high, **weight)


@cache
def _norm_of_sum(head: str, sort: Sort) -> Theorem:
    table, (j, k, low, high) = Symbol("F", sort, arity=1), integers("j k low high")
    weight = [lemmas.A] if head == "norm_by" else []
    conditions = [semidefinite(x) for x in weight]
    sums = [Sum(x, j, low, high) for x in (table(j), call(head, table(j), *weight))]

    def formula(end: Term) -> Term:
        vectors, lengths = (x.between(low, end) for x in sums)
        return call(head, vectors, *weight) <= lengths

    def shown(end: Term, facts: Sequence[Theorem]) -> Theorem:
        search = VectorSearch(effort=1)
        search.learn([*facts, *map(kernel.assume, conditions)])
        theorem = search.prove(formula(end))
        assert theorem
        return theorem

    theorem = by_length(sums, formula, shown, lambda k, more, _, x: shown(k + 1, [*more, x]), k)
    return lemmas.closed(conditions, theorem) if conditions else theorem


def as_multiple(term: Term) -> tuple[Term, Term] | None:
    """A number and a word whose product it is."""
    match list(coefficients(normal_forms().form(term)).items()):
        case [(word, factor)]:
            return factor, word_term(word)
    return None


def step_of(relation: Term, index: Symbol) -> tuple[Term, Term] | None:
    """An entry and its increment, if the relation says what is added to it for the next index."""
    if not is_a(relation, "=") or sort_of(children(relation)[0]) not in (Sort.VECTOR, Sort.MATRIX):
        return None
    normal = normal_forms()
    gap = children(relation)[0] - children(relation)[1]
    scales = {word_term(word): c for word, c in coefficients(normal.form(gap)).items()}
    for entry in (x for x in scales if is_a(x, "at") and index in symbols(x)):
        later = normal.term(substitute(entry, {index: index + 1}))
        for sign in (1, -1):
            step = normal.term(later - entry - sign * gap)
            if children(entry)[0] not in symbols(step):
                return entry, step
    return None


def unrolled(model: Binder, entry: Term, total: Summation, length: Term) -> Term:
    """The entry grows by the model's terms."""
    low = model.limits[0]
    first, last = (substitute(entry, {model.index: x}) for x in (low, low + length))
    return equal(last - first, total(model.body))


def squares(relation: Term, index: Symbol, in_sight: Sequence[Term]) -> Iterator[Term]:
    """What it says of squared lengths: as a rule, how much one of them grows in a round.

    `in_sight` are the norms and inner products that the claim speaks of, at this index.
    """
    normal = normal_forms()
    if found := step_of(relation, index):
        entry, step = found
        measured = (y for x in in_sight if is_a(x, "dot", "norm") for y in children(x))
        for before in _distances(filter(is_vector, measured), entry, index):
            yield from _growth("=", before, step, index, in_sight)
    elif (sides := oriented(relation)) and is_a(sides.small, *NORMS):
        match sides:
            case _, Apply("norm", (moved,)), Apply("norm", (after,)) if is_vector(
                moved
            ) and is_vector(after):
                before = normal.term(substitute(after, {index: index - 1}))
                if normal.form(before).items() < normal.form(moved).items():
                    yield from _growth("<=", before, moved - before, index, in_sight)
                    return
        yield sides.small**2 <= sides.large**2


def _distances(vectors: Iterable[Term], entry: Term, index: Symbol) -> list[Term]:
    """The entry, less each fixed vector from which some entry of its table is measured."""
    found, table = [], children(entry)[0]
    for vector in vectors if is_vector(entry) else ():
        read = [x for x in subterms(vector) if is_a(x, "at") and children(x)[0] == table]
        moved = replace(vector, dict.fromkeys(read[:1], entry))
        for signed in (moved, -moved):
            if index not in symbols(normal_forms().term(signed - entry)):
                found.append(normal_forms().term(signed))
    return list(dict.fromkeys(found))


def _growth(
    relation: str, before: Term, step: Term, index: Symbol, in_sight: Sequence[Term]
) -> Iterator[Term]:
    """`norm(before + step)^2` expanded, and for a step downhill solved for the inner product."""
    normal = normal_forms()

    def spelled(term: Term) -> Term:
        signed = (y for x in in_sight for y in (x, -x))
        return next((x for x in signed if not normal.form(x - term)), term)

    rate, direction = as_multiple(-step) or (ONE, -step)
    old = spelled(norm(before)) ** 2
    new = substitute(old, {index: index + 1})
    cross, length = spelled(dot(direction, before)), spelled(norm(direction)) ** 2
    is_downhill = all(c > 0 for c in normal.form(rate).values())
    if is_downhill:
        yield tidied(folded(call(relation, cross, (old - new) / (2 * rate) + rate * length / 2)))
    if not is_downhill or index in symbols(rate):
        yield tidied(folded(call(relation, new, old - 2 * rate * cross + rate**2 * length)))
