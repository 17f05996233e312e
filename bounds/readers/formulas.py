r"""LaTeX formulas: relations, chains and lists of them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from bounds.language.claims import Claim
from bounds.readers import names, sets, symbols
from bounds.readers.cursor import Items, is_bracket, split, texts, unbraced
from bounds.readers.expressions import within_limits
from bounds.readers.groups import grouped, latex
from bounds.readers.letters import Letters
from bounds.readers.notation import Forks, Notation, every_reading
from bounds.readers.symbols import QUOTE, RELATIONS
from bounds.readers.tokens import Token, tokenize
from bounds.terms import TRUE, Apply, Chain, Term, all_of, any_of, call
from bounds.terms.errors import Unreadable

_SEPARATORS = (",", ";", r"\quad", QUOTE + "and")
_DIRECTIONS = {"<": "up", "<=": "up", ">": "down", ">=": "down"}


def read_formula(source: str, declared: Sequence[Term] = ()) -> list[Term]:
    r"""One expression, or each statement of a list such as `a, b > 0`.

    `declared` are the givens before it, whose names are thus no functions. Raises `Unreadable`,
    with two readings if there are several.
    """
    if "%" in source.replace(r"\%", ""):
        raise Unreadable("`%` starts a comment in LaTeX", source, source.index("%"))
    numbers = {name for given in declared for name in given.names}
    notation = Notation(numbers, Claim((*declared,), TRUE).variables)
    items = grouped(tokenize(source.strip().strip("$")), words=numbers)
    items = [item for item in items if item.text not in ("&", "\\\\")]
    first, *others = readings(items, notation)
    if others:
        raise Unreadable(f"ambiguous: either {_shown(first)} or {_shown(others[0])}; add brackets")
    for name in sorted(name for term in first for name in term.names):
        if names.is_unknown(name):
            raise Unreadable(f"the claim language has no value for `{names.shown(name)}`")
    return first


@contextmanager
def failing_as_unreadable() -> Iterator[None]:
    """A bug in the reader costs one formula, and not the run."""
    try:
        yield
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Unreadable(f"the reader failed on this formula: {error!r}") from error


def readings(items: Items, notation: Notation) -> list[list[Term]]:
    """Every reading of a grouped formula, the usual precedence first."""

    def read(forks: Forks) -> list[Term]:
        return [*map(within_limits, Statements(notation, forks, items).statements(items))]

    with failing_as_unreadable():
        return every_reading(read)


def _shown(reading: list[Term]) -> str:
    text = ", ".join(map(str, reading))
    for name in sorted({n for term in reading for n in term.names if names.is_unknown(n)}):
        text = text.replace(name, names.shown(name))
    return f"`{text}`"


def has_relation(items: Items) -> bool:
    return not RELATIONS.isdisjoint(texts(items))


class Statements(Letters):
    def event(self, items: Items) -> Term:
        return all_of(self.statements(items, (",", QUOTE + "and", r"\cap")))

    def statements(self, items: Items, separators: Collection[str] = _SEPARATORS) -> list[Term]:
        items = list(unbraced(items))
        while items and items[-1].text in (".", ",", ";"):
            items.pop()
        if len(items) == 1 and is_bracket(items[0]) and has_relation(items[0].items):
            return self.statements(items[0].items, separators)
        alternatives, _ = split(items, (QUOTE + "or",))
        if len(alternatives) > 1:
            if any(item.text in separators for item in items):
                raise Unreadable("`or` next to `and` or a comma needs brackets")
            return [any_of(all_of(self.statements(part)) for part in alternatives)]
        if not has_relation(items) and not any(item.text in separators for item in items):
            return [self.expression(items)]
        pieces = [piece for piece in split(items, separators)[0] if piece]
        return [statement for chain in _distributed(pieces) for statement in self.chain(chain)]

    def chain(self, items: Items) -> list[Term]:
        sides, signs = split(items, RELATIONS)
        if not signs:
            return self.statements(items)
        if any({r"\wedge", r"\vee"} & set(texts(side)) for side in sides[1:-1]):
            raise Unreadable(r"ambiguous: between relations, `\wedge` may be `and` or a minimum")
        tail: list[Term] = []
        if signs[-1].text in (r"\in", r"\sim"):
            sign, last = signs.pop(), sides.pop()
            subject = self.expression(sides[-1])
            if sign.text == r"\in":
                tail = sets.membership(subject, last, self.expression)
            else:
                tail = [call("~", subject, sets.law(last, self.expression))]
        if signs and texts(sides[-1]) == [r"\infty"] and signs[-1].text == "<":
            del sides[-1], signs[-1]
        if signs and texts(sides[0]) == ["-", r"\infty"] and signs[0].text == "<":
            del sides[0], signs[0]
        terms = [self.expression(side) for side in sides] if signs else []
        links = [link(sign, *pair) for sign, pair in zip(signs, pairwise(terms), strict=True)]
        return [Chain("and", links), *tail] if len(links) > 1 else [*links, *tail]


def link(sign: Token, left: Term, right: Term) -> Apply:
    if sign.text in symbols.DEFINING:
        return call("=", left, right) if sign.text == ":=" else call("=", right, left)
    if sign.text not in symbols.ORDERS:
        raise Unreadable(f"`{sign.text}` is not a relation between two numbers")
    return call(sign.text, left, right)


def _distributed(pieces: list[list[Token]]) -> list[list[Token]]:
    """Write out the lists in `a, b > 0` and `0 < a, b < 1`."""
    chains: list[list[Token]] = []
    waiting: list[list[Token]] = []
    opening: list[Token] = []  # The `0 <` of `0 < a, b < 1`.
    for at, piece in enumerate(pieces):
        sides, signs = split(piece, RELATIONS)
        if not signs and not (len(piece) == 1 and has_relation(piece[0].items)):
            waiting.append(piece)
        elif len(signs) == 1 and not waiting and _opens_a_list(piece, pieces[at + 1 :]):
            opening, waiting = [*sides[0], signs[0]], [sides[1]]
        else:
            chains += [[*opening, *name, *piece[len(sides[0]) :]] for name in (*waiting, sides[0])]
            opening, waiting = [], []
    if opening:
        return chains + [[*opening, *name] for name in waiting]
    if waiting:
        raise Unreadable(f"nothing is said of `{latex(waiting[-1])}`")
    return chains


def _opens_a_list(piece: Items, later: list[list[Token]]) -> bool:
    (bound, name), (sign,) = split(piece, RELATIONS)
    if not later or not bound or not _is_a_name(name) or any(map(str.isalpha, texts(bound))):
        return False
    closing = next((other for other in later if has_relation(other)), None)
    if closing is None or sign.text not in _DIRECTIONS:
        return sign.text in _DIRECTIONS
    sides, signs = split(closing, RELATIONS)
    same_way = _DIRECTIONS.get(signs[0].text) == _DIRECTIONS[sign.text]
    return same_way and len(signs) == 1 and _is_a_name(sides[0]) and texts(sides[0]) != texts(name)


def _is_a_name(items: Items) -> bool:
    letters = [item for item in items if item.text not in symbols.ACCENTS]
    return bool(letters) and letters[0].text.isalpha() and texts(letters[1:2]) in ([], ["_"], ["'"])
