"""A formula's skeleton: the same formula, with a name for each part that is not plain arithmetic.

`x_t` becomes the name `x_t`. An expectation, a norm or a sum of entries becomes an *unknown*, whose
name holds its kind and its text. Scopes keep what the text says under these names.
"""

import re
from collections.abc import Callable
from enum import StrEnum

from bounds.language.sorts import NUMBERS, sort_of
from bounds.readers import names
from bounds.terms import (
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    heads,
    is_a,
    is_formula,
    replace,
    symbols,
)
from bounds.vocabulary.linear_algebra import OPERATIONS


class UnknownKind(StrEnum):
    """What an unknown is. The value starts the short name that it is shown by."""

    PROBABILITY = "Pr"
    INDICATOR = "Ind"
    EXPECTATION = "Ex"
    MOMENT = "Moment"  # An expectation that cannot be negative.
    NORM = "Norm"
    SUM = "Sum"
    OTHER = "Term"


_KINDS = {
    **dict.fromkeys(OPERATIONS, UnknownKind.OTHER),
    **dict.fromkeys(("norm", "norm_1", "norm_inf", "norm_by"), UnknownKind.NORM),
    **dict.fromkeys(("P", "P|"), UnknownKind.PROBABILITY),
    **dict.fromkeys(("E", "E|", "Cov"), UnknownKind.EXPECTATION),
    "Var": UnknownKind.MOMENT,
    "indicator": UnknownKind.INDICATOR,
    **dict.fromkeys(("apply", "with", "O"), UnknownKind.OTHER),
}


def is_unknown(name: str) -> bool:
    return name.startswith("?")


def kind_of(name: str) -> UnknownKind:
    return UnknownKind(name[1:].partition(":")[0])


def shown(name: str) -> str:
    return name.partition(":")[2]


class Skeletons:
    def __init__(self, is_opaque: Callable[[Symbol], bool]) -> None:
        self.is_opaque = is_opaque
        self.names: dict[Term, Symbol] = {}
        self.parts: dict[str, Term] = {}

    def of(self, term: Term) -> Term:
        if term in self.names:
            return self.names[term]
        if name := self.name_for(term):
            while name in self.parts:
                name += "_"
            sort = sort_of(term)
            self.parts[name] = term
            self.names[term] = Symbol(name, Sort.REAL if sort in NUMBERS else sort)
            return self.names[term]
        return term.rebuilt(map(self.of, term.args)) if isinstance(term, Apply) else term

    def meaning(self, skeleton: Term) -> Term:
        named = {x: self.parts[x.name] for x in symbols(skeleton) if x.name in self.parts}
        return replace(skeleton, named) if named else skeleton

    def topics(self, name: str) -> frozenset[str]:
        """What a fact about this name is about: `x` for `x_t`, and `X` for `E(X)`."""
        match part := self.parts.get(name, Symbol(name)):
            case Apply("apply", (table, *_)):
                return table.names
        tables = frozenset(symbol.name for symbol in symbols(part) if symbol.arity)
        return tables or part.names

    def name_for(self, term: Term) -> str:
        """Nothing if the term stays."""
        match term:
            case Symbol() if self.is_opaque(term):
                kind = UnknownKind.OTHER
            case Apply("apply", (Symbol() as table, *indices)) if (
                name := entry_name(table, indices)
            ) and not self.is_opaque(table):
                return name
            case Binder() if not is_formula(term):
                is_plain = not heads(term) & _KINDS.keys() and all(
                    x.sort in NUMBERS and not self.is_opaque(x) for x in symbols(term)
                )
                if is_plain and term.head not in ("greatest", "least"):
                    return ""
                kind = UnknownKind.SUM
            case Apply("E" | "E|", (inside, *_)) if _is_a_size(inside):
                kind = UnknownKind.MOMENT
            case Apply(head) if head in _KINDS:
                kind = _KINDS[head]
            case _:
                return ""
        return f"?{kind}:{spelled(term)}"


def spelled(term: Term) -> str:
    """For a reader, with `x` for the table that is called `x:_#`."""

    def plain(part: Term) -> Term:
        match part:
            case Symbol(name) if name.startswith(("Term:", "H:H(")):
                return part.renamed(names.layout(name))
            case Symbol(name):
                return part.renamed(names.base(name))
            case Apply("with", (body, *_)):
                return plain(body)
        return part.rebuilt(map(plain, part.args)) if isinstance(part, Apply) else part

    return str(plain(term))


def entry_name(table: Symbol, indices: list[Term]) -> str:
    """`x_t_plus_1`, or nothing for the value of a function or an entry at a complicated index."""
    spelled = "_".join(map(str, indices)).replace(" + ", "_plus_").replace(" - ", "_minus_")
    name = f"{names.base(table.name)}_{spelled}"
    is_subscripted = re.fullmatch(r"_[#,]+", names.layout(table.name))
    return name if is_subscripted and re.fullmatch(r"\w+", name) else ""


def _is_a_size(term: Term) -> bool:
    match term:
        case Apply("^", (_, exponent)):
            return str(exponent) == "2"
    return is_a(term, "abs", "exp", "norm")
