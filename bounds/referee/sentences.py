"""Sorts the formulas of one sentence into assumptions, definitions and steps."""

from collections.abc import Sequence
from dataclasses import replace

from bounds.language.errors import Unreadable
from bounds.language.terms import Apply, Name
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, is_group, split, texts
from bounds.readers.documents import Formula
from bounds.readers.groups import compact, flat, grouped, latex
from bounds.readers.tokens import Token
from bounds.referee import prose
from bounds.referee.context import Context, Setting
from bounds.referee.layout import UNCLEAR, Chain, chains
from bounds.referee.prose import Cue, Parts, Trait
from bounds.referee.questions import Step
from bounds.referee.ranges import bounds_in, is_a_law
from bounds.referee.relevance import relevant

_RECENT = 8  # Sentences within which an equation for a defined name is a claim about it.
_ASSUMING = (Cue.ASSUME, Cue.IF, Cue.EXISTS)
_DEFINING = (Cue.LET, Cue.DEFINE, Cue.WITH, Cue.WHERE)
_RANGING = (*_DEFINING, Cue.FOR, Cue.ANY)
_ASSERTING = (Cue.THEN, Cue.SINCE, Cue.NONE)


class SentenceReader:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.steps: list[Step] = []
        self.last_side: list[Token] = []  # For a display that starts with a relation.
        self.is_a_level = False
        self.has_binary_logarithms = False
        self.skips_next = False

    def read(self, parts: Parts) -> None:
        self.context.time += 1
        words = prose.words_of(parts)
        self.has_binary_logarithms |= bool(prose.BINARY_LOGARITHM.search(words))
        self.context.normal_phi |= bool(prose.NORMAL_LAW.search(words))
        if "$" not in words:
            return
        tone, traits = prose.tone_of(parts), self.traits_of(parts)
        displays = [at for at, part in enumerate(parts) if prose.is_display(part)]
        done: set[int] = set()

        def read_inline(at: int, *, is_trailing: bool = False) -> None:
            if isinstance(formula := parts[at], Formula) and at not in done:
                done.add(at)
                leads = is_trailing or (bool(displays) and at < displays[-1])
                cue = _inline_cue(parts, at, is_trailing=is_trailing)
                if cue in _ASSERTING and not is_trailing and self.is_a_claim(formula):
                    for later in prose.trailing(parts, at):
                        read_inline(later, is_trailing=True)
                setting = Setting(cue, tone, formula.place, leads, *traits.get(at, ()))
                self.read_inline(formula, setting)

        for at, part in enumerate(parts):
            if isinstance(part, Formula) and part.environment:
                for later in prose.trailing(parts, at):
                    read_inline(later, is_trailing=True)
                self.read_display(
                    part, Setting(prose.cue_of_display(parts, at), tone, part.place, True)
                )
                self.context.time += 1
            else:
                read_inline(at)

    def traits_of(self, parts: Parts) -> dict[int, tuple[frozenset[Trait], bool]]:
        found: dict[int, tuple[frozenset[Trait], bool]] = {}
        for positions, traits, is_plural in prose.descriptions(parts):
            for rank, at in enumerate(positions if is_plural else positions[:1]):
                formula = parts[at]
                spelled = (
                    {t.text for t in formula.tokens} if isinstance(formula, Formula) else set()
                )
                if rank and spelled & {r"\in", "=", *("\\" + g for g in symbols.GREEK)}:
                    if Trait.INTEGER in traits or r"\in" in spelled:
                        break
                found[at] = found.get(at, (frozenset(),))[0] | traits, is_plural
                if "," in spelled:
                    break
        return found

    def is_a_claim(self, formula: Formula) -> bool:
        try:
            links = self.context.sole_reading(grouped(formula.tokens)) or ()
        except Unreadable:
            return False
        return any(map(is_a_law, links))

    def read_inline(self, formula: Formula, setting: Setting) -> None:
        try:
            items = grouped(formula.tokens)
        except Unreadable:
            return
        self.notice(items)
        sides, signs = split(items, symbols.RELATIONS)
        links = self.context.sole_reading(items) if signs and "," not in texts(items) else None
        if links and setting.cue in _ASSERTING and len(links) == len(signs):
            for sign, left, right, link in zip(signs, sides, sides[1:], links, strict=False):
                if is_a_law(link) or not bounds_in(link):
                    self.add_step(left, sign, right, _caveat(setting), is_inline=True)
        self.context.assume(items, setting)

    def notice(self, items: Items) -> None:
        """Note the names that are applied to one symbol, as `N_i(t)` is, and `1 - delta`."""
        self.is_a_level |= "1-delta" in "".join(texts(items))
        for at, item in enumerate(items):
            if is_group(item, "(") and len(item.items) == 1 and at:
                start = at - 3 if at > 2 and items[at - 2].text == "_" else at - 1
                self.context.applied.update(self.context.names_in(items[start:at]))
            if item.items:
                self.notice(item.items)

    def read_display(self, display: Formula, setting: Setting) -> None:
        try:
            found = chains(display)
        except Unreadable as error:
            self.steps.append(Step(display.place, "", caveat=str(error)))
            return
        started = self.context.time + 1
        with_remarks = [chain for chain in found if chain.remarks]
        is_shared = len(with_remarks) == 1 and with_remarks[0] in (found[0], found[-1])
        if is_shared:
            self.read_remarks(with_remarks[0].remarks, setting)
        for chain in found:
            self.notice(chain.items)
        # In `a <= u, u = ...` the definition comes second.
        for chain in sorted(found, key=lambda chain: not self.is_a_definition(chain, setting)):
            if chain.remarks and not is_shared:
                self.context.time += 1
                self.context.scope.forget_since(started)
                self.read_remarks(chain.remarks, setting)
            self.read_chain(chain, setting)
        self.skips_next = False

    def read_remarks(self, remarks: Sequence[str | Items], setting: Setting) -> None:
        parts = [part if isinstance(part, str) else Formula((), None) for part in remarks]
        traits = self.traits_of(parts)
        for at, items in enumerate(remarks):
            if not isinstance(items, str):
                cue = _inline_cue(parts, at, is_trailing=True)
                place = items[0].place or setting.place
                self.context.assume(
                    items, Setting(cue, setting.tone, place, True, *traits.get(at, ()))
                )

    def is_a_definition(self, chain: Chain, setting: Setting) -> bool:
        """Whether a chain's first link gives a name its meaning."""
        sides, signs = split(chain.items, symbols.RELATIONS)
        if signs[0].text != "=" or chain.caveat:
            return signs[0].text in symbols.DEFINING
        context, left = self.context, sides[0]
        is_applied = len(left) in (2, 4) and is_group(left[-1], "(") and left[0].text.isalpha()
        match context.sole_reading(left):
            case [Name(name)] if not names.is_unknown(name):
                earlier = context.scope.definition(name)
                is_restated = earlier is not None and context.time - earlier.time <= _RECENT
                is_recursive = len(left) == 1 and left[0].text in flat(sides[1])
                return not is_recursive and (setting.cue in _DEFINING or not is_restated)
            case [Name()] if is_applied:
                return left[0].text not in ("P", "E") and "'" not in texts(left)
        return setting.cue in _DEFINING and len(left) <= 4 and bool(left) and left[0].text.isalpha()

    def read_chain(self, chain: Chain, setting: Setting) -> None:
        sides, signs = split(chain.items, symbols.RELATIONS)
        if not sides[0]:
            sides[0] = self.last_side
        self.last_side = sides[-1]
        caveat = "a comment says to skip it" if self.skips_next else ""
        is_definition = self.is_a_definition(chain, setting)
        is_range = self.is_a_range(chain.items)
        is_assumed = setting.cue in _ASSUMING or (setting.cue in _RANGING and is_range)
        doubt = chain.caveat or _caveat(setting)
        if setting.cue in _DEFINING and not is_definition and signs[0].text == "=":
            doubt = doubt or (
                "it is an equation that the text sets up"
                if len(signs) == 1 and setting.cue is not Cue.WITH
                else ""
            )
        for number, (sign, left, right) in enumerate(zip(signs, sides, sides[1:], strict=False)):
            link = [*left, sign, *right]
            stated = replace(setting, place=sign.place)
            if caveat:
                self.steps.append(Step(sign.place, _source(link), caveat=caveat))
            elif sign.text in symbols.DEFINING or (number == 0 and is_definition):
                self.steps.append(Step(sign.place, _source(link), caveat="it is a definition"))
                cue = setting.cue if setting.cue in (*_DEFINING, Cue.WISH, Cue.IF) else Cue.DEFINE
                self.context.assume(link, replace(stated, cue=cue))
            elif is_assumed and (number == 0 or is_range):
                self.steps.append(Step(sign.place, _source(link), caveat="it is an assumption"))
                self.context.assume(link, stated)
            else:
                self.add_step(
                    left, sign, right, doubt or ("it is part of an assumption" * is_assumed)
                )
                self.context.suspect(link, stated)

    def is_a_range(self, items: Items) -> bool:
        links = self.context.sole_reading(items)
        return bool(links) and all(bounds_in(link) for link in links or ())

    def add_step(
        self, left: Items, sign: Token, right: Items, caveat: str, *, is_inline: bool = False
    ) -> None:
        items = [*left, sign, *right]
        step = Step(sign.place, _source(items), time=self.context.time, is_inline=is_inline)
        try:
            if UNCLEAR in texts(items):
                raise Unreadable("it is not clear where the formula ends")
            if sign.text not in symbols.ORDERS:
                raise Unreadable(f"`{sign.text}` is not a relation between two numbers")
            readings = [link for terms in self.context.read(items) for link in terms]
        except Unreadable as error:
            self.steps.append(replace(step, caveat=str(error)))
            return
        links = [link for link in readings if isinstance(link, Apply)]
        if self.has_binary_logarithms and r"\log" in flat(items):
            caveat = caveat or "the text may mean logarithms to base 2"
        mentioned = frozenset[str]().union(*(link.names for link in links))
        facts = relevant(mentioned, self.context.scope.mentioning)
        caveat = caveat or ("" if links else "it bounds nothing")
        self.steps.append(replace(step, readings=links, caveat=caveat, facts=facts))


def _source(items: Items) -> str:
    return compact(latex(items))


def _caveat(setting: Setting) -> str:
    if setting.tone.hedge:
        return f'the sentence says "{setting.tone.hedge}"'
    return "the text asks for it rather than asserts it" if setting.cue is Cue.WISH else ""


def _inline_cue(parts: Parts, at: int, *, is_trailing: bool) -> Cue:
    cue = prose.cue_of(parts, at)
    neighbours = (parts[at - 2 : at], parts[at + 1 : at + 3][::-1])
    if any(
        len(pair) == 2 and isinstance(pair[0], Formula) and pair[1] == "or" for pair in neighbours
    ):
        return Cue.WISH
    if is_trailing:
        return Cue.SINCE if cue in (Cue.NONE, Cue.THEN, Cue.WISH) else cue
    is_set_off = at >= 2 and parts[at - 1] == "," and isinstance(parts[at - 2], Formula)
    is_last = at == len(parts) - 1 or parts[at + 1] in ("holds", "for", "where", "so")
    if is_set_off and is_last and cue in (Cue.FOR, Cue.ANY, Cue.IF, Cue.SINCE, Cue.WITH):
        return Cue.THEN  # `For x > 0, log(x) < x.`
    return cue
