"""Writes a term with the heads that its vectors and matrices need.

The grammar leaves `*`, `cdot`, `^`, `abs` and `transpose` open. It also has `succeq`, `entrywise`,
`gradient` and `either`, and marks as `array` or `matrix` what must be an array or a matrix.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise

from bounds.language.sorts import small_power, sort_of
from bounds.readers import names
from bounds.readers.derivatives import gradient
from bounds.readers.entries import (
    all_names,
    applied,
    factors_of,
    name_of,
    occurrences,
    product_of,
    symbol_of,
)
from bounds.readers.inference import (
    ARGUMENTS,
    ARRAY,
    ARRAYS,
    LINEAR,
    MATRIX,
    NUMBER,
    VECTOR,
    bold_shapes,
    inferred,
)
from bounds.readers.notation import Gloss, Notation, Rank, Usage
from bounds.readers.witnesses import generalised, letters_in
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
    children,
    heads,
    is_a,
    subterms,
    symbols,
)
from bounds.terms.errors import Refused, Undecided, Unreadable
from bounds.vocabulary.functions import FUNCTIONS

ARRAY_HEADS = frozenset(("transpose", "dot", "gradient", *ARGUMENTS))
_SORTS = {VECTOR: Sort.VECTOR, MATRIX: Sort.MATRIX, ARRAY: Sort.MATRIX}
_EXTREMES = tuple(f"Term:\\{word}" for word in ("max", "min", "sup", "inf"))
_ORDERS = {"<": ">", ">": ">", "<=": ">=", ">=": ">="}  # Between vectors, of each coordinate.


def elaborated(terms: list[Term], shapes: Mapping[str, Rank], notation: Notation) -> list[Term]:
    """Refuses terms that these shapes do not fit."""
    elaboration = Elaboration(shapes, notation)
    found = [*map(elaboration.column, terms)]
    for part in (part for term in found for part in subterms(term)):
        if part in found or is_a(part, "attained"):
            sort_of(_without_witnesses(part))
        elif is_a(part, "argument"):
            sort_of(_without_witnesses(call("attained", *part.args)))
    return found


def with_sorts(terms: list[Term], notation: Notation) -> list[Term]:
    """The scope's sorts come first. A formula that they do not fit may reuse a letter."""
    own = all_names(terms)
    scope = bold_shapes(own) | {name: shape for name in own if (shape := notation.shape(name))}
    counted = {name_of(x) for term in terms for x, _ in occurrences(term) if x.names & {"i", "j"}}
    others = own if notation.in_document else set()
    related = {x: y for x in others if (y := _of_relatives(x, notation, is_counted=x in counted))}
    related |= dict.fromkeys(_commuted(terms, notation), MATRIX)
    has_arrays = any(heads(term) & ARRAY_HEADS for term in terms)
    if not (related or has_arrays) and all(shape is NUMBER for shape in scope.values()):
        return [Elaboration({}, notation).column(term) for term in terms]
    declared = {name: scope[name] for name in own & notation.declared.keys()}
    matrices = {x: shape for x, shape in (related | scope).items() if shape is MATRIX}
    laws = {slot.name for slot in notation.ranges.laws if "(" in slot.name}
    firm = {x: y for x, y in declared.items() if notation.entry(x).is_opaque or x in laws}
    unmixed = {x: shape for x, shape in matrices.items() if not notation.has(x, Usage.NUMBER)}
    vectors = {x: shape for x, shape in (related | scope).items() if shape is VECTOR}
    attempts = [related | scope, scope | matrices, matrices | declared, vectors | declared]
    stated = {x: shape for x, shape in declared.items() if shape is MATRIX and x not in firm}
    attempts += [unmixed, stated if len(stated) > 1 else {}]  # One matrix commutes.
    faults = []
    for at, known in enumerate(attempts if notation.in_document else [scope]):
        try:
            if known not in attempts[:at]:
                return elaborated(terms, inferred(terms, known | firm), notation)
        except Refused as fault:
            faults.append(fault)
    raise Unreadable(str(faults[0]))


def _commuted(terms: list[Term], notation: Notation) -> set[str]:
    """Nobody takes the trouble to write both `AB` and `BA` of two numbers."""
    if not notation.in_document or any(heads(x) - {"=", "+", "-", "*", "^", "neg"} for x in terms):
        return set()
    products = (factors_of(x) for term in terms for x in subterms(term))
    pairs = {(name_of(a), name_of(b)) for factors in products for a, b in pairwise(factors)}
    found = {
        x for x, y in pairs if x != y and (y, x) in pairs and x[:1].isupper() and y[:1].isupper()
    }
    return set() if any(notation.shape(x) is NUMBER for x in found) else found


def _of_relatives(name: str, notation: Notation, *, is_counted: bool) -> Rank | None:
    """If `x` is a vector, so may be `x^*` and `x_t`. What is made of a matrix may be one."""
    entry = notation.entries.get(name)
    if entry and entry.is_opaque and names.base(name) == "Term":
        is_a_number = name.startswith(_EXTREMES)
        return MATRIX if MATRIX in map(notation.shape, entry.hidden) and not is_a_number else None
    if "(" in names.layout(name) or is_counted:  # `x_i` may be a coordinate.
        return None
    stem = names.stem(name)
    found = {notation.shape(relative) for relative in (stem, names.base(name), stem + ":_#")}
    return next((shape for shape in (MATRIX, VECTOR) if shape in found), None)


