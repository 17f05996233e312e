"""The normal form of terms with vectors and matrices: sums of numbers times words.

A word multiplies matrices, columns and rows, in order. A row that meets a column makes a number.
As for numbers, `x/c` is `(1/c)*x`, and nothing is known of `1/0` or of a singular matrix's inverse.
The body of a binder and the inside of `E` are never entered, so no equation is used under them.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from bounds.language.sorts import is_number, small_power, sort_of
from bounds.logic.trusted.syntax import is_closing
from bounds.terms import (
    ENTRIES,
    MIRRORED,
    ONE,
    RELATIONS,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    call,
    children,
    is_infinite,
)
from bounds.terms.errors import Refused

MOST_PRODUCTS = 5000
NORMS = ("norm", "norm_1", "norm_inf", "norm_by")
IDENTITY = call("identity")
DIMENSION = call("dim", IDENTITY)
# The language has no name for the zero vector, but it is 0 times any vector.
_ZEROS = {Sort.VECTOR: 0 * Symbol("0", Sort.VECTOR), Sort.MATRIX: 0 * IDENTITY}


def _is_vector(term: Term) -> bool:
    return sort_of(term) == Sort.VECTOR


class Letter(NamedTuple):
    """A matrix or a vector that has no simpler form. A vector transposed is a row."""

    term: Term
    is_transposed: bool = False

    @property
    def is_row(self) -> bool:
        return self.is_transposed and _is_vector(self.term)

    @property
    def is_column(self) -> bool:
        return not self.is_transposed and _is_vector(self.term)


Word: TypeAlias = tuple[Letter, ...]  # The empty word is 1, or the identity matrix.


class Product(NamedTuple):
    numbers: tuple[Term, ...] = ()  # Sorted, with repeats.
    word: Word = ()


Form: TypeAlias = Mapping[Product, Fraction]  # No coefficient is 0.


@cached
def has_vectors(term: Term) -> bool:
    """Whether a vector or a matrix stands anywhere in it."""
    if isinstance(term, Symbol):
        return term.sort in (Sort.VECTOR, Sort.MATRIX)
    return term == IDENTITY or any(map(has_vectors, children(term)))


@cached
def term_order(term: Term) -> tuple[int, str]:
    """Any order would be sound. In this one a term comes after its parts."""
    spelling = str(term)
    return len(spelling), spelling


@cached
def word_order(word: Word) -> tuple[object, ...]:
    transposes = sum(letter.is_transposed for letter in word)
    matrices = sum(not _is_vector(letter.term) for letter in word)
    return matrices, len(word), transposes, *((term_order(x.term), x.is_transposed) for x in word)


def _product_order(product: Product) -> tuple[object, ...]:
    return word_order(product.word), *map(term_order, product.numbers)


def transposed(word: Word) -> Word:
    return tuple(Letter(letter.term, not letter.is_transposed) for letter in reversed(word))


def _single(numbers: Iterable[Term] = (), word: Word = ()) -> Form:
    return {Product(tuple(sorted(numbers, key=term_order)), word): Fraction(1)}


def combined(parts: Iterable[tuple[Fraction | int, Form]]) -> Form:
    found: dict[Product, Fraction] = {}
    for factor, form in parts:
        for product, coefficient in form.items():
            found[product] = found.get(product, 0) + factor * coefficient
    return {product: coefficient for product, coefficient in found.items() if coefficient}


def word_term(word: Word) -> Term:
    """The vector or matrix that a word spells."""
    factors: list[Term] = []
    for letter in word:
        if letter.is_row:  # It follows a column.
            factors.append(call("outer", factors.pop(), letter.term))
        else:
            factors.append(call("transpose", letter.term) if letter.is_transposed else letter.term)
    return reduce(operator.mul, factors) if factors else IDENTITY


def written(form: Form, sort: Sort) -> Term:
    """A term of this sort that has the form's value."""
    total = None
    for product in sorted(form, key=lambda product: (form[product] < 0, _product_order(product))):
        size, is_negative = abs(form[product]), form[product] < 0
        factors: list[Term] = [] if size == 1 else [Number(size)]
        factors += [x if k == 1 else x**k for x, k in Counter(product.numbers).items()]
        if sort in _ZEROS:
            factors.append(word_term(product.word))
        part = reduce(operator.mul, factors) if factors else ONE
        if total is None:
            total = -part if is_negative else part
        else:
            total = total - part if is_negative else total + part
    return _ZEROS.get(sort, ZERO) if total is None else total


