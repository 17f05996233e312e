"""Infers which names are vectors and matrices, and writes a term with the heads that they need.

The grammar leaves `*`, `cdot`, `^`, `abs` and `transpose` open. It also has `succeq`, and `array`
for the argument of an unknown norm.
"""

from collections.abc import Iterable, Mapping

from bounds.language.sorts import small_power, sort_of
from bounds.readers import names
from bounds.readers.expressions import name_of, product_of
from bounds.readers.notation import Entry, Notation, Shape, Use
from bounds.readers.witnesses import generalised
from bounds.terms import (
    CONNECTIVES,
    ENTRIES,
    ONE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    call,
    heads,
    is_formula,
    subterms,
    symbols,
)
from bounds.terms.errors import Refused, Unreadable
from bounds.vocabulary.functions import FUNCTIONS

NUMBER, VECTOR, ROW, MATRIX, ARRAY = Shape
ARRAYS = (VECTOR, ROW, MATRIX, ARRAY)
ARRAY_HEADS = frozenset(
    "transpose dot outer norm norm_1 norm_inf norm_by det trace succeq array".split()  # noqa: SIM905
)
_SORTS = {VECTOR: Sort.VECTOR, MATRIX: Sort.MATRIX, ARRAY: Sort.MATRIX}
_ARGUMENTS = {
    "norm": (ARRAY,), "array": (ARRAY,), "outer": (VECTOR, VECTOR), "norm_1": (VECTOR,), "norm_inf": (VECTOR,),
    "norm_by": (VECTOR, MATRIX), "det": (MATRIX,), "trace": (MATRIX,), "succeq": (MATRIX, MATRIX),
}  # fmt: skip
_LINEAR = (
    "+",
    "-",
    "neg",
    "sum",
    "E",
    "E|",
    "with",
)  # They have the shape of their first argument.
_SCALARS = frozenset("alpha beta gamma delta eta lambda rho sigma tau c t k n".split())  # noqa: SIM905


def _factors(term: Term) -> list[Term]:
    match term:
        case Apply("*" | "cdot", (left, right)):
            return [*_factors(left), *_factors(right)]
    return [term]


def _leading_name(term: Term) -> str:
    """That of `A`, `-A`, `A^{-1}` or `A + B`."""
    while (
        not name_of(term) and isinstance(term, Apply) and term.head in (*_LINEAR, "^", "transpose")
    ):
        term = term.args[0]
    return name_of(term)


def _is_capital(term: Term) -> bool:
    name = _leading_name(term)
    return bool(name) and names.is_capital(name) and names.stem(name) != "Term"


class Inference:
    """Spreads what some uses show over a term. What is known is never revised."""

    def __init__(self, known: Mapping[str, Shape]) -> None:
        self.shapes = dict(known)

    def shape(self, term: Term) -> Shape | None:
        if name := name_of(term):
            return self.shapes.get(name)
        match term:
            case Apply("+" | "-", args):
                found = {*map(self.shape, args)}
                return next((x for x in (VECTOR, ROW, MATRIX, ARRAY, NUMBER) if x in found), None)
            case Apply(head, (first, *_)) if head in (*_LINEAR, "/", "^"):
                return self.shape(first)
            case Apply("argument", (Binder(index=index),)):
                return self.shapes.get(index.name)
            case Apply("transpose", (inner,)):
                shape = self.shape(inner)
                return {VECTOR: ROW, ROW: VECTOR}.get(shape, shape) if shape else ARRAY
            case Apply("*" | "cdot"):
                shapes = {x: self.shape(x) for x in _factors(term)}
                arrays = [shape for x in _factors(term) if (shape := shapes[x]) in ARRAYS]
                is_open = any(shape is None and not _is_scalar(x) for x, shape in shapes.items())
                if not arrays or (is_open and arrays != [VECTOR]):
                    return None if None in shapes.values() else NUMBER
                return _of_product(arrays)
        return None if term == ZERO else NUMBER

    def expect(self, term: Term, shape: Shape | None) -> None:
        if name := name_of(term):
            if shape is ARRAY and not names.is_capital(name):
                shape = VECTOR
            if shape is MATRIX and not (names.is_capital(name) or names.is_a_vector(name)):
                shape = MATRIX if names.stem(name) == "Term" else None
            known = self.shapes.get(name)
            if (
                shape
                and shape is not ROW
                and (not known or (known is ARRAY and shape is not NUMBER))
            ):
                self.shapes[name] = shape
            for argument in term.args[1:] if isinstance(term, Apply) else ():
                self.expect(argument, None)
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
                self.expect_product(_factors(term), shape)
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
            case Apply("dot", args):
                for arg in args:
                    self.expect(arg, MATRIX if MATRIX in map(self.shape, args) else VECTOR)
            case Apply(head, args) if head in _ARGUMENTS:
                for arg, expected in zip(args, _ARGUMENTS[head], strict=True):
                    self.expect(arg, expected)
            case Apply("argument", (Binder(index=index) as binder,)):
                self.expect(index, shape)
                self.expect(binder, NUMBER)
            case Apply(head, (first, *rest)) if head in (*_LINEAR, "/"):
                self.expect(first, shape)
                for arg in rest:
                    self.expect(arg, NUMBER if head in ("/", "sum") else None)
            case Apply(head, args):
                is_free = head in ("abs", "~", "in") or (
                    isinstance(term, Binder) and not term.limits
                )
                for arg in args:
                    self.expect(arg, None if is_free or is_formula(arg) else NUMBER)

    def expect_product(self, factors: list[Term], shape: Shape | None) -> None:
        shapes = [*map(self.shape, factors)]
        rows = [
            at for at, x in enumerate(factors) if isinstance(x, Apply) and x.head == "transpose"
        ]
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


