"""The word that governs each formula of a sentence: `let`, `if`, `then`, `where`."""

from enum import Enum

from bounds.readers.documents import Formula
from bounds.referee.prose import Parts, is_display


class Cue(Enum):
    """Each value lists the words."""

    LET = "let fix fixed consider"
    DEFINE = "set define defined write denote choose take pick put select abbreviate introduce"
    ASSUME = "assume assuming assumed suppose supposing throughout"
    WHERE = "where here"
    WITH = """with choosing setting taking letting picking putting writing defining denoting
        plugging substituting inserting replacing choice given"""
    ANY = "all any every each arbitrary"
    FOR = "for over"
    IF = "if when whenever provided once case cases regime"
    SINCE = "since because as using use uses used note recall recalling noting observe fact"
    AT = "at"
    ASIDE = "attained achieved"  # Also `both sides vanish at x = 0`.
    EXISTS = "exists exist some"
    THEN = """then hence thus therefore so gives give giving yields yield yielding get gets obtain
        obtains implies imply implying shows show conclude follows prove proves claim becomes
        find see deduce leads means have has satisfies satisfy reads arrive which check verify
        ensures guarantees"""
    WISH = """need needs want wants require requires requiring iff
        equivalent equivalently whether unless until solve solves solving suffices enough
        sufficient must violates solution equating equation"""
    EITHER = "either"  # Also a formula beside `or`.
    NONE = ""


_CUES = {word: cue for cue in Cue for word in cue.value.split()}
# These govern a clause of their own, which a comma ends.
_SUBORDINATE = (
    Cue.FOR,
    Cue.IF,
    Cue.ANY,
    Cue.SINCE,
    Cue.WITH,
    Cue.AT,
    Cue.ASIDE,
    Cue.EXISTS,
    Cue.WISH,
)
_COMMANDING = (Cue.LET, Cue.DEFINE, Cue.ASSUME)
_DECLARING = (*_COMMANDING, Cue.IF, Cue.WHERE, Cue.ANY, Cue.FOR, Cue.EXISTS)
_CONTINUES_A_LIST = frozenset(("and", "a", "an", "integer", "integers", "real", "positive"))
_EQUATING = frozenset(("set", "setting", "let", "letting"))
_LEADING = frozenset(("that", "and", "satisfying", "condition", "following", "hold", "holds"))
_RESULTS = frozenset(("inequality", "inequalities", "estimate", "fact", "identity", "lemma"))
_NEGATIONS = frozenset(("not", "longer", "never", "cannot"))
_TIGHTNESS = frozenset(("equality", "tight", "attained", "sharp"))
_SUPPOSING = frozenset(("that", "assume", "assuming", "suppose", "if", "assumption"))
_CONSEQUENCES = frozenset(("then", "so", "hence", "thus", "therefore", "which"))
_FORMULA = "$"


def cues_of(parts: Parts) -> dict[int, Cue]:
    """By the position of each formula."""
    words = [part if isinstance(part, str) else _FORMULA for part in parts]
    found: dict[int, Cue] = {}
    cue = Cue.NONE
    outer = None  # In `suppose that for all t, A`, the cue to go back to after the quantifier.
    for at, part in enumerate(parts):
        before, after = [""] * 4 + words[max(at - 4, 0) : at], [*words[at + 1 : at + 3], "", ""]
        if is_display(part):
            found[at], cue = _of_a_display(cue, before), Cue.NONE
        elif isinstance(part, Formula):
            found[at] = _of_an_inline_formula(cue, before, after)
        elif part == ";":
            cue = Cue.NONE
        elif part in (",", ":"):
            ends_the_clause = after[0] not in (_FORMULA, *_CONTINUES_A_LIST)
            cue = Cue.THEN if ends_the_clause and cue in _SUBORDINATE else cue
        elif part == "so" and after[0] == "that" and _is_being_chosen(cue, parts[at - 1]):
            cue = Cue.ASSUME
        else:
            inner = _after_a_word(cue, part, before[-4:], after[0])
            is_supposed = cue is Cue.ASSUME or (cue is Cue.IF and "then" in words[at:])
            if part == "for" and is_supposed and {*before[-2:]} & _SUPPOSING:
                outer = cue
            elif part in _CONSEQUENCES:
                outer = None
            cue = inner
        if outer and found.get(at) is Cue.THEN:
            found[at] = outer
    return found


def as_trailing(cue: Cue) -> Cue:
    """What follows a step and explains it is granted, as in `which needs n >= 3`."""
    return Cue.SINCE if cue in (Cue.NONE, Cue.THEN, Cue.WISH) else cue


