"""Turns what a sentence assumes into facts in scope."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bounds.language.claims import Place
from bounds.language.errors import Unreadable
from bounds.language.terms import TRUE, Apply, Name, Term, call, conjuncts
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, is_group, split, texts
from bounds.readers.formulas import has_relation, readings
from bounds.readers.groups import flat
from bounds.readers.notation import Function, Notation
from bounds.readers.tokens import Token
from bounds.referee.prose import Cue, Tone, Trait
from bounds.referee.ranges import (
    bounds_in,
    bounds_on,
    contradict,
    is_a_law,
    is_integrality,
    occurrences,
    subjects_of,
)
from bounds.referee.scope import Fact, Force, Frame, Scope, Span, doubted

_INTRODUCING = (Cue.LET, Cue.DEFINE)
_LASTING = (*_INTRODUCING, Cue.ASSUME, Cue.WHERE, Cue.NONE)
_HYPOTHETICAL = (*_INTRODUCING, Cue.ASSUME, Cue.IF, Cue.FOR, Cue.ANY, Cue.WITH, Cue.WHERE)
_WHY_FIXED = {
    Trait.CONSTANT: "is a constant that is only said to exist",
    Trait.RANDOM: "is random",
    Trait.DERIVED: "is described in words",
    Trait.RESTRICTED: "is restricted in words",
}
_RANGES = {
    Trait.INTEGER: lambda x: [call("integer", x)],
    Trait.NATURAL: lambda x: [x >= 0],
    Trait.REAL: lambda _: [TRUE],
    Trait.POSITIVE: lambda x: [x > 0],
    Trait.NONNEGATIVE: lambda x: [x >= 0],
    Trait.PROBABILITY: lambda x: [x >= 0, x <= 1],
}


@dataclass(frozen=True)
class Setting:
    """How a formula stands in its sentence."""

    cue: Cue
    tone: Tone
    place: Place | None
    leads_to_a_display: bool = False
    traits: frozenset[Trait] = frozenset()
    is_plural: bool = False  # Whether the traits are those of every name in it.


@dataclass
class Context:
    scope: Scope = field(default_factory=Scope)
    functions: dict[str, tuple[Function, Frame]] = field(default_factory=dict)
    applied: set[str] = field(default_factory=set)
    normal_phi: bool = False
    time: int = 0

    def read(self, items: Items) -> list[list[Term]]:
        functions = {key: known for key, (known, frame) in self.functions.items() if frame.is_open}
        notation = Notation(self.scope, (), True, functions, self.applied, self.normal_phi)
        return readings(items, notation)

    def sole_reading(self, items: Items) -> list[Term] | None:
        try:
            first, *others = self.read(items)
        except Unreadable:
            return None
        return None if others else [link for term in first for link in conjuncts(term)]

    def names_in(self, items: Items) -> list[str]:
        """The names of a plain list such as `a, b`."""
        listed = [self.sole_reading(piece) or [] for piece in split(items, (",",))[0][:8]]
        return [term.name for terms in listed for term in terms if isinstance(term, Name)]

    def assume(self, items: Items, setting: Setting) -> None:
        """Take in a formula that is no step: an assumption, a definition or a mere name."""
        items = _as_a_set(items)
        sides, signs = split(items, symbols.RELATIONS)
        if not signs:
            self.describe(
                self.names_in(items) if setting.traits or setting.cue is Cue.EXISTS else [], setting
            )
            return
        if texts(signs[:1]) in (["="], [":="]) and self.define_function(sides, setting):
            return
        links = self.sole_reading(items)
        if links is None and len(signs) > 1:  # Perhaps `u = ...` can be read, if not what follows.
            links = self.sole_reading([*sides[0], signs[0], *sides[1]])
        if links is None or any(link.head == "~" for link in links if isinstance(link, Apply)):
            self.fix(self.names_in(sides[0]), "is set by a formula that cannot be read", setting)
            return
        facts = self.facts_of(links, setting, is_definition=signs[0].text in symbols.DEFINING)
        spelled = "".join(flat(sides[-1]))
        if signs[-1].text == r"\in" and not links:
            facts = [self.fact(TRUE, {name}, setting) for name in self.names_in(sides[0])]
        if signs[-1].text == r"\in" and spelled in (r"\mathbb{N}", r"\mathbbN"):
            facts += self.counting_from_one(self.names_in(sides[0]), setting)
        bare = [*dict.fromkeys(bound.name for link in links for bound in bounds_in(link))]
        if len(sides) == 3 and not setting.is_plural and not split(items, (",",))[1]:
            bare = self.names_in(sides[1]) if signs[0].text[0] == "<" else bare[:1]
        elif not setting.is_plural or len(sides) == 2:
            bare = self.names_in(sides[0]) or bare[:1]
        self.record(facts, setting)
        self.describe(bare or self.names_in(sides[0]), setting)

    def declare(self, formulas: Sequence[Term], place: Place | None) -> None:
        """Take in what a comment or the command line gives. Later prose does not override it."""
        setting = Setting(Cue.ASSUME, Tone("", False, False, False, for_good=True), place)
        links = [link for formula in formulas for link in conjuncts(formula)]
        for link in links:
            for fact in self.facts_of([link], setting, is_definition=False):
                self.scope.add(fact, Span.SECTION)

    def suspect(self, items: Items, setting: Setting) -> None:
        """A step such as `eta*L <= 1` may be a condition on which later steps lean."""
        for link in self.sole_reading(items) or ():
            is_open = not any(map(self.scope.definition, link.names))
            if link.names and is_open and not is_a_law(link) and _is_small(link):
                self.scope.add(doubted(self.fact(link, subjects_of(link), setting)), Span.SECTION)

    def counting_from_one(self, counts: Sequence[str], setting: Setting) -> list[Fact]:
        """Authors disagree on whether 0 is a natural number."""
        return [doubted(self.fact(Name(name) >= 1, {name}, setting)) for name in counts]

    def fact(self, formula: Term, subjects: set[str] | frozenset[str], setting: Setting) -> Fact:
        return Fact(
            formula,
            frozenset(subjects),
            setting.place,
            is_weak=setting.cue not in _LASTING,
            is_pinned=setting.tone.for_good,
            time=self.time,
        )

    def facts_of(self, links: list[Term], setting: Setting, *, is_definition: bool) -> list[Fact]:
        facts: list[Fact] = []
        defined = False
        for link in (link for link in links if link.names):
            fact = self.fact(link, subjects_of(link), setting)
            match link:
                case Apply("=", (Name(name), body)) if name not in body.names:
                    fact = replace(fact, subjects=frozenset((name,)), defines=name)
                    defined = True
                case Apply(_, (left, _)) if defined and not isinstance(left, Name):
                    continue  # The rest of `u = a + b <= 1` is a claim.
            is_declared = bool(bounds_in(link)) or is_integrality(link) or is_definition
            if is_a_law(link) and setting.cue not in (Cue.ASSUME, Cue.IF, Cue.LET):
                continue
            facts.append(fact if is_declared or setting.cue in _HYPOTHETICAL else doubted(fact))
        if is_definition and setting.cue not in _HYPOTHETICAL:
            return [replace(fact, is_weak=False) for fact in facts]
        return facts

    def define_function(self, sides: list[list[Token]], setting: Setting) -> bool:
        r"""Learn `h(u) = ...` or `\eta_t = ...`, if the right side depends on nothing hidden."""
        *head, last = sides[0] or [Token("")]
        if is_group(last, "(") and len(head) in (1, 3):
            key, parameters = "".join(self.names_in(head)), self.names_in(last.items)
            is_plain = len(parameters) == len(split(last.items, (",",))[0])
            if not key or not is_plain or "prime" in key or key[0] in "PE":
                return False
            self.applied.add(key)
        elif len(head) == 2 and head[1].text == "_" and last.text.isalpha():
            key, parameters = head[0].text + "_", [last.text]
        else:
            return False
        if key in self.functions and setting.cue in (Cue.THEN, Cue.SINCE, Cue.WISH):
            return False
        self.functions.pop(key, None)
        match self.sole_reading(sides[1]):
            case [body] if set(parameters) <= body.names and setting.cue is not Cue.WISH:
                hidden = (n for n in body.names for p in parameters if names.mentions(n, p))
                is_local = any(self.scope.definition(p) for p in parameters)
                if not any(hidden) and not is_local and not any(map(names.is_unknown, body.names)):
                    frame = self.scope.frame(Span.CHAPTER if key[-1] != "_" else Span.SECTION)
                    self.functions[key] = Function((*parameters,), body), frame
                    return True
        return False

    def describe(self, subjects: Sequence[str], setting: Setting) -> None:
        traits, facts = setting.traits, list[Fact]()
        for name in subjects:
            formulas = [
                f for trait in _RANGES if trait in traits for f in _RANGES[trait](Name(name))
            ]
            if Trait.REAL in traits and bounds_on(name, self.just_said(name)):
                formulas.remove(TRUE)
            if {Trait.POSITIVE, Trait.INTEGER} <= traits:
                formulas = [call("integer", Name(name)), Name(name) >= 1]
            facts += [self.fact(formula, {name}, setting) for formula in formulas]
        if Trait.NATURAL in traits:
            facts += self.counting_from_one(subjects, setting)
        if facts:
            is_said = setting.cue not in (Cue.THEN, Cue.WISH)
            self.record(facts, setting if is_said else replace(setting, cue=Cue.SINCE))
        reasons = [reason for trait, reason in _WHY_FIXED.items() if trait in traits]
        if setting.cue is Cue.EXISTS:
            reasons.append("is only said to exist")
        if reasons:
            self.fix(subjects, reasons[0], setting)

    def just_said(self, name: str) -> list[Term]:
        return [fact.formula for fact in self.scope.about(name) if fact.time == self.time]

    def fix(self, subjects: Sequence[str], reason: str, setting: Setting) -> None:
        is_lasting = setting.cue in (*_LASTING, Cue.EXISTS) or Trait.CONSTANT in setting.traits
        for name in subjects:
            fact = replace(self.fact(TRUE, {name}, setting), force=Force.FIXED, note=reason)
            if setting.cue in _INTRODUCING and (old := self.scope.definition(name)):
                self.scope.hide([old] if old.time < self.time else [], Span.SECTION)
            self.scope.add(fact, Span.SECTION if is_lasting else Span.PARAGRAPH)

    def record(self, facts: list[Fact], setting: Setting) -> None:
        scope = self.scope
        for fact in facts:
            older = [
                old
                for name in sorted(fact.subjects)
                for old in scope.about(name)
                if old.time < self.time
            ]
            span = self.span_of(fact, setting, older)
            if fact.force is not Force.GIVEN or span is None:
                is_noise = setting.tone.in_passing or setting.cue is Cue.ASIDE
                if not is_noise:
                    is_companion = any(other.force is Force.GIVEN for other in facts) and span
                    scope.add(doubted(fact), span if span and is_companion else Span.PARAGRAPH)
                continue
            overridden = [old for old in older if _overrides(fact, facts, old, setting.cue)]
            scope.hide(overridden, span)
            scope.add(fact, span)
            if fact.defines:  # A choice of `delta` is still meant to lie in (0, 1).
                kept = (old for old in overridden if len(old.names) == 1 and not old.defines)
                for old in kept:
                    if old.force is Force.GIVEN and not contradict(old.formula, fact.formula):
                        scope.keep(doubted(old), scope.frame(span))
            if span is Span.SENTENCE and not setting.tone.in_passing and setting.cue is not Cue.AT:
                scope.keep(doubted(fact), scope.paragraph)

    def span_of(self, fact: Fact, setting: Setting, older: list[Fact]) -> Span | None:
        """How long a fact holds. None if the text does not assume it."""
        cue, tone = setting.cue, setting.tone
        is_numeric = len(fact.names) == 1
        if cue in (Cue.THEN, Cue.NONE, Cue.WISH, Cue.SINCE) and fact.defines and is_numeric:
            return Span.SENTENCE if cue in (Cue.NONE, Cue.SINCE) else None
        if cue is Cue.WISH or (cue is Cue.THEN and fact.is_weak and not self.is_told(fact, tone)):
            return None
        if cue is Cue.ASIDE and (is_numeric or not fact.defines):
            return None
        if tone.in_passing or (cue is Cue.AT and is_numeric):
            return Span.SENTENCE
        known = [old for old in older if old.force is Force.GIVEN]
        is_brief = cue is Cue.IF or (cue in (Cue.FOR, Cue.ANY) and (fact.defines or _firm(known)))
        if is_brief:
            return Span.SENTENCE if setting.leads_to_a_display or cue is Cue.IF else Span.PARAGRAPH
        if any(map(names.is_unknown, fact.subjects)):
            return Span.SECTION if self.scope.blocks else Span.PARAGRAPH
        if cue in (Cue.THEN, Cue.SINCE) and not known and is_numeric:
            return Span.CHAPTER  # `The gap satisfies 0 < Delta < 1` introduces it.
        if fact.is_weak:
            is_local = (known and cue not in (Cue.FOR, Cue.ANY)) or (fact.defines and is_numeric)
            return Span.PARAGRAPH if is_local and not self.scope.blocks else Span.SECTION
        if tone.for_good:
            return Span.DOCUMENT
        comes_back = any(not self.scope.is_from_another_section(old) for old in known)
        refines = known and cue not in _INTRODUCING and not fact.defines
        is_local = tone.for_the_section or refines or (fact.defines and is_numeric)
        if is_local or (comes_back and any(old.is_pinned or fact.defines for old in known)):
            return Span.SECTION
        return Span.SECTION if comes_back and self.is_outer(known) else Span.CHAPTER

    def is_outer(self, known: list[Fact]) -> bool:
        """Whether a fact was said before this section began."""
        return any(fact.time <= self.scope.sections[-1].time for fact in known)

    def is_told(self, fact: Fact, tone: Tone) -> bool:
        """A conclusion may be used if it is a plain range, as in `we have K >= 2 arms`."""
        is_range = len(fact.names) == 1 and bool(bounds_in(fact.formula))
        is_defined = any(self.scope.definition(name) for name in fact.subjects)
        return is_range and not is_defined and not tone.is_conditional and not tone.hedge


def _is_small(link: Term) -> bool:
    """No name occurs twice, so the relation cannot hold by algebra alone."""
    return max(occurrences(link).values()) == 1


def _firm(facts: list[Fact]) -> bool:
    return any(not fact.is_weak for fact in facts)


def _overrides(new: Fact, together: list[Fact], old: Fact, cue: Cue) -> bool:
    """Whether `new`, said `together` with others, takes the place of `old`."""
    if new.defines:
        return new.defines in old.subjects and (len(old.subjects) == 1 or not old.is_pinned)
    if contradict(new.formula, old.formula):
        return True
    starts_afresh = cue in (*_INTRODUCING, Cue.ANY) or (cue is Cue.FOR and old.is_weak)
    if not starts_afresh or old.is_pinned or is_integrality(new.formula):
        return False
    # `Let x <= n` says nothing new of `n`.
    name = min(new.subjects) if new.formula == TRUE else _declared(new.formula)
    if name not in old.subjects:
        return False
    bounds = bounds_on(name, [fact.formula for fact in together])
    if is_integrality(old.formula):
        is_whole = any(is_integrality(fact.formula) for fact in together)
        return not is_whole and (
            new.formula == TRUE or any(b.sign == ">" and b.number == 0 for b in bounds)
        )
    if len(new.names) > 1 and len(old.names) == 1 and old.force is Force.GIVEN and not old.is_weak:
        return False  # `Let m >= 1/eps` leaves `m >= 1` standing.
    if new.formula == TRUE or old.is_weak or old.defines or any(b.is_lower for b in bounds):
        return True
    return any(bound.is_upper for bound in bounds_on(name, [old.formula]))


def _declared(formula: Term) -> str:
    return next((bound.name for bound in bounds_in(formula)), "")


def _as_a_set(items: Items) -> Items:
    r"""`t = 1, \dots, T` as `t \in \{1, \dots, T\}`."""
    sides, signs = split(items, symbols.RELATIONS)
    if texts(signs) == ["="] and "," in texts(sides[1]) and not has_relation(sides[1]):
        listed = Token(r"\{", items=(*sides[1],), close=r"\}")
        return [*sides[0], signs[0].like(r"\in"), listed]
    return items
