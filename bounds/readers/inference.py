"""Infers from their use which names are vectors and matrices."""

import re
from collections.abc import Iterable, Mapping

from bounds.readers import names
from bounds.readers.entries import factors_of, name_of
from bounds.readers.notation import COUNTERS, Rank
from bounds.terms import RELATIONS, ZERO, Apply, Binder, Term, children, is_a, is_formula

NUMBER, VECTOR, ROW, MATRIX, ARRAY = Rank
ARRAYS = (VECTOR, ROW, MATRIX, ARRAY)
ARGUMENTS = {
    **dict.fromkeys(("norm", "array"), (ARRAY,)),
    **dict.fromkeys(("norm_1", "norm_inf", "diag"), (VECTOR,)),
    **dict.fromkeys(("det", "trace", "matrix"), (MATRIX,)),
    **dict.fromkeys(("outer", "entrywise"), (VECTOR, VECTOR)),
    "norm_by": (VECTOR, MATRIX),
    "succeq": (MATRIX, MATRIX),
}
LINEAR = ("+", "-", "neg", "sum", "integral", "E", "E|", "with")  # Shaped as their first argument.
_GRADIENT = re.compile(r"\w+_gradient:[_#]*\(#\)")
_SCALARS = frozenset("alpha beta gamma delta eta lambda rho sigma tau c t k n".split())  # noqa: SIM905


def _leading_name(term: Term) -> str:
    """That of `A`, `-A`, `A^{-1}`, `2A` or `A + B`."""
    while (
        not name_of(term)
        and isinstance(term, Apply)
        and term.head in (*LINEAR, "^", "transpose", "*")
    ):
        term = term.args[term.head == "*"]
    return name_of(term)


def _is_capital(term: Term) -> bool:
    name = _leading_name(term)
    return bool(name) and names.is_capital(name) and names.stem(name) != "Term"