def _spellings(word: Word) -> list[Word]:
    """The words that have the same trace. A row times a column is its own trace."""
    both = [word, transposed(word)]
    if not word or word[0].is_row:
        return both
    return [each[k:] + each[:k] for each in both for k in range(len(word))]


def _least_spelling(word: Word) -> Word:
    return min(_spellings(word), key=word_order)


class NormalForms:
    """Multiplies out, and puts the right side of each equation in place of its left side."""

    def __init__(self, equations: Iterable[Term]) -> None:
        self.rules = dict(map(_rule, equations))
        self._forms: dict[Term, Form] = {}
        self._reduced: dict[Product, Form] = {}
        self._pending: set[Product] = set()

    def term(self, term: Term) -> Term:
        """An equal term, or an equivalent formula."""
        if sort_of(term) != Sort.BOOL:
            return written(self.form(term), sort_of(term))
        match term:
            case Apply(">" | ">=" as head, (left, right)):
                return self.term(call(MIRRORED[head], right, left))
            case Apply(head, (left, right)) if head in RELATIONS:
                difference, sort = self.form(left - right), sort_of(left)
                added = {product: c for product, c in difference.items() if c > 0}
                taken = {product: -c for product, c in difference.items() if c < 0}
                return call(head, written(added, sort), written(taken, sort))
        return self._with_normal_parts(term)

    def form(self, term: Term) -> Form:
        if term not in self._forms:
            self._forms[term] = self._expanded(term)
        return self._forms[term]

    def _expanded(self, term: Term) -> Form:
        match term:
            case Number(value):
                return combined([(value, _single())])
            case Apply("+" | "-" as head, (left, right)):
                sign = 1 if head == "+" else -1
                return combined([(1, self.form(left)), (sign, self.form(right))])
            case Apply("neg", (inner,)):
                return combined([(-1, self.form(inner))])
            case Apply("*", (Number(0), _)):
                return {}
            case Apply("*", (left, right)):
                return self._times(self.form(left), self.form(right))
            case Apply("/", (top, Number(bottom))) if bottom:
                return combined([(1 / bottom, self.form(top))])
            case Apply("/", (top, bottom)) if top != ONE:
                return self.form(top * (1 / bottom))
            case Apply("^", (base, exponent)) if (power := small_power(exponent)) is not None:
                return reduce(self._times, [self.form(base)] * power, _single())
            case Apply("identity"):
                return _single()
            case Apply("dim"):
                return _single([DIMENSION])
            case Apply("transpose", (matrix,)):
                return self._times(self._transpose(matrix), _single())
            case Apply("dot", (x, y)):
                return self._times(self._transpose(x), self.form(y))
            case Apply("outer", (x, y)):
                return self._times(self.form(x), self._transpose(y))
            case Apply("trace", (matrix,)):
                return combined(
                    (c, self._times(_single(numbers), self._trace(word)))
                    for (numbers, word), c in self.form(matrix).items()
                )
            case Apply(head, (x, *weight)) if head in NORMS:
                if not (inside := self.form(x)):
                    return {}
                if inside[min(inside, key=_product_order)] < 0:
                    return self.form(call(head, -x, *weight))
        atom = self._with_normal_parts(term)
        return self._reduce(Product((atom,)) if is_number(term) else Product((), (Letter(atom),)))

    def _with_normal_parts(self, term: Term) -> Term:
        if not isinstance(term, Apply) or is_closing(term) or term.head == "converges":
            return term
        if not has_vectors(term):
            return term
        if isinstance(term, Binder):
            limits = (end if is_infinite(end) else self.term(end) for end in term.limits)
            return term.rebuilt((term.body, term.index, *limits))
        if term.head in ENTRIES:
            return term.rebuilt((term.args[0], *map(self.term, term.args[1:])))
        if term.head == "in":
            return term.rebuilt((self.term(term.args[0]), term.args[1]))
        return term.rebuilt(map(self.term, term.args))

    def _transpose(self, term: Term) -> Form:
        return {Product(p.numbers, transposed(p.word)): c for p, c in self.form(term).items()}

    def _times(self, left: Form, right: Form) -> Form:
        if len(left) * len(right) > MOST_PRODUCTS:
            raise Refused("the product is too long to multiply out")
        return combined(
            (c * d, self._reduce(*_single(p.numbers + q.numbers, p.word + q.word)))
            for p, c in left.items()
            for q, d in right.items()
        )

    def _reduce(self, product: Product) -> Form:
        if product in self._pending:
            raise Refused("the equations go round in a circle")
        if product not in self._reduced:
            self._pending.add(product)
            try:
                self._reduced[product] = next(self._reductions(product), {product: Fraction(1)})
            finally:
                self._pending.remove(product)
        return self._reduced[product]

    def _reductions(self, product: Product) -> Iterator[Form]:
        """Forms of the same value: with a row and a column joined, a norm squared, or a rule."""
        numbers, word = product
        row = None
        for place, letter in enumerate(word):
            if letter.is_row:
                row = place
            elif letter.is_column and row is not None:
                rest = _single(numbers, word[:row] + word[place + 1 :])
                yield self._times(self._closed(word[row : place + 1]), rest)
        for place, pair in enumerate(pairwise(numbers)):
            match pair:
                case Apply("norm", (x,)) as size, same if size == same and _is_vector(x):
                    rest = _single(numbers[:place] + numbers[place + 2 :], word)
                    yield self._times(self.form(call("dot", x, x)), rest)
        yield from self._replacements(product)

    def _replacements(self, product: Product) -> Iterator[Form]:
        for (numbers, word), value in self.rules.items():
            if numbers and not Counter(numbers) <= Counter(product.numbers):
                continue
            for start in range(len(product.word) - len(word) + 1):
                if product.word[start : start + len(word)] == word:
                    others = (Counter(product.numbers) - Counter(numbers)).elements()
                    before = self._times(_single(others, product.word[:start]), self.form(value))
                    yield self._times(before, _single((), product.word[start + len(word) :]))

    def _trace(self, word: Word) -> Form:
        for place, letter in enumerate(word):
            if letter.is_row:
                return self._reduce(Product((), word[place:] + word[:place]))
        return self._closed(word) if word else _single([DIMENSION])

    def _closed(self, word: Word) -> Form:
        """The trace of a word of matrices, or the value of a row, some matrices and a column."""
        least = _least_spelling(word)
        for spelling in _spellings(word):
            # The row stays apart, or it would join the column and come back here.
            row = spelling[:1] if spelling[0].is_row else ()
            rest = self._reduce(Product((), spelling[len(row) :]))
            words = [row + product.word for product in rest]
            if all(word_order(_least_spelling(other)) < word_order(least) for other in words):
                return combined(
                    (c, self._times(_single(product.numbers), self._trace(row + product.word)))
                    for product, c in rest.items()
                )
        if least[0].is_row:
            return self._reduce(Product((call("dot", least[0].term, word_term(least[1:])),)))
        return self._reduce(Product((call("trace", word_term(least)),)))


def _rule(equation: Term) -> tuple[Product, Term]:
    """Its left side is one product. `c*identity()` is none, for it would pass for the number c."""
    match equation:
        case Apply("=", (left, right)):
            match list(normal_forms().form(left).items()):
                case [(product, 1)] if product.word or (product.numbers and is_number(left)):
                    return product, right
    raise Refused(f"cannot rewrite with {equation}: it does not say what one product equals")


@lru_cache(maxsize=256)
def normal_forms(*equations: Term) -> NormalForms:
    return NormalForms(equations)
