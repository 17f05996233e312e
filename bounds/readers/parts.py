"""What all of the grammar shares: its state, scripts, and the parts that it cannot read."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from bounds.readers import symbols
from bounds.readers.cursor import Cursor, Items, is_group, split, texts, unbraced
from bounds.readers.entries import applied
from bounds.readers.groups import COMMA_IN_DOUBT, compact, flat, latex
from bounds.readers.notation import Forks, Gloss, Notation, Usage
from bounds.readers.tokens import Token
from bounds.terms import Symbol, Term, fresh
from bounds.terms.errors import Unreadable

MAX_OPERANDS = 1000
SIGNS = ("+", "-")
LATTICE = {r"\wedge": "min", r"\vee": "max"}
# No one value can stand for a term with these in it.
_VALUELESS = symbols.commands(r"pm mp infty dots? quad implies iff forall exists mid") | {
    *symbols.RELATIONS, *"()[]{}|,;:&", r"\{", r"\}", r"\|", "\\\\", COMMA_IN_DOUBT,
}  # fmt: skip
_ASYMPTOTIC = re.compile(r"(?<![A-Za-z])(O|o|\\Omega|\\omega|\\Theta) (_ \S+ )?\(")
DECORATIONS = frozenset((*symbols.ACCENTS, *symbols.FONTS))
_MAY_BE_RANDOM = ("Term", "history", "rest")


def is_digit(token: Token) -> bool:
    return len(token.text) == 1 and token.text in "0123456789"


def end_of_product(items: Items, start: int) -> int:
    """Where the next `+` or `-` stands that is not part of a factor."""
    for at in range(start + 1, len(items)):
        is_a_sign = items[at].text in (*SIGNS, *LATTICE)
        if is_a_sign and not _wants_an_operand(items, at):
            return at
    return len(items)


def _wants_an_operand(items: Items, at: int) -> bool:
    r"""Of what comes before this place, such as `/` or `\sum_{i=1}^n`."""
    if items[at - 1].text in ("^", "_", "/", r"\cdot"):
        return True
    while at > 2 and items[at - 2].text in ("^", "_"):
        at -= 2
    return items[at - 1].text in BINDING


def is_a_statement(items: Items) -> bool:
    r"""Unlike the set `x : x > 0`."""
    signs = set(texts(items))
    is_bound = not signs.isdisjoint(symbols.QUANTIFIERS)
    is_a_set = any(item.text in (":", "|", r"\mid") and not item.close for item in items)
    return is_bound or not (is_a_set or signs.isdisjoint(symbols.RELATIONS))


OF_FUNCTIONS = re.compile(r"mathcal|^L\b|^T ?V$|[A-Z]{2}|^\\psi")  # The subscript of their norm.


def is_a_weight(script: Items) -> bool:
    """Whether the subscript of a norm or an inner product is a matrix."""
    first = next((text for text in flat(script) if text.isalpha()), "?")
    is_a_matrix = first[0].isupper() or not {r"\nabla", r"\top"}.isdisjoint(flat(script))
    return is_a_matrix and texts(script) != ["F"] and not OF_FUNCTIONS.search(latex(script))


def has_relation(items: Items) -> bool:
    return not symbols.RELATIONS.isdisjoint(texts(items))


BINDING = symbols.OPERATORS | symbols.EXTREMA
_BOUND = re.compile(
    r"^\\(?:sum|prod|lim\w*|max|min|sup|inf) _ (?:\{ )?\\?(\w+)(?: =| \\in| \\to|$)"
)


def bound_in(items: Items) -> set[str]:
    """The letters that the operators of a product bind."""
    bound: set[str] = set()
    for sign, mark, limits in zip(items, items[1:], items[2:], strict=False):
        if mark.text == "_" and (sign.text in BINDING or r"\sim" in flat([limits])):
            first = split(unbraced([limits]), ("=", r"\in", r"\sim"))[0][0]
            bound.update(
                x.text for x, y in zip([*first], ["", *texts(first)], strict=False) if y != "_"
            )
    return bound


def stands_in(items: Items, letters: set[str]) -> bool:
    """Whether one of the letters stands free and bare in a product."""
    letters = set() if r"\int" in texts(items) else letters - bound_in(items)
    for at, item in enumerate(items):
        is_bare = texts(items[at + 1 : at + 2]) != ["_"] and latex(items[at + 1 : at + 3]) != "^ *"
        if (item.text in letters and is_bare) or stands_in(item.items, letters):
            return True
    return False


class Parts(ABC):
    def __init__(self, notation: Notation, forks: Forks, formula: Items) -> None:
        self.notation, self.forks, self.formula = notation, forks, formula
        self.depth = self.operands = 0
        self.indices: list[str] = []  # Of the binders that enclose this point.
        self.bases: dict[str, Term | None] = {}

    @abstractmethod
    def expression(self, items: Items) -> Term: ...

    @abstractmethod
    def event(self, items: Items) -> Term: ...

    def count(self) -> None:
        self.operands += 1
        if self.operands > MAX_OPERANDS:
            raise Unreadable(f"the formula has more than {MAX_OPERANDS:,} operands")

    @contextmanager
    def binding(self, indices: Sequence[Symbol]) -> Iterator[None]:
        outer = self.indices
        self.indices = [*outer, *(index.name for index in indices)]
        yield
        self.indices = outer

    def new_index(self, letter: str, taken: Iterable[str]) -> Symbol:
        """A plain letter, so that it can be set into the text's own notation."""
        used = {*self.indices, *taken}
        return Symbol(
            next((x for x in (letter, *"jklmuvyz") if x not in used), fresh(letter, used).name)
        )

    def opaque(self, items: Items, stem: str = "Term", extra: Sequence[Term] = ()) -> Term:
        """An unknown function of the small letters that are free in `items`, and of `extra`."""
        if not self.notation.in_document:  # It is refused later, unless it is one of two readings.
            return Symbol(f"Term:{compact(latex(items))}")
        self.count()
        words, arguments, hidden = latex(items).split(), [], set()
        bound = _BOUND.findall(latex(items[:3]))
        around = zip(["", *words], words[:], [*words[1:], ""], strict=False)
        for at, (before, word, after) in enumerate(around):
            letter = word.lstrip("\\") if word[1:] in symbols.GREEK else word
            if not (letter in symbols.GREEK or (len(letter) == 1 and letter.isalpha())):
                continue
            is_plain = after not in ("_", "'") and before not in DECORATIONS
            is_plain &= words[at + 1 : at + 3] != ["^", "*"]
            is_plain &= after != "(" or not self.notation.has(letter, Usage.APPLIED)
            is_small = letter.islower() and letter not in ("e", "pi", *bound)
            if letter in self.indices or (is_plain and is_small):
                words[at] = "#"
                arguments.append(Symbol(letter))
            if not (is_plain and words[at] == "#"):
                hidden.add(letter)
        written = compact(" ".join(words))
        name = f"{stem}:{written}" + "@" * len(extra)
        if name not in self.notation.entries:
            is_random = stem in _MAY_BE_RANDOM and bool(hidden)
            self.notation.entries[name] = Gloss(written, True, is_random, hidden=(*sorted(hidden),))
        return applied(name, [*arguments, *extra])

    def unread(self, items: Items, fault: Unreadable) -> Term:
        """In a document, a term that cannot be read does not cost the rest of its formula."""
        outside = {item.text for item in items if not item.close} - {r"\infty"}
        if "|" in outside and "| _" in latex(items):  # The bar of a value at a point.
            outside.remove("|")
        is_valueless = not items or not _VALUELESS.isdisjoint(outside)
        is_prose = any(text.startswith(symbols.QUOTE) for text in outside)
        is_vague = _ASYMPTOTIC.search(latex(items)) or {r"\pm", r"\mp"} & set(flat(items))
        is_infinite = r"\infty" in texts(items[:1])
        if is_valueless or is_prose or is_vague or is_infinite or not self.notation.in_document:
            raise fault
        return self.opaque(items)

    def script(self, cursor: Cursor) -> Items:
        r"""TeX takes one symbol, though the author of `x^10` meant two."""
        start, first = cursor.at, cursor.peek()
        script = cursor.argument()
        if is_digit(first) and self.digit_follows(cursor):
            if self.forks.other_way():
                return script
            while self.digit_follows(cursor):
                cursor.take()
        elif first.text in symbols.FONTS or first.text in symbols.ACCENTS or first.text == r"\sqrt":
            cursor.take()
        elif first.text == r"\frac":
            cursor.take(), cursor.take()
        elif is_group(first, "("):
            raise Unreadable(f"put braces around the script `{latex([first])}`")
        else:
            return script
        return cursor.since(start)

    def scripts(self, cursor: Cursor) -> dict[str, Items]:
        """What stands below and above, by its mark."""
        found: dict[str, Items] = {}
        while cursor.peek().text in {"_", "^"} - found.keys():
            mark = cursor.take().text
            found[mark] = unbraced(self.script(cursor))
        return found

    def digit_follows(self, cursor: Cursor) -> bool:
        return is_digit(cursor.peek()) and not cursor.peek().gap
