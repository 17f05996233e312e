"""Lists a tree's values outcome by outcome, for a reader to check."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from bounds.algebra.trusted.finite import FiniteModel, Table
from bounds.language.sorts import is_number
from bounds.models.reports import flat
from bounds.numerics.rigorous import approximate, sides
from bounds.results import Counterexample
from bounds.sampling.trees.search import TreeModel
from bounds.terms import RELATIONS, ZERO, Apply, Number, Symbol, Term, call, conjuncts
from bounds.terms.errors import Undecided, Undefined

PROBABILITIES = "probabilities"


def values(found: TreeModel) -> dict[str, Term]:
    tree, shape = found.reduced.tree, found.reduced.shape
    fixed = {x: v for x, v in found.model.values.items() if x in tree.claim.parameters}
    listing: dict[str, Term] = {name: Number(size) for name, size in shape.sizes.items()}
    listing |= flat(FiniteModel(fixed, found.model.dimension), defaults=True)
    if len(tree.outcomes) > 1:
        listing[PROBABILITIES] = call("list", *(found.value(p) for p in tree.outcomes.values()))
    for name, column in _random_values(found):
        listing[name] = column[0] if len(tree.outcomes) == 1 else call("list", *column)
    if shape.depth and len(shape.first) * len(shape.spare) > 1:  # The terms do not show the past.
        for time in range(1, shape.depth + 1):
            nodes = [*dict.fromkeys(path[:time] for path in tree.outcomes)]
            numbers = (nodes.index(path[:time]) + 1 for path in tree.outcomes)
            listing |= {f"past({time})": call("list", *numbers)} if len(nodes) > 1 else {}
    return listing


def _random_values(found: TreeModel) -> Iterator[tuple[str, list[Term]]]:
    tree = found.reduced.tree
    terms: list[Term] = [Symbol(name, arity=1)(len(path) - 1) for name, path in tree.terms]
    defaults: dict[Symbol, list[Term]] = {}
    for name, (symbol, path) in list(tree.copies.items()):
        copy = found.model.values.get(name)
        if isinstance(copy, Table):
            head = "apply" if symbol.name in tree.claim.declared("Functions") else "at"
            terms += [call(head, symbol, *key) for key in copy.entries]
            if copy.default and len(path) <= tree.depth and symbol.arity == 1:
                terms.append(symbol(len(path)))
        elif copy is not None:
            terms.append(symbol)
        if symbol.arity and len(path) > tree.depth:
            defaults[symbol] = []
    for term in sorted(dict.fromkeys(terms), key=lambda x: (len(str(x)), str(x))):
        yield str(term), [found.value(tree.at(term, path)) for path in tree.outcomes]
    for symbol in defaults:
        indices = [Symbol(name) for name in "tijk"[: symbol.arity]]
        copies = (found.model.values.get(tree.copy(symbol, path).name) for path in tree.outcomes)
        column = [x.default(*indices) if x and x.default else ZERO for x in copies]
        if set(column) != {ZERO}:
            yield str(symbol(*indices)), column


def counterexample(found: TreeModel) -> Counterexample:
    problem = found.reduced
    link, left, right, number = problem.weakened, "", "", None
    for part in conjuncts(problem.weakened):
        with suppress(Undecided, Undefined):
            if found.value(problem.of(part)) == ZERO:
                link = part
                if isinstance(part, Apply) and part.head in RELATIONS and is_number(part.args[0]):
                    closed = part.rebuilt(found.value(problem.of(side)) for side in part.args)
                    (left, right), number = sides(closed), approximate(closed.args[0])
                break
    return Counterexample(values(found), link, left, right, method(found), number)


def method(found: TreeModel) -> str:
    tree = found.reduced.tree
    text = "exact or ball arithmetic"
    if len(tree.outcomes) > 1:
        text += f" on {len(tree.outcomes)} outcomes. Each list has a value for each outcome"
    if tree.terms and tree.claim.sequences:
        text += ". A later term that is read equals its mean"
    return text
