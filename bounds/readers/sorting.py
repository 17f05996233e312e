"""Infers which names are vectors and matrices, and writes a term with the heads that they need.

The grammar leaves `*`, `cdot`, `^`, `abs` and `transpose` open. It also has `succeq`, and `array`
for the argument of an unknown norm.
"""

from collections.abc import Mapping

from bounds.language.sorts import small_power, sort_of
from bounds.readers import names
from bounds.readers.expressions import name_of, product_of
from bounds.readers.notation import Entry, Notation, Shape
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
)
from bounds.terms.errors import Refused, Unreadable
from bounds.vocabulary.functions import FUNCTIONS

NUMBER, VECTOR, ROW, MATRIX, ARRAY = Shape
ARRAYS = (VECTOR, ROW, MATRIX, ARRAY)
ARRAY_HEADS = frozenset(
    "transpose dot norm norm_1 norm_inf norm_by det trace succeq array".split()  # noqa: SIM905
)
_SORTS = {VECTOR: Sort.VECTOR, MATRIX: Sort.MATRIX, ARRAY: Sort.MATRIX}
_ARGUMENTS = {
    "norm": (ARRAY,), "array": (ARRAY,), "norm_1": (VECTOR,), "norm_inf": (VECTOR,),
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
                shapes = [*map(self.shape, _factors(term))]
                arrays = [shape for shape in shapes if shape in ARRAYS]
                if not arrays or (None in shapes and _is_open(_factors(term), shapes)):
                    return None if None in shapes else NUMBER
                return _of_product(arrays)
        return None if term == ZERO else NUMBER

    def expect(self, term: Term, shape: Shape | None) -> None:
        if name := name_of(term):
            if shape is ARRAY and not names.is_capital(name):
                shape = VECTOR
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
        expected: list[Shape | None] = [None] * len(factors)
        rows = [
            at
            for at, factor in enumerate(factors)
            if isinstance(factor, Apply) and factor.head == "transpose"
        ]

        def choose(places: range, *, first: bool) -> int | None:
            """The likeliest vector among these factors."""
            ranked = [
                (
                    shapes[at] is not VECTOR,
                    _is_capital(factors[at]),
                    names.stem(_leading_name(factors[at])) in _SCALARS,
                    at if first and not _is_capital(factors[at]) else -at,
                )
                for at in places
                if shapes[at] in (None, VECTOR, ARRAY) and at not in rows
            ]
            return abs(min(ranked)[-1]) if ranked else None

        for at in rows:
            is_first = not any(other in ARRAYS for other in shapes[:at])
            is_row = (
                shapes[at] is ROW or not _is_capital(factors[at]) or (shape is NUMBER and is_first)
            )
            if is_row and shapes[at] is not MATRIX:
                expected[at] = ROW
                is_outer = at == len(factors) - 1
                places = range(at) if is_outer else range(at + 1, len(factors))
                if shape is not ROW and (partner := choose(places, first=not is_outer)) is not None:
                    expected[partner] = VECTOR
        has_arrays = bool(rows) or shape in ARRAYS or any(x in ARRAYS for x in shapes)
        if has_arrays and not {VECTOR, ROW} & {*shapes, *expected}:
            last = factors[-1]
            is_small = not _is_capital(last) and names.stem(_leading_name(last)) not in _SCALARS
            wants_one = shape is VECTOR or (shape is not MATRIX and is_small and shapes[-1] is None)
            if (wants_one or (shape is ARRAY and not any(map(_is_capital, factors)))) and (
                at_ := choose(range(len(factors)), first=False)
            ) is not None:
                expected[at_] = VECTOR
        for at, factor in enumerate(factors):
            is_dotted = len(factors) == 2 and shape is NUMBER and shapes[1 - at] is VECTOR
            if expected[at] is None and shapes[at] is None and is_dotted:
                expected[at] = VECTOR
            elif expected[at] is None and shapes[at] in (None, ARRAY):
                is_matrix = (
                    has_arrays and _is_capital(factor) and (shapes[at] is None or len(factors) > 1)
                )
                is_after = VECTOR in (*shapes[:at], *expected[:at]) and not rows
                expected[at] = (
                    MATRIX
                    if is_matrix
                    and not is_after
                    and (shapes[at] is None or VECTOR in (*shapes, *expected))
                    else NUMBER
                    if shape is NUMBER and not has_arrays
                    else None
                )
            self.expect(factor, expected[at] or shapes[at])


def _is_open(factors: list[Term], shapes: list[Shape | None]) -> bool:
    """Whether a factor of unknown shape may change that of the product."""
    unknown = (factor for factor, shape in zip(factors, shapes, strict=True) if shape is None)
    return any(names.stem(_leading_name(factor)) not in _SCALARS for factor in unknown) and (
        shapes[-1] is not VECTOR
        or ROW in shapes
        or ARRAY in shapes
        or len(shapes) == 2
        and not _is_capital(factors[0])
        and False
    )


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


def with_sorts(terms: list[Term], notation: Notation) -> list[Term]:
    """The scope's sorts come first. A formula that they do not fit may reuse a letter."""
    own = all_names(terms)
    scope = {name: shape for name in own if (shape := notation.shape(name))}
    bold = {
        name: ARRAY if names.is_capital(name) else VECTOR for name in own if names.is_a_vector(name)
    }
    related = {
        name: shape
        for name in own
        if (shape := _of_relatives(name, notation)) and notation.in_document
    }
    is_plain = not (related or bold or any(heads(term) & ARRAY_HEADS for term in terms))
    if is_plain and all(shape is NUMBER for shape in scope.values()):
        return [Elaboration({}, notation).column(term) for term in terms]
    matrices = {name: shape for name, shape in (related | scope).items() if shape is MATRIX}
    declared = {name: shape for name in own if (shape := notation.declared.get(name))}
    attempts = [
        related | bold | scope,
        bold | scope,
        matrices | declared,
        matrices | {x: s for x, s in declared.items() if ":" in x and notation.entry(x).is_opaque},
    ]
    faults = []
    for known in attempts if notation.in_document else [bold | scope]:
        try:
            elaboration = Elaboration(inferred(terms, known), notation)
            found = [*map(elaboration.column, terms)]
            for term in found:
                elaboration.check(term)
        except Refused as fault:
            faults.append(fault)
        else:
            return found
    raise Unreadable(str(faults[0]))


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

    def check(self, term: Term) -> None:
        sort_of(_without_witnesses(term))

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
        name = f"{title}_of:{sort}({len(arguments)})"
        written = rf"\operatorname{{{title}}}({', '.join('#' * len(arguments))})"
        self.notation.entries[name] = Entry(written, is_opaque=True)
        return call("apply", Symbol(name, sort, arity=len(arguments)), *arguments)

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
            case "<=" | ">=", [Sort.MATRIX, Sort.MATRIX] if self.notation.in_document:
                return term.rebuilt(args)
            case "dot", [Sort.MATRIX, Sort.MATRIX]:
                return call("trace", call("transpose", args[0]) * args[1])
            case "abs", [Sort.VECTOR] if not self.notation.in_document:
                return call("norm", *args)
            case "abs" | "det", [Sort.MATRIX]:
                return self.function("det", Sort.REAL, *args) if is_wide else call("det", *args)
            case "^", [Sort.MATRIX, Sort.REAL]:
                return self.power(*args, is_wide=is_wide)
            case "E" | "E|", [Sort.VECTOR | Sort.MATRIX, *_]:
                return self.mean(term.rebuilt(args), sorts[0])
            case "E|", [_, Sort.VECTOR | Sort.MATRIX]:
                return call(head, args[0], self.function("code", Sort.REAL, args[1]))
            case "with", _:
                return term.rebuilt(args)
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

    def mean(self, term: Apply, sort: Sort) -> Term:
        """It depends on the law of its argument, and so is no function of its value."""
        if not self.notation.in_document:
            raise Refused(f"`{term}`: only numbers have expectations in the claim language")
        hidden = tuple(sorted({names.stem(name) for name in term.names}))
        indices = [Symbol(name) for name in sorted(term.names) if name in _SCALARS or name in "ijs"]
        name = f"Mean:{term}"
        self.notation.entries[name] = Entry(
            str(term), is_opaque=True, is_random=term.head == "E|", hidden=hidden
        )
        symbol = Symbol(name, sort, arity=len(indices))
        return call("apply", symbol, *indices) if indices else symbol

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
