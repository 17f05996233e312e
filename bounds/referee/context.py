"""All that a text has said so far: its notation, its conventions and the facts in scope."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from bounds.readers import names, symbols
from bounds.readers.cursor import Items, split, texts
from bounds.readers.documents import Formula
from bounds.readers.formulas import failing_as_unreadable, readings
from bounds.readers.groups import latex
from bounds.readers.notation import Notation
from bounds.readers.survey import survey
from bounds.referee.assertions import is_a_letter
from bounds.referee.conventions import Conventions
from bounds.referee.layout import chains
from bounds.referee.matching import TextFact, offset, unfolded
from bounds.referee.phrases import with_signs_for_words
from bounds.referee.prose import Parts
from bounds.referee.qualities import descriptions, norms_named
from bounds.referee.scope import Force, Premise, Scope, is_a_membership
from bounds.referee.skeletons import Skeletons
from bounds.terms import TRUE, Symbol, Term, conjuncts, is_a, subterms
from bounds.terms import symbols as symbols_of
from bounds.terms.errors import BoundsError, Unreadable

_LONGEST_LIST = 8


@dataclass
class TextContext:
    conventions: Conventions
    scope: Scope = field(default_factory=Scope)
    notation: Notation = field(default_factory=lambda: Notation(in_document=True))
    cached: dict[object, list[list[Term]]] = field(default_factory=dict)  # A section's readings.
    events: dict[str, Items] = field(default_factory=dict)  # What holds on each, by its name.
    generalised: dict[Premise, TextFact] = field(default_factory=dict)
    is_a_level: bool = False  # Whether `1 - delta` has been seen.
    time: int = 0  # Sentences and displays so far.

    @cached_property
    def skeletons(self) -> Skeletons:
        return Skeletons(self.is_opaque)

    def is_opaque(self, symbol: Symbol) -> bool:
        return self.notation.glossary([symbol])[symbol.name].is_opaque

    def survey(self, sentences: Iterable[Parts]) -> None:
        """Learn from a section's formulas and words what its letters are, before reading it."""
        formulas: list[Items] = []
        described: list[tuple[Items, str]] = []
        for parts in map(with_signs_for_words, sentences):
            found = {at: part for at, part in enumerate(parts) if isinstance(part, Formula)}
            said = descriptions(parts) if found else {}
            described += (((), norm) for norm in norms_named(parts))
            for at, formula in found.items():
                with suppress(BoundsError):
                    if formula.environment:
                        for chain in chains(formula):
                            remarks = (x for x in chain.remarks if not isinstance(x, str))
                            formulas += (chain.items, *remarks)
                        continue
                    formulas.append(formula.items)
                    described += ((formulas[-1], x) for x in (said[at].sorts if at in said else ()))
        survey(formulas, self.notation, described)
        self.cached.clear()

    def as_written(self, items: Items) -> list[list[Term]]:
        notation, conventions = self.notation, self.conventions
        notation.standard, notation.log_bases = conventions.standard, conventions.log_bases
        key = latex(items), frozenset(conventions.standard), conventions.log_bases
        if key not in self.cached:
            self.cached[key] = readings(items, notation)
        return self.cached[key]

    def read(self, items: Items) -> list[list[Term]]:
        """The skeletons of each reading, with the functions of plain numbers written out."""
        with failing_as_unreadable():
            return [[*map(self.skeleton, reading)] for reading in self.as_written(items)]

    def skeleton(self, term: Term) -> Term:
        tables = sorted(x.name for x in symbols_of(term) if x.arity)
        said = (fact for table in tables for fact in reversed(self.scope.on(table)))
        plain = [self.general(fact) for fact in said if self.is_a_plain_function(fact)]
        return self.skeletons.of(unfolded(term, plain)[0])

    def is_a_plain_function(self, fact: Premise) -> bool:
        is_defined = bool(fact.parameters and fact.defines) and fact.force is Force.GIVEN
        return is_defined and self.skeletons.parts.keys().isdisjoint(fact.names - {fact.defines})

    def general(self, fact: Premise) -> TextFact:
        """What a premise says, beyond its skeleton."""
        if known := fact.law or self.generalised.get(fact):
            return known
        letters = {*fact.indices, *(() if fact.defines else fact.parameters)}
        beside = (f for f in self.scope.by_time[fact.time] if letters and f is not fact)
        ranges = [*fact.ranges, *(f for f in beside if self.is_a_range_of(f, letters, fact))]
        conditions = (f.formula for f in ranges if f.force is Force.GIVEN and f.formula != TRUE)
        formula, meaning = fact.formula, self.skeletons.meaning
        found = TextFact(
            meaning(formula), fact.parameters, fact.indices, (*map(meaning, conditions),)
        )
        if fact.time < self.time:  # Until its sentence is over, a range may yet follow.
            self.generalised[fact] = found
        return found

    def is_a_range_of(self, condition: Premise, letters: Set[Symbol], fact: Premise) -> bool:
        r"""An argument of a function is taken to lie in its domain, unlike `x` in `\|x\| \le B`."""
        if any(letter.name in condition.subjects for letter in letters):
            return True
        meaning = self.skeletons.meaning
        used = {x.name for x in symbols_of(meaning(condition.formula))} & {x.name for x in letters}
        if is_a_membership(condition):
            return bool(used - {x.name for x in self.indices_of(meaning(fact.formula))})
        return bool(used) and condition.is_a_restriction

    def indices_of(self, term: Term) -> list[Symbol]:
        """The letters that stand as an index or an argument, and are not defined."""
        applied = (p for p in subterms(term) if is_a(p, "apply"))
        if not (bases := [offset(arg)[0] for part in applied for arg in part.args[1:]]):
            return []
        free = symbols_of(term)
        hidden = {n for entry in self.notation.glossary([term]).values() for n in entry.hidden}
        return [
            base
            for base in dict.fromkeys(bases)
            if isinstance(base, Symbol) and is_a_letter(base) and base in free
            if base.name not in hidden and not self.scope.definition(base.name)
            if not any(names.mentions(x.name, base.name) for x in free if not x.arity)
        ]

    def sole_reading(self, items: Items) -> list[Term] | None:
        try:
            first, *others = self.read(items)
        except Unreadable:
            return None
        return None if others else [link for term in first for link in conjuncts(term)]

    def names_in(self, items: Items) -> list[str]:
        """The names of a plain list such as `a, b`."""
        listed = [self.sole_reading(part) or [] for part in split(items, (",",))[0][:_LONGEST_LIST]]
        return [term.name for terms in listed for term in terms if isinstance(term, Symbol)]

    def quantified_by(self, items: Items) -> set[str]:
        """The letters of what follows `for`, unless it gives them a value."""
        sides, signs = split(items, symbols.RELATIONS)
        if texts(signs) == ["="] and "," not in texts(sides[1]):
            return set()
        is_between = len(sides) > 2 and signs[0].text[0] == "<"
        return {
            name
            for side in (sides[1:-1] if is_between else sides[:1])
            for name in self.names_in(side)
        }

    def notice(self, items: Items) -> None:
        """Learn the notation that a formula shows."""
        self.is_a_level |= "1-delta" in "".join(texts(items))  # Not the factor `(1 - delta)`.
