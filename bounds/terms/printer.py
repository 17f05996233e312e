"""Writes terms in the plain claim language, so that they read back the same."""

from fractions import Fraction

from flint import fmpq

from bounds.terms import FALSE, RELATIONS, TRUE, Apply, Chain, Number, Phrase, Sort, Symbol, Term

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
        case Apply("forall") if is_declaration(term):
            return BINDING["<"]
        case Apply("implies") | Apply("forall", (_, _)) | Phrase():
            return 0
        case Apply(head):
            return BINDING.get(head, ATOM)
    return ATOM


def is_declaration(term: Term) -> bool:
    """Such as `X[i] ~ ...` or `S[k] = ...`, whose "for all" goes without saying."""
    match term:
        case Apply("forall", (Apply("~", (Apply("at", (_, i)), _)), j, Number(1), Apply("inf"))):
            return i == j
        case Apply("forall", (Apply("=", (Apply("at" | "apply"), _)), Symbol(sort=Sort.REAL))):
            return True
        case Apply("forall", (inner, Symbol(sort=Sort.REAL))):
            return is_declaration(inner)
    return False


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
        case Symbol(name) | Apply("pi" | "e" | "inf" as name):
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
        case Apply("in", (name, Apply(set_name))):
            return f"{text(name)} in {set_name}"
        case Apply("^", (base, exponent)):
            return f"{_above(base, level)}^{_above(exponent, level)}"
        case Apply("+" | "-" | "*" | "/" as head, (left, right)):
            sign = f" {head} " if head in "+-" else head
            return _above(left, level - 1) + sign + _right(right, level)
        case Apply(head, (left, right)) if head in BINDING or head == "implies":
            return f"{_above(left, level)} {head} {_above(right, level)}"
        case Apply("forall", (body, *_)) if is_declaration(term):
            return text(body)
        case Apply("forall", (body, index)):
            return f"for all {text(index)}: {text(body)}"
        case Apply("list", members):
            return f"[{', '.join(map(text, members))}]"
        case Apply("at" | "apply", (symbol, *indices)):
            return f"{text(symbol)}[{', '.join(map(text, indices))}]"
        case Apply("P|" | "E|" as head, (subject, condition)):
            return f"{head[0]}({text(subject)} | {text(condition)})"
        case Apply("norm_1" | "norm_inf" as head, (vector,)):
            return f"norm({text(vector)}, {head.removeprefix('norm_')})"
        case Apply("norm_by", (vector, matrix)):
            return f"norm({text(vector)}, {text(matrix)})"
        case Apply(head, args):  # `Bounded/4` is the `Bounded` that takes four arguments.
            return f"{head.partition('/')[0]}({', '.join(map(text, args))})"
    raise TypeError(f"{type(term).__name__} is not a kind of term")