def _of_product(arrays: list[Shape]) -> Shape | None:
    if ARRAY in arrays:
        return ARRAY if len(arrays) == 1 else None
    rows, columns = arrays.count(ROW), arrays.count(VECTOR)
    if arrays == [VECTOR, VECTOR] or (rows == columns and (arrays[0], arrays[-1]) == (ROW, VECTOR)):
        return NUMBER
    return MATRIX if rows == columns else ROW if rows > columns else VECTOR


def inferred(terms: list[Term], known: Mapping[str, Shape]) -> dict[str, Shape]:
    inference = Inference(known)
    for _ in range(3):
        before = dict(inference.shapes)
        for term in terms:
            inference.expect(term, None)
        if inference.shapes == before or not any(x in ARRAYS for x in inference.shapes.values()):
            break
    return inference.shapes


def all_names(terms: list[Term]) -> set[str]:
    """Bound ones too."""
    return {x.name for term in terms for x in subterms(term) if isinstance(x, Symbol)}


def bold_shapes(own: Iterable[str]) -> dict[str, Shape]:
    return {x: ARRAY if names.is_capital(x) else VECTOR for x in own if names.is_a_vector(x)}


def elaborated(terms: list[Term], shapes: Mapping[str, Shape], notation: Notation) -> list[Term]:
    """Refuses terms that these shapes do not fit."""
    elaboration = Elaboration(shapes, notation)
    found = [*map(elaboration.column, terms)]
    for part in (part for term in found for part in subterms(term)):
        if part in found or (isinstance(part, Apply) and part.head == "attained"):
            sort_of(_without_witnesses(part))
        elif isinstance(part, Apply) and part.head == "argument":
            sort_of(_without_witnesses(call("attained", *part.args)))
    return found


def with_sorts(terms: list[Term], notation: Notation) -> list[Term]:
    """The scope's sorts come first. A formula that they do not fit may reuse a letter."""
    own = all_names(terms)
    scope = bold_shapes(own) | {name: shape for name in own if (shape := notation.shape(name))}
    related = {
        x: shape for x in own if notation.in_document and (shape := _of_relatives(x, notation))
    }
    has_arrays = any(heads(term) & ARRAY_HEADS for term in terms)
    if not (related or has_arrays) and all(shape is NUMBER for shape in scope.values()):
        return [Elaboration({}, notation).column(term) for term in terms]
    declared = {name: shape for name in own if (shape := notation.declared.get(name))}
    matrices = {x: shape for x, shape in (related | scope).items() if shape is MATRIX}
    firm = {x: shape for x, shape in matrices.items() if not notation.has(x, Use.NUMBER)}
    firm |= {x: shape for x, shape in declared.items() if notation.entry(x).is_opaque}
    attempts = [related | scope, scope | matrices, matrices | declared, firm]
    faults, fallback = [], None
    for known in attempts if notation.in_document else [scope]:
        try:
            found = elaborated(terms, inferred(terms, known), notation)
        except Refused as fault:
            faults.append(fault)
            continue
        # With no product of vectors, an equation between their means holds in each coordinate.
        if has_arrays or not any(name.startswith("Mean:") for name in all_names(found)):
            return found
        fallback = fallback or found
    if fallback is None:
        raise Unreadable(str(faults[0]))
    return fallback


