"""The claim language has no coordinates, so vectors that have some are written out in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bounds.language.sorts import is_number, sort_of
from bounds.numerics.constants import times
from bounds.readers import names
from bounds.readers.entries import arguments_of, name_of, symbol_of
from bounds.readers.owners import COORDINATES
from bounds.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    fresh,
    is_a,
    replace,
    symbols,
)
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.linear_algebra import OPERATIONS

_ENTRYWISE = {"product": "*", "quotient": "/", **{head: head for head in FUNCTIONS}}
BASIS = "e:_#"
_P_NORM = r"norm:\|\cdot\|_#@"


def has_matrices(term: Term) -> bool:
    return any(symbol.sort == Sort.MATRIX for symbol in symbols(term))


def needs_coordinates(part: Term) -> bool:
    """Whether a value has no meaning without them."""
    name, sort = name_of(part), symbol_of(part).sort
    if name in COORDINATES:
        return not is_number(arguments_of(part)[0])
    return (
        name.startswith(("ones:", "least_of:", "diag_of:", _P_NORM))
        or names.BLANK in name
        or _is_a_basis(part)
        or (sort == Sort.VECTOR and "_of:" in name)
    )


def _is_a_basis(part: Term) -> bool:
    is_named = name_of(part) in (BASIS, "e_bf:_#") and symbol_of(part).sort == Sort.VECTOR
    return is_named and names.stem(name_of(arguments_of(part)[0])).lower() in ("i", "j", "a")


@dataclass(frozen=True)
class Coordinates:
    """An array that is a function's argument stays whole. Raises `Undecided` at an inverse."""

    entry: Callable[[Term, Sequence[Term]], Term]  # Of an array that has a name.
    size: Term
    taken: frozenset[str]

    def written_out(self, term: Term) -> Term:
        match term:
            case Apply("dot", (x, y)):
                return self.over("sum", lambda i, inner: times(inner.of(x, i), inner.of(y, i)))
            case Apply("^", (Apply("norm", (x,)), Number(2))) if sort_of(x) == Sort.VECTOR:
                return self.over("sum", lambda i, inner: inner.of(x, i) ** 2)
            case Apply("norm", (x,)) if sort_of(x) == Sort.VECTOR:
                return call("sqrt", self.written_out(term**2))
            case Apply("norm_by", (x, matrix)):
                return call("sqrt", self.written_out(call("dot", x, matrix * x)))
            case Apply("norm_1" | "norm_inf" as head, (x,)):
                fold = "sum" if head == "norm_1" else "greatest"
                return self.over(fold, lambda i, inner: call("abs", inner.of(x, i)))
            case Apply("apply", (Symbol(name), p, x)) if name == _P_NORM:
                return self.over("sum", lambda i, inner: call("abs", inner.of(x, i)) ** p) ** (
                    1 / p
                )
            case Apply("^", (Apply("apply", (Symbol(name), p, _)) as norm, q)) if (name, p) == (
                _P_NORM,
                q,
            ):
                return children(self.written_out(norm))[0]
            case Apply("trace", (x,)):
                return self.over("sum", lambda i, inner: inner.of(x, i, i))
            case Apply("dim"):
                return self.size
            case Apply(">" | ">=" as sign, (Apply("apply", (Symbol(name), x)), Number(0))) if (
                name.startswith("least_of:")
            ):
                return self.compared(sign, *(x.args if is_a(x, "-") else (x, ZERO)))
            case Apply("=", (x, y)) if not is_number(x):
                return self.compared("=", x, y)
            case Apply("!=", (x, y)) if not is_number(x):
                return ~self.compared("=", x, y)
            case Apply("apply", (Symbol(name), x, *at)) if name in COORDINATES and not is_number(x):
                return self.of(x, *map(self.written_out, at))
            case Apply("apply", (function, *args)):
                return call(
                    "apply", function, *(self.written_out(x) if is_number(x) else x for x in args)
                )
            case Apply(head, args) if head != "in" and args:
                if head in OPERATIONS or (head in RELATIONS and not is_number(args[0])):
                    raise Undecided(f"{term} has no form in coordinates")
                return term.rebuilt(map(self.written_out, args))
        return term

    def over(self, head: str, body: Callable[[Symbol, "Coordinates"], Term]) -> Term:
        index = fresh(next((x for x in "ijk" if x not in self.taken), "i"), self.taken)
        inner = Coordinates(self.entry, self.size, self.taken | {index.name})
        return call(head, body(index, inner), index, 1, self.size)

    def compared(self, sign: str, x: Term, y: Term, *at: Term) -> Term:
        if len(at) == 1 + (sort_of(x) == Sort.MATRIX):
            return call(sign, self.of(x, *at), self.of(y, *at))
        return self.over("forall", lambda i, inner: inner.compared(sign, x, y, *at, i))

    def of(self, term: Term, *at: Term) -> Term:
        """An array's entry. A number stays itself."""
        if is_number(term):
            return self.written_out(term)
        if len(at) != 1 + (sort_of(term) == Sort.MATRIX):
            raise Undecided(f"{term} has no such entry")
        if name := name_of(term):
            if name.startswith("ones:"):
                return ONE
            if name.startswith("diag_of:"):
                return call("indicator", equal(*at)) * self.of(arguments_of(term)[0], at[0])
            if _is_a_basis(term):
                return call("indicator", equal(arguments_of(term)[0], at[0]))
            if (
                len(at) == 1
                and "_of:" in name
                and (head := _ENTRYWISE.get(name.partition("_of:")[0]))
            ):
                return call(head, *(self.of(x, *at) for x in arguments_of(term)))
            return self.entry(self.written_out(term), at)
        match term:
            case Apply("*", (Apply("apply", (Symbol(name), x)), b)) if name[
                :8
            ] == "diag_of:" and not is_number(b):
                return self.of(x, at[0]) * self.of(b, *at)
            case Apply("*", (a, b)) if not (is_number(a) or is_number(b)):
                return self.over(
                    "sum", lambda k, inner: inner.of(a, at[0], k) * inner.of(b, k, *at[1:])
                )
            case Apply("transpose", (matrix,)):
                return self.of(matrix, *at[::-1])
            case Apply("outer", (x, y)):
                return self.of(x, at[0]) * self.of(y, at[1])
            case Apply("identity"):
                return call("indicator", equal(*at))
            case Binder(body=Apply("*", (factor, unit)), limits=ends) if (
                _is_a_basis(unit)
                and arguments_of(unit) == (term.index,)
                and ends == (ONE, self.size)
            ):
                return self.written_out(replace(factor, {term.index: at[0]}))
            case Binder():
                index, body = term.opened(all_of(at).names)
                return call(
                    term.head, self.of(body, *at), index, *map(self.written_out, term.limits)
                )
            case Apply(head, args) if head not in OPERATIONS:
                return term.rebuilt(self.of(arg, *at) for arg in args)
        raise Undecided(f"{term} has no form in coordinates")