class Elaboration:
    """A row stays `transpose(x)`, which has no sort, until a product takes it."""

    def __init__(self, shapes: Mapping[str, Rank], notation: Notation) -> None:
        self.shapes, self.notation = shapes, notation

    def sort(self, term: Term) -> Sort:
        if not self.shapes:
            return Sort.REAL
        sort = sort_of(_without_witnesses(term))
        return Sort.REAL if sort == Sort.INT else sort

    def column(self, term: Term) -> Term:
        return self.elaborated(term)[0]

    @property
    def has_entrywise_sizes(self) -> bool:
        """Whether `|x|` is a vector, as it is where a text compares vectors."""
        return any(name.startswith("ones:") for name in self.notation.entries)

    def function(self, title: str, sort: Sort, *arguments: Term) -> Term:
        """What the language cannot do with vectors and matrices is an unknown function of them."""
        if not self.notation.in_document:
            raise Refused(f"the claim language has no {title} of `{arguments[0]}`")
        self.refuse_numbers(arguments[0])
        name = f"{title}_of:{sort}({len(arguments)})"
        written = rf"\operatorname{{{title}}}({', '.join('#' * len(arguments))})"
        self.notation.entries[name] = Gloss(written, is_opaque=True)
        return applied(name, arguments, sort)

    def refuse_numbers(self, matrix: Term) -> None:
        """What is unusual for a matrix shows that a letter with both uses is a number here."""
        for symbol in symbols(matrix):
            is_both = symbol.sort == Sort.MATRIX and self.notation.has(symbol.name, Usage.NUMBER)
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
        if term.head == "either":  # An unknown norm, or for a vector that of an inner product.
            unknown, known = term.args
            is_a_vector = self.sort(self.column(children(known)[0])) == Sort.VECTOR
            return self.column(known if is_a_vector else unknown), False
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
        is_row = rows[0] and term.head in (*LINEAR, "/")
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
        if head in _ORDERS and Sort.VECTOR in sorts and (ZERO in args or sorts[0] == sorts[1]):
            if not self.notation.in_document:
                raise Refused(f"`{term}` compares vectors: compare their norms or coordinates")
            low, high = args if "<" in head else args[::-1]
            gap = high if low == ZERO else -low if high == ZERO else high - low
            return call(_ORDERS[head], self.function("least", Sort.REAL, gap), 0)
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
            case "abs", [Sort.VECTOR] if not self.has_entrywise_sizes:
                return call("norm", *args)
            case "abs" | "det", [Sort.MATRIX]:
                return self.function("det", Sort.REAL, *args) if is_wide else call("det", *args)
            case "^", [Sort.MATRIX, Sort.REAL]:
                return self.power(*args, is_wide=is_wide)
            case "sum", [Sort.MATRIX | Sort.VECTOR, *_] if not set(_ENDS).isdisjoint(args):
                return self.whole(term.rebuilt(args), sorts[0])
            case "gradient", _:
                with suppress(Undecided):
                    return gradient(args[0], symbol_of(args[1]))
                return self.whole(term.rebuilt(args), sorts[1])
            case "matrix", _:
                return args[0]
            case "diag", [Sort.VECTOR]:
                return self.function(head, Sort.MATRIX, *args)
            case "entrywise", _:
                return self.function("product", sorts[0], *args)
            case "/", [Sort.VECTOR | Sort.REAL, Sort.VECTOR]:
                return self.function("quotient", Sort.VECTOR, *args)
            case "max" | "min", [Sort.VECTOR, _]:
                return self.function(head, Sort.VECTOR, *args)
            case "norm_1" | "norm_inf", [Sort.MATRIX]:
                return call("abs", self.function(head, Sort.REAL, *args))
            case "E|", [_, Sort.VECTOR | Sort.MATRIX]:
                return call(head, args[0], self.function("code", Sort.REAL, args[1]))
            case _, [Sort.MATRIX | Sort.VECTOR as sort] if head in FUNCTIONS:
                return self.function(head, sort, *args)
        return term.rebuilt(args)

    def power(self, base: Term, exponent: Term, *, is_wide: bool) -> Term:
        match exponent:
            case Apply("neg", (size,)):
                pass
            case Apply("/", (Apply("neg", (top,)), bottom)):
                size = top / bottom
            case _:
                size = exponent
        if size == ONE / 2:
            base, count = self.function("sqrt", Sort.MATRIX, base), 1
        elif not 0 < (count := small_power(size) or 0) < 5:
            return self.function("power", Sort.MATRIX, base, exponent)
        if size != exponent:
            base = self.function("inverse", Sort.MATRIX, base) if is_wide else call("inverse", base)
        return product_of([base] * count)

    def whole(self, term: Apply, sort: Sort) -> Term:
        """A product, series or integral of arrays is an unknown function of its fixed variables."""
        if not self.notation.in_document:
            raise Refused(f"`{term}`: in the claim language, only numbers can stand there")
        arguments, general = generalised(term, self.notation)
        name, hidden = f"Term:{general.body}", letters_in(general, self.notation)
        self.notation.entries[name] = Gloss(str(general.body), True, is_random=True, hidden=hidden)
        return applied(name, arguments, sort)

    def product(self, term: Apply) -> tuple[Term, bool]:
        parts = [*map(self.elaborated, factors_of(term))] if self.shapes else []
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
            elif is_column and not is_row and "_of:Vector" in name_of(right):  # `x \log x`
                arrays.append((self.function("product", Sort.VECTOR, part, right), False))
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
