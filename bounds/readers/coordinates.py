"""The claim language has no coordinates, so vectors that have some are written out in them."""

from collections.abc import Callable
from dataclasses import dataclass

from bounds.language.sorts import sort_of
from bounds.readers.expressions import name_of
from bounds.terms import Apply, Binder, Number, Sort, Symbol, Term, call, children, symbols


def has_matrices(term: Term) -> bool:
    return any(symbol.sort == Sort.MATRIX for symbol in symbols(term))


@dataclass(frozen=True)
class Coordinates:
    """For terms with no matrices. A vector that is a function's argument stays a vector."""

    entry: Callable[[Term, Symbol], Term]  # Of a vector that has a name.
    index: Symbol  # It must be new, and is bound anew in each norm and inner product.
    size: Term

    def written_out(self, term: Term) -> Term:
        match term:
            case Apply("dot", (x, y)):
                return self.over("sum", self.of(x) * self.of(y))
            case Apply("norm", (x,)):
                return call("sqrt", self.over("sum", self.of(x) ** 2))
            case Apply("^", (Apply("norm", (x,)), Number(2))):
                return self.over("sum", self.of(x) ** 2)
            case Apply("norm_1" | "norm_inf" as head, (x,)):
                return self.over("sum" if head == "norm_1" else "greatest", call("abs", self.of(x)))
            case Apply("=" | "!=" as head, (x, y)) if sort_of(x) == Sort.VECTOR:
                quantifier = "forall" if head == "=" else "exists"
                return self.over(quantifier, call(head, self.of(x), self.of(y)))
            case Apply("dim"):
                return self.size
            case Apply(_, args) if children(term):
                return term.rebuilt(map(self.written_out, args))
        return term

    def over(self, head: str, body: Term) -> Term:
        return call(head, body, self.index, 1, self.size)

    def of(self, term: Term) -> Term:
        """A vector's coordinate at the index. A number stays itself."""
        if sort_of(term) != Sort.VECTOR:
            return self.written_out(term)
        if name_of(term):
            return self.entry(self.written_out(term), self.index)
        assert isinstance(term, Apply)
        if isinstance(term, Binder):
            return term.over(self.of(term.body))
        return term.rebuilt(map(self.of, term.args))
