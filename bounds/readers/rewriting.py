"""Puts the formulas of one claim on a common footing: one law, and one set of coordinates."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from bounds.readers import names
from bounds.readers.coordinates import Coordinates, needs_coordinates
from bounds.readers.divergences import law_of, letter_of
from bounds.readers.entries import (
    all_names,
    applied,
    arguments_of,
    is_an_average,
    logarithm,
    name_of,
    occurrences,
    symbol_of,
)
from bounds.readers.groups import compact
from bounds.readers.notation import Gloss, Glossary
from bounds.readers.owners import resolved
from bounds.readers.ranges import is_a_space
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Lambda,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    fresh,
    heads,
    replace,
    subterms,
    symbols,
)
from bounds.terms.errors import Undecided

_MOST_VARIABLES = 3  # Of a joint law.
_DEPTHS = {Sort.VECTOR: 1, Sort.MATRIX: 2}


class Rewriting:
    """The last formula is the goal. Each keeps its place, and `known` gathers what comes before."""

    def __init__(self, formulas: Sequence[Term], glossary: Glossary) -> None:
        self.entries: dict[str, Gloss] = defaultdict(lambda: Gloss(""), glossary)
        self.assumptions: list[str] = []
        self.opaque: set[str] = set()
        self.known: list[Term] = []
        self.formulas = [resolved(self.with_draws(formula)) for formula in formulas]
        self.refuse_strictness()
        self.under_one_law()
        self.with_a_joint_law()
        self.in_coordinates()
        self.with_sizes()

    def with_draws(self, term: Term) -> Term:
        r"""In `\mathbb{E}_{I \sim p}` each value takes the place of `I`, even in a definition."""
        if not isinstance(term, Apply) or "with" not in heads(term):
            return term
        term = term.rebuilt(map(self.with_draws, term.args))
        if term.head != "with":
            return term
        body, variable, value = term.args
        is_shown = any(part == variable for part in subterms(body))
        body = replace(body, {variable: value})
        changes: dict[Term, Term] = {}
        for part, _ in occurrences(body):
            name = name_of(part)
            is_estimate = not {"hat", "tilde"}.isdisjoint(names.base(name).split("_"))
            may_depend = is_estimate or (not is_shown and self.entries[name].is_random)
            if may_depend or names.stem(name_of(variable)) in self.entries[name].hidden:
                drawn = f"{name}:drawn"
                self.entries[drawn] = Gloss(self.entries[name].latex, is_opaque=True)
                changes[part] = applied(drawn, [*arguments_of(part), value], symbol_of(part).sort)
        return replace(body, changes)

    def refuse_strictness(self) -> None:
        """What holds at points near a supremum holds at it too, unless it is strict."""
        goal = self.formulas[-1]
        is_strict = isinstance(goal, Apply) and goal.head in ("<", ">", "!=")
        if is_strict and any(self.entries[name].is_approached for name in goal.names):
            raise Undecided("it is strict, and its supremum or infimum may not be attained")

    def under_one_law(self) -> None:
        r"""If each `\mathbb{E}` and `\mathbb{P}` has the same subscript, it can be left out."""
        parts = [*subterms(all_of(self.formulas))]
        densities = {_density_in(part) for part in parts if is_an_average(part)}
        if len(densities) != 1 or (density := densities.pop()) is None:
            return
        if any(isinstance(x, Binder) and x.index.name in density.names for x in parts):
            return

        def plain(term: Term) -> Term:
            match term:
                case Apply("E", (Apply("*", (weight, body)),)) if weight == density:
                    is_an_event = isinstance(body, Apply) and body.head == "indicator"
                    return (
                        call("P", plain(children(body)[0]))
                        if is_an_event
                        else call("E", plain(body))
                    )
                case _ if term in (density, call("E", density)):
                    return ONE
            return term.rebuilt(map(plain, term.args)) if isinstance(term, Apply) else term

        self.formulas = [*map(plain, self.formulas)]
        if r"\sim" in name_of(density):  # It averages over some of what is random.
            self.opaque.add("E")

    def with_a_joint_law(self) -> None:
        """Where a probability such as `P_X(x)` stands, laws and entropies come from one table."""
        found = {x: self.entries[x.name] for x in symbols(all_of(self.formulas))}
        laws = {x: entry for x, entry in found.items() if entry.variables and x.arity}
        entropies = {x: entry for x, entry in found.items() if entry.variables and not x.arity}
        listed = sorted({x for entry in (laws | entropies).values() for x in entry.variables})
        if not laws or len(listed) > _MOST_VARIABLES:
            return
        taken = all_names(self.formulas)
        indices, sizes = {}, {x: Symbol(rf"size:\mathcal {letter_of(x)}") for x in listed}
        for variable in listed:
            indices[variable] = fresh(letter_of(variable).lower(), taken)
            taken.add(indices[variable].name)
        joint = applied(law_of(listed), [*indices.values()])

        def over(head: str, body: Term, variables: Iterable[str]) -> Term:
            for variable in reversed([*variables]):
                body = call(head, body, indices[variable], 1, sizes[variable])
            return body

        def marginal(kept: Sequence[str]) -> Term:
            return over("sum", joint, (x for x in listed if x not in kept))

        changes: dict[Term, Term | Lambda] = {
            x: Lambda(tuple(indices[y] for y in entry.variables), marginal(entry.variables))
            for x, entry in laws.items()
        }
        for symbol, entry in entropies.items():
            if entry.unit is not None:
                p = marginal(entry.variables)
                changes[symbol] = -over("sum", p * logarithm(p, entry.unit), entry.variables)
        self.formulas = [replace(formula, changes) for formula in self.formulas]
        self.entries[name_of(joint)] = Gloss(
            f"P_{{{compact(' '.join(listed))}}}{names.layout(name_of(joint))}"
        )
        for variable, size in sizes.items():
            self.entries.setdefault(size.name, Gloss(rf"|\mathcal {letter_of(variable)}|"))
        self.known += [size >= 1 for size in dict.fromkeys(sizes.values())]
        self.known += [over("forall", joint > 0, listed), equal(marginal(()), 1)]
        self.assumptions.append("no outcome has probability 0")

    def in_coordinates(self) -> None:
        """Arrays are written out, if the goal has the coordinates of one."""
        whole = all_of(self.formulas)
        ordered = sorted(symbols(whole), key=lambda x: (x in symbols(self.formulas[-1]), x.name))
        arrays = {(names.base(x.name), x.arity): x for x in ordered if x.sort in _DEPTHS}
        if not arrays:
            return
        tables: dict[Symbol, tuple[Symbol, int]] = {}  # Of each array, and where its index stands.
        sizes: list[Term] = []
        is_needed = False
        for formula in reversed(self.formulas):
            for part, around in occurrences(formula):
                array, at = _array_of(part, arrays)
                if array is not None:
                    tables.setdefault(array, (symbol_of(part), at))
                if array is not None or needs_coordinates(part):
                    is_needed |= formula is self.formulas[-1]
                    ends = (x.limits for x in around if x.index in arguments_of(part)[at:])
                    sizes += [limits[1] for limits in ends if limits[:1] == (ONE,)][-1:]
        own = (
            self.entries[x.name].dimension
            for x in arrays.values()
            if x in symbols(self.formulas[-1])
        )
        declared = [dimension for dimension in own if dimension is not None]
        if not is_needed:
            return
        size = next(iter(sizes + declared), Symbol("dim:"))

        def entry(array: Term, indices: Sequence[Term]) -> Term:
            own, arguments = symbol_of(array), arguments_of(array)
            new = Symbol(
                f"{names.base(own.name)}:{names.layout(own.name)}[{'#' * len(indices)}]",
                arity=own.arity + len(indices),
            )
            known = self.entries[own.name]
            written = known.latex + f"({', '.join('#' * len(indices))})"
            self.entries[new.name] = Gloss(written, known.is_opaque, known.is_random)
            table, at = tables.get(own, (new, own.arity))
            if known.is_random:
                self.entries[table.name] = dataclasses.replace(
                    self.entries[table.name], is_random=True
                )
            return call("apply", table, *arguments[:at], *indices, *arguments[at:])

        coordinates = Coordinates(entry, size, frozenset(all_names(self.formulas)))
        with suppress(Undecided):
            self.formulas[-1] = coordinates.written_out(self.formulas[-1])
            for at, given in enumerate(self.formulas[:-1]):
                with suppress(Undecided):
                    self.formulas[at] = coordinates.written_out(given)
            self.entries.setdefault("dim:", Gloss(r"\dim"))
            self.known += [size >= 1, *self.free_coordinates(tables.values(), size)]

    def free_coordinates(self, tables: Iterable[tuple[Symbol, int]], size: Term) -> Iterator[Term]:
        """The `i` of a step about `x_i` is one of the coordinates."""
        places, goal = dict(tables), self.formulas[-1]
        for part, _ in occurrences(goal):
            is_new = name_of(part).endswith("#]")
            if is_new or symbol_of(part) in places:
                index = arguments_of(part)[places.get(symbol_of(part), -1)]
                if isinstance(index, Symbol) and index in symbols(goal):
                    yield from (call("integer", index), index >= 1, index <= size)

    def with_sizes(self) -> None:
        r"""`S` counts `\mathcal{S}`, unless the text says how they are tied."""
        whole = all_of(self.formulas)
        for size in sorted(symbols(self.formulas[-1]), key=str):
            letter = Symbol(size.name.removeprefix("size:\\mathcal "))
            is_tied = any({size, letter} <= symbols(given) for given in self.formulas[:-1])
            if (
                is_a_space(size)
                and letter.name in "AKS"
                and letter in symbols(whole)
                and not is_tied
            ):
                self.known.append(equal(letter, size))
                self.assumptions.append(rf"${letter}$ is the size of $\mathcal {letter}$")


def _density_in(average: Term) -> Term | None:
    match average:
        case Apply("E", (Apply("*", (weight, _)) | weight,)):
            return weight if name_of(weight).startswith("density:") else None
    return None


def _array_of(part: Term, arrays: Mapping[tuple[str, int], Symbol]) -> tuple[Symbol | None, int]:
    """The array of which a value is an entry, and the place of its first index."""
    table, arguments = symbol_of(part), arguments_of(part)
    for sort, depth in _DEPTHS.items() if table.sort == Sort.REAL else ():
        array = arrays.get((names.base(table.name), table.arity - depth))
        if array is not None and array.sort == sort:
            counted = [at for at, x in enumerate(arguments) if name_of(x) in ("i", "j")]
            is_last = "(" in names.layout(table.name) or depth > 1 or len(counted) != 1
            is_a_time = not array.arity and "t" in arguments[0].names
            return None if is_a_time else array, array.arity if is_last else counted[0]
    return None, 0
