"""Decides whether a claim's arrays are written out in coordinates, and under which names."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bounds.readers import names
from bounds.readers.coordinates import Coordinates, needs_coordinates
from bounds.readers.entries import all_names, arguments_of, closed, name_of, occurrences, symbol_of
from bounds.readers.notation import Gloss
from bounds.terms import ONE, ZERO, Sort, Symbol, Term, all_of, call, equal, heads, symbols
from bounds.terms.errors import Undecided

_DEPTHS = {Sort.VECTOR: 1, Sort.MATRIX: 2}
_SIZE = Symbol("dim:")


class Unrolling:
    """The last formula is the goal. The names that it adds go into `entries`."""

    def __init__(self, formulas: Sequence[Term], entries: dict[str, Gloss]) -> None:
        self.formulas, self.entries, self.goal = formulas, entries, formulas[-1]
        ordered = sorted(symbols(all_of(formulas)), key=lambda x: (x in symbols(self.goal), x.name))
        self.arrays = {(names.base(x.name), x.arity): x for x in ordered if x.sort in _DEPTHS}
        self.tables: dict[Symbol, tuple[Symbol, int]] = {}  # With the place of the first index.
        self.sizes: list[Term] = []
        own = [x for x in self.arrays.values() if x in symbols(self.goal)]
        has_laws = any(entries[x.name].is_a_law for x in own)
        self.is_needed = has_laws and not heads(self.goal).isdisjoint(("norm_1", "norm_inf"))
        for formula in reversed(formulas) if self.arrays else ():
            for part, around in occurrences(formula):
                if (at := self.first_index(part)) is not None:
                    self.is_needed |= formula is self.goal
                    ends = (x.limits for x in around if x.index in arguments_of(part)[at:])
                    self.sizes += [limits[1] for limits in ends if limits[:1] == (ONE,)][-1:]
        self.sizes += (size for x in own if (size := entries[x.name].dimension) is not None)

    def first_index(self, part: Term) -> int | None:
        """Where the coordinates stand in a value, if it has to do with them."""
        table, arguments = symbol_of(part), arguments_of(part)
        for sort, depth in _DEPTHS.items() if table.sort == Sort.REAL else ():
            array = self.arrays.get((names.base(table.name), table.arity - depth))
            if (
                array is None
                or array.sort != sort
                or (not array.arity and "t" in arguments[0].names)
            ):
                continue
            counted = [at for at, x in enumerate(arguments) if name_of(x) in ("i", "j")]
            is_last = "(" in names.layout(table.name) or depth > 1 or len(counted) != 1
            at = (
                _blank(array)
                if names.BLANK in array.name
                else array.arity
                if is_last
                else counted[0]
            )
            self.tables.setdefault(array, (table, at))
            return at
        return 0 if needs_coordinates(part) else None

    def entry(self, array: Term, indices: Sequence[Term]) -> Term:
        own, arguments, gloss = symbol_of(array), arguments_of(array), self.entries[name_of(array)]
        if own not in self.tables:
            base, layout, marks = names.base(own.name), names.layout(own.name), "#" * len(indices)
            has_a_blank = names.BLANK in layout and len(indices) == 1
            layout = layout.replace(names.BLANK, "#") if has_a_blank else f"{layout}[{marks}]"
            new = Symbol(f"{base}:{layout}", arity=own.arity + len(indices))
            self.entries[new.name] = Gloss(f"{gloss.latex}({', '.join(marks)})", gloss.is_opaque)
            self.tables[own] = new, _blank(own) if has_a_blank else own.arity
        table, at = self.tables[own]
        if gloss.is_random:
            self.entries[table.name] = dataclasses.replace(self.entries[table.name], is_random=True)
        return call("apply", table, *arguments[:at], *indices, *arguments[at:])

    def written_out(self) -> tuple[list[Term], list[Term]]:
        """What is known of the coordinates, and the formulas. One with an inverse stays whole."""
        size = next(iter(self.sizes), _SIZE)
        coordinates = Coordinates(self.entry, size, frozenset(all_names(self.formulas)))

        def written(formula: Term) -> Term:
            with suppress(Undecided):
                return coordinates.written_out(formula)
            return formula

        if not self.is_needed or (goal := written(self.goal)) == self.goal:
            return [], [*self.formulas]
        self.entries.setdefault(_SIZE.name, Gloss(r"\dim"))
        known = [size >= 1, *self.free_coordinates(goal, size), *self.laws(coordinates)]
        return known, [*map(written, self.formulas[:-1]), goal]

    def free_coordinates(self, goal: Term, size: Term) -> Iterator[Term]:
        """The `i` of a step about `x_i` is one of the coordinates."""
        places = {table: (at, _DEPTHS[x.sort]) for x, (table, at) in self.tables.items()}
        for part, _ in occurrences(goal):
            at, depth = places.get(symbol_of(part), (0, 0))
            for index in arguments_of(part)[at : at + depth]:
                if isinstance(index, Symbol) and index in symbols(goal):
                    yield from (call("integer", index), index >= 1, index <= size)

    def laws(self, coordinates: Coordinates) -> Iterator[Term]:
        for part, around in occurrences(self.goal):
            if self.entries[name_of(part)].is_a_law and symbol_of(part).sort == Sort.VECTOR:
                total = coordinates.written_out(call("dot", part, Symbol("ones:", Sort.VECTOR)))
                yield closed(coordinates.compared(">=", part, ZERO), around)
                yield closed(equal(total, 1), around)


def _blank(array: Symbol) -> int:
    return names.layout(array.name).partition(names.BLANK)[0].count("#")
