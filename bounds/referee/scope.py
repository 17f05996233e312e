"""What the text has said so far, and for how long each thing holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, cached_property
from itertools import combinations

from bounds.language.claims import Place
from bounds.readers.names import base, is_decorated
from bounds.referee.matching import TextFact
from bounds.referee.ranges import contradict
from bounds.terms import TRUE, Symbol, Term

_MOST_FACTS = 60  # Facts for each name, which keeps the time linear in the document's length.
_MOST_RECALLED = 400  # Facts that a proof takes up from around its theorem.
_CHAPTER = 1


class Force(Enum):
    GIVEN = auto()  # A proof may use it, and a counterexample must meet it.
    DOUBT = auto()  # It may be meant, so a counterexample must meet it, but no proof may use it.
    FIXED = auto()  # Its subjects have values that no counterexample may choose.
    FEATURE = auto()  # Likewise, unless the step treats them as parameters.
    DISCUSSED = auto()  # In words that were not understood, so its range cannot be guessed.
    QUANTIFIED = auto()  # By a bare `for all x`.
    NOT_REAL = auto()  # Its subjects are no real numbers, so no step about them is judged.


class BlockRole(Enum):
    """Each value is a pattern for the names of environments. The first that fits counts."""

    PROOF = r"proof|^pf\b|^sol"
    ALGORITHM = r"algo|^alg\b|code|procedure|protocol|tabbing"
    STATEMENT = r"theo|thm|lemm|^lem\b|prop(?!ert)|prp|corol|^cor\b|claim|^fact"
    ASSUMPTION = r"assum|asm|hypoth|condition"
    DEFINITION = r"def|notation|setting|setup"
    INTERLUDE = r"^re?ma?r?k?\b|table|tabular|branch"  # May come between theorem and proof.
    LAYOUT = (
        r"item|enum|descr|list|frame|document|abstract|appendi|block|column|box|shaded|figure|"
        r"flush|adjust"
    )
    OTHER = ""


@cache
def role_of(kind: str) -> BlockRole:
    return next(role for role in BlockRole if re.search(role.value, kind))


class Lifetime(Enum):
    SENTENCE = auto()
    PARAGRAPH = auto()
    SECTION = auto()  # Or the theorem with its proof, inside one.
    TOPIC = auto()  # The whole top-level section, or while the text is setting up, the chapter.
    CHAPTER = auto()  # Likewise.
    DOCUMENT = auto()


@dataclass(frozen=True, eq=False)
class Premise:
    formula: Term  # TRUE if the text only says that a name is real, or fixed.
    subjects: frozenset[str]
    place: Place | None
    force: Force = Force.GIVEN
    defines: str = ""
    note: str = ""  # Why its subjects are fixed.
    is_decisive: bool = False  # Whether a step may well depend on the value that fixes them.
    is_weak: bool = False  # Said by `for ...`, which the next `for ...` overrides.
    is_chosen: bool = False  # Said by `let` or `fix`.
    is_a_restriction: bool = False  # Said by the `such that` of a quantifier.
    is_pinned: bool = False  # Said to hold throughout.
    time: int = 0  # The number of its sentence.
    topics: frozenset[str] = frozenset()  # The tables, functions and names that it is about.
    parameters: tuple[Symbol, ...] = ()  # They stand for anything, as `u` in `h(u) = ...`.
    indices: tuple[Symbol, ...] = ()  # Letters for which it is taken to hold in general.
    ranges: tuple[Premise, ...] = ()  # Those of its indices.
    law: TextFact | None = None  # What a quality such as `convex` stands for. It has no skeleton.

    @cached_property
    def names(self) -> frozenset[str]:
        return self.subjects | self.formula.names

    @property
    def is_citable(self) -> bool:
        """Unlike the range of a letter, which is for its own sentence."""
        return bool(self.defines or self.law) or len(self.names) > 1 or self.topics != self.subjects

    @property
    def is_usable(self) -> bool:
        """Whether it says something that a proof may use."""
        return self.force is Force.GIVEN and (self.formula != TRUE or self.law is not None)


@dataclass(eq=False)
class Frame:
    """A stretch of text: a sentence, a paragraph, an environment or a section."""

    kind: str = ""  # Such as `lemma`; a section has one if its title does.
    level: int = 0  # Of a section.
    time: int = 0  # The number of the last sentence before it.
    ended: int = 0  # That of its own last sentence, once it is over.
    is_open: bool = True
    entries: list[_Entry] = field(default_factory=list)
    around: list[Premise] = field(default_factory=list)  # What held where a block ended.
    cites: list[str] = field(default_factory=list)  # The labels that a statement refers to.
    overrides: list[Premise] = field(default_factory=list)
    conditions: list[Premise] = field(default_factory=list)  # What only one sentence of it assumed.
    cases: list[Premise] = field(default_factory=list)  # Each took the place of its opposite.
    proves: list[Frame] = field(default_factory=list)  # The statements that it is the proof of.
    is_proved: bool = False  # Whether it is a statement whose proof is over.

    @property
    def role(self) -> BlockRole:
        return role_of(self.kind)

    @property
    def facts(self) -> list[Premise]:
        return [entry.fact for entry in self.entries]

    @property
    def hypotheses(self) -> list[Premise]:
        """A theorem's `if` holds in its proof, unless the theorem has several cases."""
        is_one_case = not any(
            a.time != b.time or contradict(a.formula, b.formula)
            for a, b in combinations(self.conditions, 2)
        )
        return [fact if is_one_case else doubted(fact) for fact in self.conditions]


