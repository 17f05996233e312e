"""Writes terms in the plain claim language, so that they read back the same."""

from fractions import Fraction

from flint import fmpq

from bounds.terms import FALSE, RELATIONS, TRUE, Apply, Chain, Number, Phrase, Symbol, Term

# How tightly each operator binds. The parser reads by the same table.
BINDING = {
    "or": 1, "and": 2, "not": 3, **dict.fromkeys((*RELATIONS, "in", "~"), 4),
    "+": 5, "-": 5, "*": 6, "/": 6, "neg": 7, "^": 8,
}  # fmt: skip
ATOM = 9


def binding(term: Term) -> int:
    """How tightly the outermost operator binds."""
    match term:
        case Number(value) if not term.digits and value.denominator != 1:
            return BINDING["/"]
        case Number(value) if value < 0:
            return BINDING["neg"]
        case Chain() | Apply("integer") | Apply("and" | "or", ()):
            return BINDING["<"]
        case Apply("implies" | "forall") | Phrase():
            return 0
        case Apply(head):
            return BINDING.get(head, ATOM)
    return ATOM


def rational(value: Fraction) -> str:
    return str(fmpq(*value.as_integer_ratio()))  # Python refuses to print long integers.


def _above(term: Term, level: int) -> str:
    return text(term) if binding(term) > level else f"({text(term)})"


def _right(term: Term, level: int) -> str:
    written = _above(term, level)
    return f"({written})" if written.startswith("-") else written


def text(term: Term) -> str:
    level = binding(term)
    match term:
        case Number(value):
            return term.digits or rational(value)
        case Symbol(name) | Apply("pi" | "e" as name):
            return name
        case Phrase(words, args):
            return words.format(*map(text, args))
        case Chain(_, (first, *rest)):
            links = (link for link in rest if isinstance(link, Apply))
            return text(first) + "".join(f" {link.head} {text(link.args[1])}" for link in links)
        case Apply("and" | "or" as head, parts):
            if term in (TRUE, FALSE):
                return "0 = 0" if term == TRUE else "0 = 1"
            return f" {head} ".join(_above(part, level) for part in parts)
        case Apply("not", (inner,)):
            return f"not ({text(inner)})"
        case Apply("neg", (inner,)):
            return f"-{_above(inner, level)}"
        case Apply("integer", (inner,)):
            return f"{text(inner)} in Integers"
        case Apply("^", (base, exponent)):
            return f"{_above(base, level)}^{_above(exponent, level)}"
        case Apply("+" | "-" | "*" | "/" as head, (left, right)):
            sign = f" {head} " if head in "+-" else head
            return _above(left, level - 1) + sign + _right(right, level)
        case Apply(head, (left, right)) if head in BINDING or head == "implies":
            return f"{_above(left, level)} {head} {_above(right, level)}"
        case Apply("forall", (body, index)):
            return f"for all {text(index)}: {text(body)}"
        case Apply("list", members):
            return f"[{', '.join(map(text, members))}]"
        case Apply("indicator", (event,)):
            return f"[{text(event)}]"
        case Apply("at", (symbol, *indices)):
            return f"{text(symbol)}({', '.join(map(text, indices))})"
        case Apply(head, args):
            return f"{head}({', '.join(map(text, args))})"
    raise TypeError(f"{type(term).__name__} is not a kind of term")