class ShapeInference:
    """Spreads what some uses show over a term. What is known is never revised."""

    def __init__(self, known: Mapping[str, Rank]) -> None:
        self.shapes = dict(known)

    def shape(self, term: Term) -> Rank | None:
        if name := name_of(term):
            return self.shapes.get(name)
        match term:
            case Apply("+" | "-", args):
                found = {*map(self.shape, args)}
                return next((x for x in (VECTOR, ROW, MATRIX, ARRAY, NUMBER) if x in found), None)
            case Apply("matrix"):
                return MATRIX
            case Apply("gradient" | "entrywise"):
                return VECTOR
            case Apply("outer" | "diag"):
                return MATRIX
            case Apply("/", (_, divisor)) if self.shape(divisor) is VECTOR:
                return VECTOR
            case Apply("log" | "exp" | "sqrt", (inner,)) if self.shape(inner) is VECTOR:
                return VECTOR
            case Apply(head, (first, *_)) if head in (*LINEAR, "/", "^"):
                return self.shape(first)
            case Apply("argument", (Binder(index=index),)):
                return self.shapes.get(index.name)
            case Apply("transpose", (inner,)):
                shape = self.shape(inner)
                return {VECTOR: ROW, ROW: VECTOR}.get(shape, shape) if shape else ARRAY
            case Apply("*" | "cdot"):
                shapes = {x: self.shape(x) for x in factors_of(term)}
                arrays = [shape for x in factors_of(term) if (shape := shapes[x]) in ARRAYS]
                is_open = any(shape is None and not _is_scalar(x) for x, shape in shapes.items())
                if not arrays or (is_open and arrays != [VECTOR]):
                    return None if None in shapes.values() else NUMBER
                return _of_product(arrays)
        return None if term == ZERO else NUMBER

    def expect(self, term: Term, shape: Rank | None) -> None:
        if name := name_of(term):
            if shape is ARRAY and not names.is_capital(name):
                shape = VECTOR
            if shape is MATRIX and not (names.is_capital(name) or names.is_a_vector(name)):
                shape = MATRIX if names.stem(name) == "Term" else None
            if name in COUNTERS or names.stem(name) in ("size", "weight", "density"):
                shape = NUMBER
            known = self.shapes.get(name)
            if (
                shape
                and shape is not ROW
                and (not known or (known is ARRAY and shape is not NUMBER))
            ):
                self.shapes[name] = shape
            for argument in term.args[1:] if isinstance(term, Apply) else ():
                is_a_point = _GRADIENT.fullmatch(name) and argument is children(term)[-1]
                self.expect(argument, VECTOR if is_a_point and not children(argument) else None)
            return
        match term:
            case Apply("+" | "-" | "=" | "!=" | "<" | "<=" | ">" | ">=" as head, (left, right)):
                own = self.shape(left + right)
                is_ordered = head in RELATIONS and head not in ("=", "!=")
                shape = (
                    own
                    if own and own is not ARRAY
                    else shape or own or (NUMBER if is_ordered else None)
                )
                self.expect(left, shape)
                self.expect(right, shape or self.shape(left))
            case Apply("*" | "cdot"):
                self.expect_product(factors_of(term), shape)
            case Apply("transpose", (inner,)):
                self.expect(
                    inner, {VECTOR: ROW, ROW: VECTOR, MATRIX: MATRIX}.get(shape or ARRAY, ARRAY)
                )
            case Apply("^", (base, exponent)):
                is_square = shape in (MATRIX, ARRAY) and _is_capital(base)
                self.expect(
                    base,
                    MATRIX if is_square else None if _is_capital(base) and not shape else NUMBER,
                )
                self.expect(exponent, NUMBER)
            case Apply("E", (Apply("^", (Apply("norm", (x,)), _)),)) if names.stem(
                _leading_name(x)
            ) in ("X", "Y", "Z") and self.shape(x) in (None, ARRAY):
                self.expect(x, VECTOR)
            case Apply("gradient", (body, point)):
                self.expect(point, VECTOR)
                self.expect(body, NUMBER)
            case Apply("either", (unknown, _)):
                self.expect(unknown, NUMBER)
            case Apply("log" | "exp" | "sqrt", (inner,)) if shape in (VECTOR, ARRAY):
                self.expect(inner, shape)
            case Apply("dot", args):
                for arg in args:
                    self.expect(arg, MATRIX if MATRIX in map(self.shape, args) else VECTOR)
            case Apply("norm_1" | "norm_inf", (Apply("^", (base, _)),)) if _is_capital(base):
                self.expect(base, MATRIX)
            case Apply(head, args) if head in ARGUMENTS:
                for arg, expected in zip(args, ARGUMENTS[head], strict=True):
                    self.expect(arg, expected)
            case Apply("argument", (Binder(index=index) as binder,)):
                self.expect(index, shape)
                self.expect(binder, NUMBER)
            case Apply(head, (first, *rest)) if head in (*LINEAR, "/"):
                self.expect(first, shape)
                for arg in rest:
                    self.expect(arg, NUMBER if head in ("/", "sum") else None)
            case Apply(head, args):
                is_free = head in ("abs", "~", "in") or (
                    isinstance(term, Binder) and not term.limits
                )
                for arg in args:
                    self.expect(arg, None if is_free or is_formula(arg) else NUMBER)

    def expect_product(self, factors: list[Term], shape: Rank | None) -> None:
        shapes = [*map(self.shape, factors)]
        rows = [at for at, x in enumerate(factors) if is_a(x, "transpose")]
        has_arrays = bool(rows) or shape in ARRAYS or any(x in ARRAYS for x in shapes)

        def take_a_vector(places: Iterable[int]) -> None:
            """The likeliest of these factors is one: a small letter that is not a step size."""
            ranks = {
                at: (shapes[at] is not VECTOR, _is_capital(factors[at]), _is_scalar(factors[at]))
                for at in places
                if shapes[at] in (None, VECTOR, ARRAY) and at not in rows
            }
            if best := [at for at in ranks if ranks[at] == min(ranks.values())]:
                shapes[max(best) if _is_capital(factors[best[0]]) else best[0]] = VECTOR

        if len(factors) == 2 and not rows and names.stem(name_of(factors[1])) == "I":
            shapes[0] = shapes[0] or NUMBER  # As in `A <= L I`.
        for at in rows:
            opens_a_number = shape is NUMBER and not any(x in ARRAYS for x in shapes[:at])
            is_a_row = shapes[at] is ROW or opens_a_number or not _is_capital(factors[at])
            if is_a_row and shapes[at] is not MATRIX:
                shapes[at] = ROW
                if shape is not ROW:
                    take_a_vector(range(at + 1, len(factors)) or range(at - 1, -1, -1))
        if shape is NUMBER and len(factors) == 2 and set(shapes) == {VECTOR, None}:
            shapes = [VECTOR, VECTOR]
        if has_arrays and not {VECTOR, ROW} & set(shapes):
            ends_small = shapes[-1] is None and not (
                _is_capital(factors[-1]) or _is_scalar(factors[-1])
            )
            are_small = shape is ARRAY and not any(map(_is_capital, factors))
            if shape is VECTOR or are_small or (ends_small and shape is not MATRIX):
                take_a_vector(reversed(range(len(factors))))
        for at, factor in enumerate(factors):
            if shapes[at] is None and not has_arrays:
                shapes[at] = shape
            elif shapes[at] in (None, ARRAY) and _is_capital(factor):
                is_last = at == len(factors) - 1
                if VECTOR in shapes[at:] or not (is_last or VECTOR in shapes[:at]):
                    shapes[at] = MATRIX
                elif VECTOR not in shapes and not (shape is NUMBER and rows):
                    shapes[at] = ARRAY
            self.expect(factor, shapes[at])


def _is_scalar(factor: Term) -> bool:
    return names.stem(_leading_name(factor)) in _SCALARS


def _of_product(arrays: list[Rank]) -> Rank | None:
    if ARRAY in arrays:
        return ARRAY if len(arrays) == 1 else None
    rows, columns = arrays.count(ROW), arrays.count(VECTOR)
    if arrays == [VECTOR, VECTOR] or (rows == columns and (arrays[0], arrays[-1]) == (ROW, VECTOR)):
        return NUMBER
    return MATRIX if rows == columns else ROW if rows > columns else VECTOR


def inferred(terms: list[Term], known: Mapping[str, Rank]) -> dict[str, Rank]:
    inference = ShapeInference(known)
    for _ in range(3):
        before = dict(inference.shapes)
        for term in terms:
            inference.expect(term, None)
        if inference.shapes == before or not any(x in ARRAYS for x in inference.shapes.values()):
            break
    return inference.shapes


def bold_shapes(own: Iterable[str]) -> dict[str, Rank]:
    return {x: ARRAY if names.is_capital(x) else VECTOR for x in own if names.is_a_vector(x)}