def _after_a_word(outer: Cue, word: str, before: list[str], after: str) -> Cue:
    cue, previous = _CUES.get(word), before[-1]
    match word:
        case "that" if previous == "enough" and before[-2] in ("large", "small"):
            return Cue.ASSUME
        case "that" | "where" | "of" if previous in ("event", "events") or (previous, word) == (
            "probability",
            "that",
        ):
            return Cue.WISH
        case "event" if after == _FORMULA:
            return Cue.WISH
        case "that" if previous == "such":
            return outer if outer is Cue.EXISTS else Cue.ASSUME
        case "constant" if "there" in before and outer is Cue.NONE:
            return Cue.EXISTS
        case "as" if previous in ("long", "soon"):
            return Cue.IF
        case "as" if previous not in ("", ",") or after != _FORMULA:
            return outer
        case "satisfying":
            return outer if outer in _DECLARING else Cue.ASSUME
        case "satisfies" | "satisfy" | "has" | "have" if outer in _DECLARING:
            return Cue.THEN if previous in ("we", "one", ",") else outer
        case "for" if after in ("example", "instance") or "write" in before[-2:]:
            return outer
        case "for" if after == "some" and outer in _COMMANDING:  # A parameter of the hypothesis.
            return outer
        case "at" | "with" if after in ("most", "least", "probability", "high", "respect"):
            return outer
        case "with" if outer in _DECLARING and previous != ",":  # `Let n be an integer with`
            return outer
        case "at" if after == _FORMULA and previous not in ("", ",", "evaluating"):
            return Cue.ASIDE
        case "some" | "fixed" | "any" | "all" | "every" | "each" if outer in _COMMANDING:
            return outer
        case "some" if previous == "is" and after == _FORMULA and before[-2] != "there":
            return outer
        case "and" if previous == "," and outer is Cue.EXISTS and after in ("there", "we", "the"):
            return Cue.NONE
        case "some" if previous not in ("for", "with") and after not in (_FORMULA, "constant"):
            return outer
        case "is" if outer is Cue.WISH and after in ("at", "bounded"):  # `What we need is at most`
            return Cue.THEN
        case "is" if "solution" in before and after in (_FORMULA, "given"):
            return Cue.THEN
        case "condition" if previous in ("order", "optimality"):
            return Cue.WISH
        case "have" | "satisfy" if previous == "must":
            return Cue.WISH
        case "ensure" | "guarantee":
            return Cue.WISH if previous == "to" else Cue.THEN
        case _ if word in _RESULTS and outer is Cue.WISH:  # `We need the inequality`
            return Cue.THEN
        case "if" if previous == "only":
            return Cue.WISH
        case "not" if after == _FORMULA:
            return Cue.WISH
    if cue in (Cue.IF, Cue.FOR) and not _TIGHTNESS.isdisjoint(before):
        return Cue.ASIDE
    return outer if cue is None else cue if _NEGATIONS.isdisjoint(before[-2:]) else Cue.WISH


def _is_being_chosen(cue: Cue, previous: str | Formula) -> bool:
    """`Choose n so that`, but not `Choose n = 4, so that`."""
    is_settled = isinstance(previous, Formula) and any(t.text == "=" for t in previous.tokens)
    return previous != "," and not is_settled and cue in (Cue.DEFINE, Cue.LET, Cue.WITH)


def _of_a_display(cue: Cue, before: list[str]) -> Cue:
    """A display is asserted, unless the words just before it say otherwise."""
    before = before[-4:]
    previous = before[-2] if before[-1] == ":" else before[-1]
    if previous == ",":
        is_inserted = cue is Cue.ASSUME and "for" in before  # `Suppose that, for all x,`
        return cue if is_inserted else Cue.THEN
    if before[-2:] == [",", "and"] and cue in _SUBORDINATE and cue is not Cue.IF:
        return Cue.THEN
    if cue in (Cue.LET, Cue.DEFINE, Cue.WITH) and previous in _EQUATING:
        return Cue.DEFINE
    if cue in (Cue.LET, Cue.DEFINE):
        return Cue.WHERE  # A definition if it looks like one: `we can write` starts a claim.
    if (
        cue in (Cue.ANY, Cue.FOR)
        and _FORMULA not in before
        and not _CUES.keys().isdisjoint(before[-3:])
    ):
        return cue  # `for any step size`
    is_led = (
        previous in _CUES and previous not in ("case", "cases", "regime", "choice")
    ) or previous in _LEADING
    return cue if is_led or cue in (Cue.WISH, Cue.WHERE, Cue.EITHER) else Cue.THEN


def _of_an_inline_formula(cue: Cue, before: list[str], after: list[str]) -> Cue:
    if [_FORMULA, "or"] in (before[-2:], after[1::-1]):
        return Cue.EITHER
    if ["from", "to"] == [before[-1], after[0]] or before[-3:] == ["from", _FORMULA, "to"]:
        return Cue.WISH  # The ends of a sum.
    is_set_off = before[-2:] == [_FORMULA, ","] and after[0] in ("", "holds", "for", "where", "so")
    return Cue.THEN if is_set_off and cue in _SUBORDINATE else cue  # `If A, B.`