@dataclass(eq=False)
class _Entry:
    fact: Premise
    frame: Frame
    home: Frame  # The section in which it was said.
    hidden_in: Frame | None = None

    @property
    def is_live(self) -> bool:
        return self.frame.is_open and not (self.hidden_in and self.hidden_in.is_open)


class Scope:
    def __init__(self) -> None:
        self.sections = [Frame(level=-1)]
        self.blocks: list[Frame] = []
        self.paragraph, self.sentence = Frame(), Frame()
        self.entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        self.by_topic: defaultdict[str, list[_Entry]] = defaultdict(list)
        self.history: defaultdict[str, list[Premise]] = defaultdict(list)  # By subject, in order.
        self.places: defaultdict[Premise, list[_Entry]] = defaultdict(list)
        self.by_time: defaultdict[int, list[Premise]] = defaultdict(list)
        self.said: list[Premise] = []
        self.stated: dict[str, list[_Entry]] = {}  # By topic, until the text speaks of it again.
        self.labelled: dict[str, list[Premise]] = {}  # What a display or an environment said.
        self.is_setting_up = (
            True  # Until the first theorem, and after a heading such as "Notation".
        )
        self.setting: BlockRole | None = None  # Of the open-ended environment around, if any.

    def __contains__(self, name: object) -> bool:
        """Whether the text now takes `name` for a number."""
        return isinstance(name, str) and any(f.force is Force.GIVEN for f in self.about(name))

    def mentioning(self, name: str) -> list[Premise]:
        return [entry.fact for entry in _live(self.entries[name])]

    def about(self, name: str) -> list[Premise]:
        return [fact for fact in self.mentioning(name) if name in fact.subjects]

    def on(self, topic: str) -> list[Premise]:
        return [*dict.fromkeys(entry.fact for entry in _live(self.by_topic[topic]))]

    def last_definition(self, topic: str) -> list[Premise]:
        r"""A theorem's `S_n`, or a new `\tilde f`, keeps its meaning to the end of the section."""
        return [e.fact for e in self.stated.get(topic, ()) if e.home.is_open]

    def is_live(self, fact: Premise) -> bool:
        return any(entry.is_live for entry in self.places.get(fact, ()))

    @property
    def open_frames(self) -> list[Frame]:
        """The sections, then the blocks, from the outermost."""
        return [*self.sections, *self.blocks]

    def definition(self, name: str) -> Premise | None:
        found = (f for f in self.about(name) if f.defines == name and f.force is Force.GIVEN)
        return next(found, None)

    def is_outer(self, fact: Premise) -> bool:
        """Whether a fact is said of the whole of a text that this section is a part of."""
        encloses = any(entry.home.is_open for entry in self.places[fact])
        return fact.is_pinned or (encloses and fact.time <= self.sections[-1].time)

    def frame(self, lifetime: Lifetime) -> Frame:
        if lifetime in (Lifetime.SENTENCE, Lifetime.PARAGRAPH):
            return self.sentence if lifetime is Lifetime.SENTENCE else self.paragraph
        if self.blocks:
            return self.blocks[-1]
        if lifetime is Lifetime.SECTION:
            return self.sections[-1]
        if lifetime is Lifetime.TOPIC and not self.is_setting_up:
            return next((f for f in self.sections if f.level > _CHAPTER), self.sections[-1])
        chapters = [frame for frame in self.sections if frame.level == _CHAPTER or frame.kind]
        return chapters[-1] if chapters and lifetime is not Lifetime.DOCUMENT else self.sections[0]

    def add(self, fact: Premise, lifetime: Lifetime) -> None:
        self.keep(fact, lifetime)
        self.said.append(fact)
        entry = self.places[fact][-1]
        is_new = self.stated.keys().isdisjoint(fact.topics) and any(
            fact.defines and is_decorated(base(topic)) for topic in fact.topics
        )
        is_stated = entry.frame.role is BlockRole.STATEMENT and fact.defines[:1].isupper()
        lasts = fact.is_usable and len(fact.names) > 1 and lifetime is not Lifetime.SENTENCE
        self.stated |= {topic: [entry] * (lasts and (is_new or is_stated)) for topic in fact.topics}
        self.by_time[fact.time].append(fact)
        for name in fact.subjects:
            self.history[name].append(fact)

    def keep(self, fact: Premise, lifetime: Lifetime) -> None:
        """Put a fact in scope without a line in the history."""
        frame = self.frame(lifetime)
        entry = _Entry(fact, frame, self.sections[-1])
        frame.entries.append(entry)
        self.places[fact].append(entry)
        for topic in fact.topics:
            _append(self.by_topic[topic], entry, topic)
        for name in fact.names:
            _append(self.entries[name], entry, name)

    def hide(self, facts: Iterable[Premise], lifetime: Lifetime) -> None:
        """Set facts aside while `lifetime` lasts."""
        frame = self.frame(lifetime)
        for fact in [*facts]:
            frame.overrides.append(fact)
            for entry in self.places[fact]:
                if entry.is_live:
                    entry.hidden_in = frame

    @contextmanager
    def clause(self) -> Iterator[None]:
        """What would hold for the sentence holds for one formula of it alone."""
        sentence, self.sentence = self.sentence, Frame()
        yield
        self.sentence.is_open = False
        self.sentence = sentence

    def end_cases(self) -> None:
        self.hide(self.sections[-1].cases, Lifetime.CHAPTER)
        self.sections[-1].cases.clear()

    def end_sentence(self) -> None:
        self.sentence.is_open = False
        self.sentence = Frame()

    def end_paragraph(self) -> None:
        self.end_sentence()
        self.paragraph.is_open = False
        self.paragraph = Frame()

    def begin_section(self, section: Frame, resumes: Sequence[Frame] = ()) -> None:
        self.end_blocks()
        while self.sections[-1].level >= section.level and len(self.sections) > 1:
            self.sections.pop().is_open = False
        self.sections.append(section)
        self.resume(resumes)

    def begin_block(self, block: Frame, resumes: Sequence[Frame] = ()) -> None:
        self.end_paragraph()
        self.blocks.append(block)
        self.resume(resumes)

    def resume(self, theorems: Sequence[Frame]) -> None:
        """A proof takes up all that held where its theorem was stated."""
        self.open_frames[-1].proves += theorems
        for theorem in (theorem for theorem in theorems if not theorem.is_open):
            self.inherit(theorem)
            self.recall(theorem.around, Lifetime.SECTION)

    def inherit(self, theorem: Frame) -> None:
        """Take up a statement's hypotheses, in place of what the text has said of their names."""
        own = [*theorem.facts, *theorem.hypotheses]
        stated = max((fact.time for fact in own), default=0)
        names = {name for fact in theorem.facts for name in fact.subjects}
        later = [f for name in names for f in self.about(name) if f.time > stated]
        self.hide([*theorem.overrides, *(f for f in later if not f.is_pinned)], Lifetime.SECTION)
        for fact in own:
            self.keep(fact, Lifetime.SECTION)

    def recall(self, facts: Iterable[Premise], lifetime: Lifetime) -> None:
        """Bring back what has lapsed or was replaced, unless an open section replaced it."""
        for fact in [fact for fact in facts if not self.is_live(fact)]:
            entries = [e for topic in fact.topics for e in self.by_topic[topic] if e.is_live]
            rivals = [e for e in entries if e.fact.time > fact.time and _are_rivals(e.fact, fact)]
            if not any(entry.home.is_open and entry.home.time > fact.time for entry in rivals):
                self.hide((entry.fact for entry in rivals), lifetime)
                self.keep(fact, lifetime)

    def label_anew(self, label: str, facts: Sequence[Premise]) -> None:
        """The label stands for these, and no longer for what was said before of their topics."""
        for fact in facts if label else ():
            older = self.labelled.get(label, ())
            kept = (x for x in older if x.time == fact.time or x.topics.isdisjoint(fact.topics))
            self.labelled[label] = [*kept, fact][-_MOST_FACTS:]

    def recall_labelled(self, labels: Iterable[str], lifetime: Lifetime) -> None:
        said = (fact for label in labels for fact in self.labelled.get(label, ()))
        self.recall((fact for fact in said if fact.is_usable and fact.is_citable), lifetime)

    def end_blocks(self, last: Frame | None = None) -> None:
        self.end_paragraph()
        while self.blocks:
            block = self.blocks.pop()
            if block.role is BlockRole.STATEMENT:
                outer = (entry for frame in self.open_frames for entry in frame.entries)
                block.around = [e.fact for e in outer if e.is_live and e.fact.is_usable]
                del block.around[:-_MOST_RECALLED]
            block.is_open = False
            if block is last:
                return


