"""The sort of a term: a formula, an integer, a real number, a vector or a matrix."""

from bounds.terms import (
    CONNECTIVES,
    RELATIONS,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    is_formula,
    is_infinite,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.linear_algebra import OPERATIONS

NUMBERS = frozenset((Sort.INT, Sort.REAL))
_NOUNS = {Sort.BOOL: "a relation", Sort.VECTOR: "a vector", Sort.MATRIX: "a matrix"}
_PLURALS = {Sort.BOOL: "relations", Sort.VECTOR: "vectors", Sort.MATRIX: "matrices"}
_VERBS = {"+": "adds", "-": "subtracts", "*": "multiplies", **dict.fromkeys(RELATIONS, "compares")}
_OF_FORMULAS = {
    **dict.fromkeys(CONNECTIVES, Sort.BOOL), "indicator": Sort.INT, "P": Sort.REAL, "P|": Sort.REAL
}  # fmt: skip
_PRODUCTS = {(Sort.MATRIX, Sort.MATRIX): Sort.MATRIX, (Sort.MATRIX, Sort.VECTOR): Sort.VECTOR}
_ADVICE: dict[tuple[str, ...], str] = {
    ("*", Sort.VECTOR, Sort.VECTOR): "write dot(x, y) or outer(x, y)",
    ("*", Sort.VECTOR, Sort.MATRIX): "write A*x or transpose(A)*x",
    ("^", Sort.VECTOR, Sort.REAL): "write norm(x)^2",
    ("^", Sort.MATRIX, Sort.REAL): "write A*A or inverse(A)",
    ("/", Sort.REAL, Sort.MATRIX): "write inverse(A)",
    ("abs", Sort.VECTOR): "write norm(x)",
    **{(sign, Sort.VECTOR, Sort.REAL): "compare norm(x) with the number" for sign in RELATIONS},
    **{(sign, Sort.MATRIX, Sort.REAL): "write c*identity()" for sign in (*RELATIONS, "+", "-")},
}


def small_power(exponent: Term) -> int | None:
    """The exponent, if it is a natural number small enough to multiply out."""
    is_small = isinstance(exponent, Number) and exponent.value in range(17)
    return int(exponent.value) if isinstance(exponent, Number) and is_small else None


def is_number(term: Term) -> bool:
    return sort_of(term) in NUMBERS


@cached
def sort_of(term: Term) -> Sort:
    """`INT` only if its form shows that it is an integer. An ill-sorted term is refused."""
    match term:
        case Number(value):
            return Sort.INT if value.denominator == 1 else Sort.REAL
        case Symbol(arity=0):
            return term.sort
        case Symbol(name):
            raise Refused(f"`{name}` is a table: give it its indices, as in {name}[1]")
        case Apply("~", (_, law)) if is_number(law):  # Its parameters are numbers.
            return Sort.BOOL
        case Apply("in") | Apply("integer", (Symbol(sort=Sort.INT),)):
            return Sort.BOOL
        case Apply("at" | "apply", (Symbol() as table, *indices)) if (
            0 < table.arity == len(indices)
        ):
            sorts = [sort_of(index) for index in indices]
            fits = NUMBERS.issuperset(sorts) if term.head == "at" else Sort.BOOL not in sorts
            sort = table.sort if fits else None
        case Apply("mean" | "total" | "maximum", (Symbol(sort=of), count)):
            sorts = [of, sort_of(count)]
            sort = Sort.REAL if NUMBERS.issuperset(sorts) else None
        case Binder():
            sorts = [sort_of(x) for x in (term.body, *term.limits) if not is_infinite(x)]
            sort = _folded(term, sorts[0]) if NUMBERS.issuperset(sorts[1:]) else None
        case Apply(_, args):
            sorts = [sort_of(arg) for arg in args]
            sort = _result(term, sorts)
    if sort is None:
        assert isinstance(term, Apply)
        raise Refused(_complaint(term, [_widened(sort) for sort in sorts]))
    return sort


def _widened(sort: Sort) -> Sort:
    return Sort.REAL if sort in NUMBERS else sort


def _folded(binder: Binder, body: Sort) -> Sort | None:
    fold = BINDERS[binder.head]
    if fold.is_quantifier:
        return body if body == Sort.BOOL else None
    if not fold.over_integers or any(map(is_infinite, binder.limits)):
        return Sort.REAL if body in NUMBERS else None
    return body if body in NUMBERS or (fold.join == "+" and body != Sort.BOOL) else None


def _result(term: Apply, sorts: list[Sort]) -> Sort | None:
    head = term.head
    if head in OPERATIONS:
        return OPERATIONS[head].sorts.get(tuple(sorts))
    if head in _OF_FORMULAS:
        return _OF_FORMULAS[head] if set(sorts) <= {Sort.BOOL} else None
    if head == "ite":
        if sorts[:1] != [Sort.BOOL]:
            return None
        sorts = sorts[1:]
    if NUMBERS.issuperset(sorts):
        return Sort.BOOL if is_formula(term) else _of_numbers(term, sorts)
    match head, [_widened(sort) for sort in sorts]:
        case _, shapes if Sort.BOOL in shapes:
            return None
        case ("+" | "-", [left, right]) if left == right:
            return left
        case "E" | "E|", [shape, *_]:  # Only a paper's step has such a mean.
            return shape
        case ("neg", [shape]) | ("*", [Sort.REAL, shape]) | ("*" | "/", [shape, Sort.REAL]):
            return shape
        case "*", [left, right]:
            return _PRODUCTS.get((left, right))
        case ("=" | "!=", [left, right]) if left == right:
            return Sort.BOOL
        case "<=" | ">=", [Sort.MATRIX, Sort.MATRIX]:
            return Sort.BOOL
    return None


def _of_numbers(term: Apply, sorts: list[Sort]) -> Sort:
    if term.head in ("+", "-", "*", "neg", "ite", "abs", "min", "max"):
        return Sort.REAL if Sort.REAL in sorts else Sort.INT
    if term.head == "^" and len(sorts) == 2 and small_power(term.args[1]) is not None:
        return sorts[0]
    return Sort.INT if term.head in ("ceil", "floor") else Sort.REAL


def _complaint(term: Apply, sorts: list[Sort]) -> str:
    nouns = " and ".join(_NOUNS.get(sort, "a number") for sort in sorts)
    if len(sorts) == 2 and sorts[0] == sorts[1]:
        nouns = "two " + _PLURALS.get(sorts[0], "numbers")
    if term.head in OPERATIONS:
        advice = f"write {OPERATIONS[term.head].usage}, and declare `x in Vectors`, `A in Matrices`"
    elif term.head in FUNCTIONS and term.head != "abs":
        advice = f"{term.head} takes numbers"
    else:
        advice = _ADVICE.get((term.head, *sorts)) or _ADVICE.get((term.head, *sorts[::-1]), "")
    return f"`{term}` {_VERBS.get(term.head, 'cannot take')} {nouns}" + (advice and f": {advice}")
