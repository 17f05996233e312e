"""Which equations define something, how generally, and which older ones they replace."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bounds.readers import names, symbols
from bounds.readers.cursor import Items, braced, is_group, split, texts, unbraced
from bounds.readers.derivatives import derived_definition
from bounds.readers.entries import name_of
from bounds.readers.expressions import within_limits
from bounds.readers.formulas import failing_as_unreadable
from bounds.readers.groups import flat, grouped, latex
from bounds.readers.symbols import QUOTE
from bounds.readers.tokens import Token, tokenize
from bounds.referee import laws
from bounds.referee.assertions import is_a_letter
from bounds.referee.context import TextContext
from bounds.referee.cues import Cue
from bounds.referee.matching import offset
from bounds.referee.mentions import INTRODUCING, Mention
from bounds.referee.qualities import Quality
from bounds.referee.scope import BlockRole, Force, Lifetime, Premise
from bounds.terms import Apply, Number, Symbol, Term, children
from bounds.terms import symbols as symbols_of
from bounds.terms.errors import BoundsError, Unreadable

ASSIGNING = symbols.commands("gets leftarrow longleftarrow") | {"←"}
UPDATE = "it is an equation or an update, not an identity"
DEFINING = (*INTRODUCING, Cue.WITH, Cue.WHERE)
_DRESSINGS = {*symbols.ACCENTS, *symbols.FONTS, r"\nabla", "{", "("} - {r"\mathbb"}
_DERIVED = ("gradient", "hessian", "prime", "prime_prime", "inverse", "star")
_SIZES = frozenset("nmdNTHKML")
_SUPPOSING = (Cue.IF, Cue.ASSUME, Cue.FOR)
_IN_PASSING = (Cue.THEN, Cue.SINCE, Cue.WISH, Cue.AT, Cue.ASIDE)


def as_an_equation(items: Items) -> Items:
    r"""`x_{t+1} \gets ...` is an equation, since the index tells the new value from the old."""
    sides, signs = split(items, symbols.RELATIONS | ASSIGNING)
    if len(signs) == 1 and signs[0].text in ASSIGNING and {"_", "^"} & set(texts(sides[0])):
        return [*sides[0], signs[0].like(":="), *sides[1]]
    if texts(signs) == [r"\in"] and texts(sides[1][:1]) == [r"\partial"] and sides[1][-1].close:
        # The facts of convexity speak of one subgradient at each point, whichever is taken.
        return [*sides[0], signs[0].like("="), signs[0].like(r"\nabla"), *sides[1][1:]]
    if texts(signs) == [r"\propto"] and texts(sides[0][:1]) in (["p"], ["q"], ["P"], ["pi"]):
        shared = [x for x in "aijk" if x in flat(sides[0]) and x in flat(sides[1])]
        if len(shared) == 1:
            weight = braced([x for x in sides[1] if x.text not in (".", ",")], "(", ")")
            total = braced([Token(r"\sum"), Token("_"), Token(shared[0]), weight])
            return [*sides[0], signs[0].like(":="), Token(r"\frac"), braced([weight]), total]
    return items


def is_a_name(side: Items) -> bool:
    r"""Whether it is a letter with its scripts and arguments, unlike `\int f` or `\mathbb{E} X`."""
    first = next((text for text in flat(side) if text not in _DRESSINGS), "")
    return first.isalpha()


def event_in(sides: Sequence[Items], signs: Items) -> Items | None:
    r"""What holds on `E`, if this is `E = \{...\}` or `E = \bigcap_t \{...\}`."""
    if texts(signs) not in (["="], [":="]) or not (sides[1] and is_group(sides[1][-1], r"\{")):
        return None
    inside, before = sides[1][-1].items, texts(sides[1][:-1])
    if before[:2] == [r"\bigcap", "_"] and len(before) in (3, 5):
        index = split(unbraced(sides[1][2:3]), symbols.RELATIONS)[0][0]
        return [*inside, Token(","), Token(r"\forall"), *index]
    is_a_set = texts(inside[:1]) != [r"\forall"] and not {":", r"\mid", "|"}.isdisjoint(
        item.text for item in inside if not item.close
    )
    is_plain = {r"\exists", QUOTE + "or", QUOTE + "some"}.isdisjoint(texts(inside))
    return inside if is_plain and not (before or is_a_set) else None


def is_an_update(left: Items, right: Items, mention: Mention) -> bool:
    """Such as `w = w - g`."""
    is_a_variable = is_a_name(left) and texts(left[1:2]) in ([], ["_"]) and len(left) <= 3
    is_repeated = is_a_variable and f" {latex(left)} " in f" {latex(right)} "
    return mention.tone.updates or (is_repeated and not mention.tone.concludes)


def can_define(link: Term, context: TextContext) -> bool:
    """Whether the left side is a name or an entry, which the right side does not repeat."""
    left, body = children(link)
    defined = context.skeletons.meaning(left)
    is_repeated = defined in symbols_of(context.skeletons.meaning(body)) or left in symbols_of(body)
    written = tokenize(context.notation.entry(name).latex) if (name := name_of(defined)) else []
    return is_a_name(grouped(written)) and not (is_repeated or name.startswith("in:"))


def of(fact: Premise, mention: Mention, context: TextContext) -> Premise:
    """`h(u) = ...` and `S_t = ...` define every value, unless they are one case."""
    defined, body = children(context.skeletons.meaning(fact.formula))
    fact = replace(fact, defines=min(fact.subjects), parameters=(), indices=())
    shown = symbols_of(body)
    is_cued = mention.cue in DEFINING
    bases = dict.fromkeys(offset(argument)[0] for argument in children(defined)[1:])
    free = [*bases] if is_cued else context.indices_of(defined)
    letters = [
        x
        for x in free
        if isinstance(x, Symbol)
        and is_a_letter(x)
        and x in bases
        and x.name not in mention.particular
        if x in shown or x.name in mention.quantified or (is_cued and _is_an_index(x, context))
    ]
    is_restricted = mention.cue in (Cue.NONE, Cue.IF) and any(
        old.time == context.time for x in letters for old in context.scope.about(x.name)
    )
    is_stated = context.scope.open_frames[-1].role is BlockRole.STATEMENT
    is_a_rule = is_stated and body.names and all(x.name not in _SIZES for x in letters)
    if mention.is_a_case or (mention.cue is Cue.IF and not is_a_rule):
        return fact
    if is_restricted or mention.cue in _IN_PASSING or not fact.topics.isdisjoint(body.names):
        return replace(fact, indices=(*letters,))
    return replace(fact, parameters=(*letters,))


def derivatives_of(definition: Premise, context: TextContext, order: int = 2) -> list[Premise]:
    r"""The definitions of `h'`, `h''` and `\nabla f` that come with those of `h` and `f`."""
    if not (order and definition.parameters and definition.defines):
        return []
    with suppress(BoundsError), failing_as_unreadable():
        if (derived := derived_definition(context.general(definition).formula)) is not None:
            formula = context.skeletons.of(within_limits(derived))
            [name] = children(formula)[0].names
            topics, subjects = context.skeletons.topics(name), frozenset((name,))
            first = replace(
                definition, formula=formula, subjects=subjects, defines=name, topics=topics
            )
            return [first, *derivatives_of(first, context, order - 1)]
    return []


def is_of_the_notation(fact: Premise, context: TextContext) -> bool:
    """`P_X` and `H(X)` have a meaning of their own, so an equation for one is about an example."""
    tables = fact.topics if fact.defines else ()
    return any(context.notation.entry(x).variables or x.startswith("H:") for x in tables)


def is_a_first_value(fact: Premise, context: TextContext) -> bool:
    """Such as `S_{i,0} = 0`."""
    defined = context.skeletons.meaning(Symbol(fact.defines))
    return any(isinstance(argument, Number) for argument in children(defined))


def _is_an_index(letter: Symbol, context: TextContext) -> bool:
    """As in `x_t = 1`, but not in `x_n = 1`, which is the last entry."""
    is_chosen = any(fact.is_chosen or fact.defines for fact in context.scope.about(letter.name))
    return letter.name not in _SIZES and not is_chosen


def retire(left: Items, mention: Mention, context: TextContext) -> None:
    """A new definition of a table replaces those that it covers, but for a recent first value."""
    with suppress(Unreadable):
        match context.as_written(left)[0]:
            case [Apply("apply", (Symbol(table), *arguments))]:
                old = [
                    fact
                    for fact in _said_of(table, context)
                    if _is_covered(fact, table, arguments, context)
                ]
                is_brief = mention.cue is Cue.IF or mention.tone.in_passing or mention.is_a_case
                context.scope.hide(old, Lifetime.SENTENCE if is_brief else Lifetime.CHAPTER)


def introduce(items: Items, mention: Mention, context: TextContext) -> None:
    r"""`Let $f$ be a convex function` and `$x_1, \dots, x_n \in ...$` speak of new things."""
    signs = texts(split(items, symbols.RELATIONS)[1])
    is_a_variable = "random" in mention.description.sorts  # A new one has none of the old laws.
    is_new = mention.cue in (*INTRODUCING, Cue.ANY) or (is_a_variable and mention.cue in _SUPPOSING)
    if not is_new or mention.tone.recalls or "=" in signs:
        return
    for member in laws.members(items):
        with suppress(Unreadable), failing_as_unreadable():
            term = context.as_written(member)[0][0]
            is_described = mention.properties or "function" in mention.description.sorts
            is_a_function = is_described or ":" in texts(items) or mention.cue is Cue.DEFINE
            tables = laws.tables_of(term, context) if is_a_function and name_of(term) else []
            tables += [name_of(term)] if r"\dots" in texts(items) or is_a_variable else []
            old = (fact for table in tables for fact in _said_of(table, context))
            is_another = is_a_variable or Quality.ARBITRARY in mention.description.qualities
            stale = [fact for fact in old if is_another or not _is_recent(fact, context)]
            context.scope.hide(stale, Lifetime.CHAPTER)


def _said_of(table: str, context: TextContext) -> Iterator[Premise]:
    """The earlier definitions and properties of a table, and of its derivatives."""
    base, layout = names.base(table), names.layout(table)
    for topic in (table, *(f"{base}_{mark}:{layout}" for mark in _DERIVED if "(" in layout)):
        for fact in context.scope.on(topic):
            is_said = fact.force is Force.GIVEN and (fact.defines or fact.law)
            if is_said and fact.time < context.time and not (fact.is_pinned and fact.law):
                yield fact


def _is_recent(fact: Premise, context: TextContext) -> bool:
    """Whether it was said in this section, or in the theorem that is being proved."""
    frames = context.scope.open_frames
    stated = (theorem for frame in frames for theorem in frame.proves)
    is_stated = any(theorem.time < fact.time <= theorem.ended for theorem in stated)
    return is_stated or fact.time > context.scope.sections[-1].time


def _is_covered(old: Premise, table: str, arguments: list[Term], context: TextContext) -> bool:
    is_general = [(base := offset(x)[0]) is not None and is_a_letter(base) for x in arguments]
    if old.law or table not in old.topics:
        return all(is_general) and not _is_recent(old, context)
    before = children(children(context.general(old).formula)[0])[1:]
    if len(before) != len(arguments):
        return False
    triples = [*zip(before, arguments, is_general, strict=True)]
    is_a_first_value = any(isinstance(x, Number) and general for x, _, general in triples)
    covers = all(general or x == new for x, new, general in triples)
    return covers and not (is_a_first_value and _is_recent(old, context))