def _live(kept: list[_Entry]) -> list[_Entry]:
    """Forgets those that are over for good."""
    kept[:] = [e for e in kept if e.frame.is_open and e.hidden_in is not e.frame]
    return [e for e in kept if not (e.hidden_in and e.hidden_in.is_open)]


def _append(kept: list[_Entry], entry: _Entry, name: str) -> None:
    kept.append(entry)
    if len(kept) > 2 * _MOST_FACTS:
        live = [e for e in kept if e.frame.is_open and e.hidden_in is not e.frame]
        old, recent = live[:-_MOST_FACTS], live[-_MOST_FACTS:]
        own = [e for e in old if e.is_live and e.fact.names == {name}]
        kept[:] = own[-_MOST_FACTS // 2 :] + recent


def _are_rivals(later: Premise, earlier: Premise) -> bool:
    """Whether two facts about one thing cannot be meant together."""
    is_defined = bool(later.defines or earlier.defines) and later.is_usable
    return is_defined or contradict(later.formula, earlier.formula)


def is_a_membership(fact: Premise) -> bool:
    """In a set that is only named."""
    return any(topic.startswith("in:") for topic in fact.topics)


def doubted(fact: Premise) -> Premise:
    return replace(fact, force=Force.DOUBT) if fact.force is Force.GIVEN else fact
