r"""What `x \in S` and `X \sim L` say, in the claim language."""

import re
from collections.abc import Callable

from bounds.readers import symbols
from bounds.readers.cursor import Items, is_bracket, split, texts, unbraced
from bounds.readers.groups import flat, latex
from bounds.readers.tokens import Token
from bounds.terms import Apply, Chain, Number, Term, any_of, call, equal
from bounds.terms.errors import Unreadable
from bounds.vocabulary.laws import LAWS

Reader = Callable[[Items], Term]

_INFINITE = ([r"\infty"], ["+", r"\infty"], ["-", r"\infty"])
_SIGNS = {"+": ">=", "++": ">", ">0": ">", ">=0": ">=", "0": ">=", "0+": ">=", "+0": ">="}


def dimensions(items: Items) -> list[Items] | None:
    r"""The `d` of `\mathbb{R}^d` or `[0, 1]^d`, or the `m` and `n` of `\mathbb{R}^{m \times n}`."""
    items = unbraced(items)
    if "^" not in texts(items[:-1]):
        return None
    at = texts(items).index("^")
    space, size = "".join(flat(items[:at])), unbraced(items[at + 1 : at + 2])
    is_numeric = re.match(r"\{?(\\math(bb|bf)\{?[RS]|R\b|\[|\\\{[-+01])", space)
    is_a_size = any(text.isalnum() for text in flat(size)) and texts(size)[0] not in (
        "+",
        ">",
        ">=",
    )
    return [*split(size, (r"\cdot",))[0]] if is_numeric and is_a_size else None


def is_a_simplex(items: Items) -> bool:
    r"""Such as `\Delta_K` or `\Delta(A)`."""
    return texts(unbraced(items)[:2]) in (["Delta", mark] for mark in "_^(")


def membership(element: Term, items: Items, read: Reader) -> list[Term]:
    match items := unbraced(items):
        case [Token(text="(" | "[", close=")" | "]") as interval]:
            return _in_interval(element, interval, read)
        case [Token(text=r"\{") as listed] if not {":", "|", r"\mid"} & set(texts(listed.items)):
            return _in_list(element, split(listed.items, (",",))[0], read)
    spelled = "".join(t for t in flat(items) if t not in ("{", "}", r"\mathbb", r"\mathbf"))
    letter, marks = spelled[:1], spelled[1:]
    sign = marks.replace("_", "").replace("^", "")
    integer: list[Term] = [call("integer", element)] if letter != "R" else []
    if letter in ("N", "Z") and (sign in ("+", "*", ">=1") or marks == r"\setminus\{0\}"):
        is_doubtful = letter == "Z" and marks in ("_+", r"\setminus\{0\}", "^*")
        if not is_doubtful:
            return [*integer, element >= 1]
    if letter in ("N", "Z", "R") and sign in _SIGNS and marks[0] in "_^":
        return [*integer, call(_SIGNS[sign], element, 0)]
    if letter in ("N", "Z", "R") and sign[:2] == ">=" and sign[2:].isdecimal():
        return [*integer, element >= int(sign[2:20])]
    if spelled in ("N", "Z", "R"):
        return [*integer, element >= 0] if letter == "N" else integer
    raise Unreadable(f"cannot read the set `{latex(items)}`")


def _in_interval(element: Term, interval: Token, read: Reader) -> list[Term]:
    match split(interval.items, (",", ";"))[0]:
        case [count] if interval.text + interval.close == "[]":
            return [call("integer", element), element >= 1, element <= read(count)]
        case [low, high]:
            links: list[Term] = []
            if texts(low) not in _INFINITE:
                links.append(call("<" if interval.text == "(" else "<=", read(low), element))
            if texts(high) not in _INFINITE:
                links.append(call("<" if interval.close == ")" else "<=", element, read(high)))
            return [Chain("and", links)] if len(links) == 2 else links
    raise Unreadable(f"cannot read the interval `{latex([interval])}`")


def _in_list(element: Term, members: list[list[Token]], read: Reader) -> list[Term]:
    dots = [at for at, member in enumerate(members) if _is_dots(member)]
    if not dots:
        return [any_of(equal(element, read(member)) for member in members)]
    before, after = [*map(read, members[: dots[0]])], members[dots[0] + 1 :]
    first = before[0] if before else None
    if first is not None and first.names and len(before) == len(dots) == len(after) == 1:
        return [call("integer", element), element >= first, element <= read(after[0])]
    if isinstance(first, Number) and first.value.denominator == 1 and len(dots) == 1:
        counted = [Number(first.value + step) for step in range(len(before))]
        if before == counted:
            upper = [element <= read(member) for member in after[-1:]]
            return [call("integer", element), element >= first, *upper]
    raise Unreadable("cannot tell what the dots leave out")


def _is_dots(items: Items) -> bool:
    return texts(items) == [r"\dots"]


def law(items: Items, read: Reader) -> Term:
    title, parameters = items, []
    if items and (is_bracket(items[-1]) or items[-1].text == "["):
        title, inside = items[:-1], items[-1].items
        if len(inside) == 1 and inside[0].text == "[":
            inside = inside[0].items
        parameters = [read(piece) for piece in split(inside, (",",))[0] if piece]
    elif "_" in texts(items):
        at = texts(items).index("_")
        title, parameters = items[:at], [read(items[at + 1 : at + 2])]
    words = (text for text in flat(title) if text.isalpha() or text in symbols.APPLIED)
    spelled = "".join(words).lstrip("\\").lower()
    for head, record in LAWS.items():
        if spelled in (head.lower(), *record.spellings) and items[-1].text != r"\{":
            if record.from_latex and len(parameters) == len(record.parameters):
                return Apply(head, record.from_latex(*parameters))
            return Apply(head, parameters)
    raise Unreadable(f"cannot read the law `{latex(items)}`")
