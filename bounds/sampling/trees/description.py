"""Lists a tree's values outcome by outcome, for a reader to check."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from bounds.algebra.trusted.finite import FiniteModel, Table
from bounds.language.sorts import is_number
from bounds.models.reports import flat
from bounds.numerics.rigorous import approximate, sides
from bounds.results import PROBABILITY, Counterexample
from bounds.sampling.trees.trusted.confirmation import TreeModel
from bounds.terms import (
    INFINITY,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    call,
    children,
    conjuncts,
    heads,
    subterms,
)
from bounds.terms.errors import Undecided, Undefined

CUT_SHORT = ". The sides count only the first times, and later ones can but widen the gap"
Column = tuple[str, list[Term]]  # A random term, and its value at each outcome.


def values(found: TreeModel) -> dict[str, Term]:
    tree = found.reduced.tree
    fixed = {x: v for x, v in found.model.values.items() if x in tree.claim.parameters}
    listing: dict[str, Term] = {name: Number(size) for name, size in tree.sizes.items()}
    listing |= flat(FiniteModel(fixed, found.model.dimension), defaults=True)
    columns = [*_entries(found), *_defaults(found), *_hidden_pasts(found)]
    if len(tree.outcomes) == 1:
        return listing | {name: x for name, [x] in columns}
    columns.insert(0, (PROBABILITY, [found.value(p) for p in tree.outcomes.values()]))
    return listing | {name: call("list", *column) for name, column in columns}


def _entries(found: TreeModel) -> Iterator[Column]:
    tree = found.reduced.tree
    terms: list[Term] = [Symbol(name, arity=1)(len(path) - 1) for name, path in tree.terms]
    for name, (symbol, path) in list(tree.copies.items()):
        copy = found.model.values.get(name)
        if isinstance(copy, Table):
            head = "apply" if symbol.name in tree.claim.declared("Functions") else "at"
            terms += [call(head, symbol, *key) for key in copy.entries]
        elif copy is not None:
            terms.append(symbol)
        if len(path) <= tree.depth and symbol.arity == 1:
            terms.append(symbol(len(path)))

    def place(term: Term) -> tuple[bool, list[Fraction], bool, str]:
        """In the order of time, with what is predictable first."""
        times = [x.value for x in children(term) if isinstance(x, Number)]
        return not times, times, not term.names & tree.claim.declared("Predictable"), str(term)

    for term in sorted(dict.fromkeys(terms), key=place):
        yield str(term), [found.value(tree.at(term, path)) for path in tree.outcomes]


def _defaults(found: TreeModel) -> Iterator[Column]:
    """What a random table is past its listed entries, unless that is 0."""
    tree = found.reduced.tree
    for symbol in dict.fromkeys(x for x, _ in tree.copies.values() if x.arity):
        indices = [Symbol(name) for name in "tijk"[: symbol.arity]]
        copies = (found.model.values.get(tree.copy(symbol, path).name) for path in tree.outcomes)
        column = [x.default(*indices) if x and x.default else ZERO for x in copies]
        if any(x == symbol for x, _ in tree.levels):
            column = [found.value(tree.levels[symbol, path]) for path in tree.outcomes]
        if set(column) != {ZERO}:
            yield str(symbol(*indices)), column


def _hidden_pasts(found: TreeModel) -> Iterator[Column]:
    """Numbers the outcomes by their past, wherever the earlier terms do not tell it."""
    tree = found.reduced.tree
    is_read = tree.claim.declared("Predictable") or "past" in heads(tree.claim.formula)
    if not (tree.depth or is_read):
        return
    told: list[Hashable] = [()] * len(tree.outcomes)
    for time in range(1, tree.depth + 2 if is_read else tree.depth + 1):
        nodes = [path[:time] for path in tree.outcomes]
        last = [
            tuple(found.value(x) for (_, end), x in tree.terms.items() if end == node)
            for node in nodes
        ]
        if (past := _numbered(nodes)) != _numbered(zip(told, last, strict=True)):
            yield f"past({time})", past
        told = list(nodes)


def _numbered(kinds: Iterable[Hashable]) -> list[Term]:
    numbers: dict[Hashable, int] = {}
    return [Number(numbers.setdefault(kind, len(numbers) + 1)) for kind in kinds]


def counterexample(found: TreeModel) -> Counterexample:
    tree = found.reduced.tree

    def value(term: Term) -> Term:
        return found.value(tree.at(tree.prepared(term)))

    link, left, right, number = found.reduced.weakened, "", "", None
    for part in conjuncts(link):
        with suppress(Undecided, Undefined):
            if value(part) == ZERO:
                link = part
                if isinstance(part, Apply) and part.head in RELATIONS and is_number(part.args[0]):
                    closed = part.rebuilt(map(value, part.args))
                    (left, right), number = sides(closed), approximate(closed.args[0])
                break
    how = method(found) + CUT_SHORT * (endless(found.reduced.weakened) < endless(tree.claim.goal))
    return Counterexample(values(found), link, left, right, how, number)


def endless(formula: Term) -> int:
    """How many of its folds have no end."""
    return sum(isinstance(x, Binder) and INFINITY in x.limits for x in subterms(formula))


def method(found: TreeModel) -> str:
    tree = found.reduced.tree
    text = "exact or ball arithmetic"
    if len(tree.outcomes) > 1:
        text += f" on these {len(tree.outcomes)} outcomes"
    return text + ". A term that is not listed equals its mean" * tree.reads_later_terms