def _of_relatives(name: str, notation: Notation) -> Shape | None:
    """If `x` is a vector, so may be `x^*` and `x_t`. What is made of a matrix may be one."""
    entry = notation.entries.get(name)
    if entry and entry.is_opaque and names.base(name) == "Term":
        return MATRIX if MATRIX in map(notation.shape, entry.hidden) else None
    if "(" in names.layout(name):
        return None
    stem = names.stem(name)
    found = {notation.shape(relative) for relative in (stem, names.base(name), stem + ":_#")}
    return next((shape for shape in (MATRIX, VECTOR) if shape in found), None)


class Elaboration:
    """A row stays `transpose(x)`, which has no sort, until a product takes it."""

    def __init__(self, shapes: Mapping[str, Shape], notation: Notation) -> None:
        self.shapes, self.notation = shapes, notation

    def sort(self, term: Term) -> Sort:
        if not self.shapes:
            return Sort.REAL
        sort = sort_of(_without_witnesses(term))
        return Sort.REAL if sort == Sort.INT else sort

    def column(self, term: Term) -> Term:
        return self.elaborated(term)[0]

    def function(self, title: str, sort: Sort, *arguments: Term) -> Term:
        """What the language cannot do with vectors and matrices is an unknown function of them."""
        if not self.notation.in_document:
            raise Refused(f"the claim language has no {title} of `{arguments[0]}`")
        self.refuse_numbers(arguments[0])
        name = f"{title}_of:{sort}({len(arguments)})"
        written = rf"\operatorname{{{title}}}({', '.join('#' * len(arguments))})"
        self.notation.entries[name] = Entry(written, is_opaque=True)
        return call("apply", Symbol(name, sort, arity=len(arguments)), *arguments)

    def refuse_numbers(self, matrix: Term) -> None:
        """What is unusual for a matrix shows that a letter with both uses is a number here."""
        for symbol in symbols(matrix):
            is_both = symbol.sort == Sort.MATRIX and self.notation.has(symbol.name, Use.NUMBER)
            if is_both and symbol.name not in self.notation.declared:
                raise Refused(f"`{symbol}` is both a number and a matrix")

    def symbol(self, symbol: Symbol) -> Symbol:
        sort = _SORTS.get(self.shapes.get(symbol.name, NUMBER), Sort.REAL)
        return symbol if sort == symbol.sort else Symbol(symbol.name, sort, arity=symbol.arity)

    def elaborated(self, term: Term) -> tuple[Term, bool]:
        """The term, and whether it stands for its transpose, as a row does."""
        if not isinstance(term, Apply) or not (self.shapes or "cdot" in heads(term)):
            if isinstance(term, Symbol) and self.is_identity(term.name):
                return call("identity"), False
            return self.symbol(term) if isinstance(term, Symbol) else term, False
        if term.head in ENTRIES and self.is_identity(name_of(term)):
            return call("identity"), False
        if term.head in ("*", "cdot"):
            return self.product(term)
        if isinstance(term, Binder) and term.limits and self.shapes.get(term.index.name) in ARRAYS:
            raise Refused(f"`{term.index}` counts, so it is no vector")
        parts = [*map(self.elaborated, term.args)]
        args, rows = [part for part, _ in parts], [is_row for _, is_row in parts]
        if not self.shapes or term.head in (*ENTRIES, *CONNECTIVES, "in", "~", "where"):
            return term.rebuilt(args), False
        if term.head in ("attained", "approached", "argument", "forall", "exists") or not args:
            return term.rebuilt(args), False
        if isinstance(term, Binder) and not term.limits:
            return term.rebuilt(args), False
        is_row = rows[0] and term.head in (*_LINEAR, "/")
        if term.head == "transpose" and self.sort(args[0]) != Sort.MATRIX:
            return args[0], self.sort(args[0]) == Sort.VECTOR and not rows[0]
        return self.operation(term, args), is_row

    def is_identity(self, name: str) -> bool:
        is_named = names.base(name) in ("I", "I_bb", "I_bf", "Id") and names.layout(name) in (
            "",
            "_#",
        )
        return (
            is_named
            and self.shapes.get(name) in (MATRIX, ARRAY)
            and name not in self.notation.declared
        )

    def operation(self, term: Apply, args: list[Term]) -> Term:
        head = term.head
        sorts = [self.sort(arg) if arg not in _ENDS else Sort.REAL for arg in args]
        if head in (*RELATIONS, "succeq") and ZERO in args and {*sorts} - {Sort.REAL}:
            other = args[args[0] == ZERO]
            args = [
                0 * (other if Sort.VECTOR in sorts else call("identity")) if x == ZERO else x
                for x in args
            ]
            sorts = [self.sort(other)] * 2
        is_wide = bool(self.notation.rectangular & args[0].names)
        match head, sorts:
            case "array", _:
                return args[0]
            case "succeq", _:
                return call(">=", *args)
            case "<=" | ">=", [Sort.MATRIX, Sort.MATRIX]:
                self.refuse_numbers(args[0] - args[1])
            case "prod" | "integral", [Sort.MATRIX | Sort.VECTOR, *_]:
                return self.whole(term.rebuilt(args), sorts[0])
            case "dot", [Sort.MATRIX, Sort.MATRIX]:
                return call("trace", call("transpose", args[0]) * args[1])
            case "abs", [Sort.VECTOR] if not self.notation.in_document:
                return call("norm", *args)
            case "abs" | "det", [Sort.MATRIX]:
                return self.function("det", Sort.REAL, *args) if is_wide else call("det", *args)
            case "^", [Sort.MATRIX, Sort.REAL]:
                return self.power(*args, is_wide=is_wide)
            case "E" | "E|", [Sort.VECTOR | Sort.MATRIX, *_]:
                return self.whole(term.rebuilt(args), sorts[0])
            case "E|", [_, Sort.VECTOR | Sort.MATRIX]:
                return call(head, args[0], self.function("code", Sort.REAL, args[1]))
            case _, [Sort.MATRIX] if head in FUNCTIONS:
                return self.function(head, Sort.MATRIX, *args)
        return term.rebuilt(args)

    def power(self, base: Term, exponent: Term, *, is_wide: bool) -> Term:
        is_negative = isinstance(exponent, Apply) and exponent.head == "neg"
        count = small_power(
            exponent.args[0] if isinstance(exponent, Apply) and is_negative else exponent
        )
        if not count or count > 4:
            return self.function("power", Sort.MATRIX, base, exponent)
        if is_negative:
            base = self.function("inverse", Sort.MATRIX, base) if is_wide else call("inverse", base)
        return product_of([base] * count)

    def whole(self, term: Apply, sort: Sort) -> Term:
        """A mean, product or integral of arrays is an unknown function of its fixed variables."""
        if not self.notation.in_document:
            raise Refused(f"`{term}`: in the claim language, only numbers can stand there")
        arguments, general = generalised(term, self.notation)
        name = f"{'Mean' if term.head[0] == 'E' else 'Term'}:{general.body}"
        self.notation.entries[name] = Entry(
            str(general.body),
            is_opaque=True,
            is_random=term.head == "E|",
            hidden=tuple(sorted({names.stem(x.name) for x in symbols(general)})),
        )
        symbol = Symbol(name, sort, arity=len(arguments))
        return call("apply", symbol, *arguments) if arguments else symbol

    def product(self, term: Apply) -> tuple[Term, bool]:
        parts = [*map(self.elaborated, _factors(term))] if self.shapes else []
        if all(self.sort(part) == Sort.REAL for part, _ in parts):
            return call("*", *map(self.column, term.args)), False
        scalars: list[Term] = []
        arrays: list[tuple[Term, bool]] = []  # What lies to the right, nearest last.
        is_dotted = "cdot" in heads(term)
        if all(self.sort(part) != Sort.VECTOR for part, _ in parts):
            return product_of([part for part, _ in parts]), False
        for part, is_row in reversed(parts):
            sort = self.sort(part)
            if sort == Sort.REAL:
                scalars.insert(0, part)
                continue
            if not arrays:
                arrays.append((part, is_row))
                continue
            right, right_is_row = arrays.pop()
            is_column = self.sort(right) == Sort.VECTOR and not right_is_row
            if sort == Sort.MATRIX and not right_is_row:
                arrays.append((part * right, False))
            elif sort == Sort.VECTOR and is_column and (is_row or is_dotted):
                scalars.insert(0, call("dot", part, right))
            elif is_row and self.sort(right) == Sort.MATRIX:
                arrays.append((call("transpose", right) * part, True))
            elif sort == Sort.VECTOR and right_is_row and not is_row:
                arrays.append((call("outer", part, right), False))
            else:
                raise Refused(f"`{part}` and `{right}` cannot be multiplied")
        return product_of([*scalars, *(part for part, _ in arrays)]), bool(arrays) and arrays[0][1]


_ENDS = (Apply("inf"), -Apply("inf"))


def _without_witnesses(term: Term) -> Term:
    """A term of the same sort that `sort_of` knows."""
    if not isinstance(term, Apply) or heads(term).isdisjoint(("where", "with")):
        return term
    match term:
        case Apply("argument", (Binder(index=index),)):
            return index
        case Apply("attained" | "approached", (Binder(body=Apply("where", (body, condition))),)):
            return (
                call("indicator", _without_witnesses(condition)) * _without_witnesses(body) ** ONE
            )
        case Apply("with", (body, _, _)):
            return _without_witnesses(body)
    return term.rebuilt(map(_without_witnesses, term.args))
