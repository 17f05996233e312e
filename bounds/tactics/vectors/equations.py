"""Equations between vectors or matrices, turned into rules that rewrite one word."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product as pairs_of

from bounds.logic.matching import parts
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import sort_of
from bounds.logic.trusted.vectors import expand
from bounds.logic.trusted.words import (
    Form,
    Letter,
    NormalForms,
    Product,
    Word,
    normal_forms,
    word_order,
    word_term,
    written,
)
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Kind,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    children,
    equal,
    is_a,
)
from bounds.terms.errors import Refused

MOST_RULES = 60
LONGEST_OVERLAP = 5


def coefficients(form: Form) -> dict[Word, Term]:
    """The number that multiplies each word."""
    found: dict[Word, dict[Product, Fraction]] = {}
    for (numbers, word), c in form.items():
        found.setdefault(word, {})[Product(numbers)] = c
    return {word: written(part, Sort.REAL) for word, part in found.items()}


def word_of(atom: Term) -> Word:
    """The word that an inner product or a trace in normal form closes."""
    *row, rest = children(atom)
    (product,) = normal_forms().form(rest)
    return (*(Letter(x, is_transposed=True) for x in row), *product.word)


def _hole(number: int, term: Term) -> Symbol:
    """A symbol that no claim can name, and that the term may replace."""
    sort = Sort.REAL if sort_of(term) == Sort.INT else sort_of(term)
    return Symbol(f"?{number}", sort, Kind.RANDOM)


def by_equals(
    before: Callable[..., Term], after: Callable[..., Term], *equations: Theorem
) -> Theorem:
    """`before(left sides) = after(left sides)`, if the two expand alike at the right sides."""
    holes: dict[Symbol, Term] = {}
    assumed = []
    for number, equation in enumerate(equations):
        left, right = children(equation.conclusion)
        holes[hole := _hole(number, left)] = left
        assumed.append(kernel.assume(equal(hole, right)))
    theorem = kernel.instantiate(expand(before(*holes), after(*holes), assumed), holes)
    for equation in equations:
        theorem = kernel.cut(equation, theorem)
    return theorem


def restated(theorem: Theorem, formula: Term, rules: Sequence[Theorem] = ()) -> Theorem:
    return kernel.detach(formula, [theorem, expand(theorem.conclusion, formula, rules)])


def replaced(theorem: Theorem, equation: Theorem, formula: Callable[[Term], Term]) -> Theorem:
    """The theorem is the formula at the equation's left side. This is it at the right side."""
    left, right = children(equation.conclusion)
    hole = _hole(0, left)
    step = expand(formula(hole), formula(right), [kernel.assume(equal(hole, right))])
    return kernel.detach(
        formula(right), [theorem, kernel.cut(equation, kernel.instantiate(step, {hole: left}))]
    )


def mapped(equation: Theorem, function: Callable[[Term], Term]) -> Theorem:
    """The same function of both sides."""
    return by_equals(function, lambda _: function(children(equation.conclusion)[1]), equation)


def added(*equations: Theorem) -> Theorem:
    """The sum of the left sides equals the sum of the right sides."""
    first, *others = (children(equation.conclusion)[1] for equation in equations)
    return by_equals(lambda x, *rest: sum(rest, x), lambda *_: sum(others, first), *equations)


class Rules:
    """`nonzero` shows that a number is not 0, if it can, so that one may divide by it."""

    def __init__(self, nonzero: Callable[[Term], Theorem | None]) -> None:
        self.nonzero = nonzero
        self.theorems: tuple[Theorem, ...] = ()
        self.normal: NormalForms = normal_forms()
        self._overlapped: set[Term] = set()

    def copy(self, nonzero: Callable[[Term], Theorem | None]) -> Rules:
        other = Rules(nonzero)
        other._use(self.theorems)
        return other

    def _use(self, theorems: tuple[Theorem, ...]) -> None:
        self.theorems = theorems
        self.normal = normal_forms(*(theorem.conclusion for theorem in theorems))

    def expand(self, before: Term, after: Term) -> Theorem:
        """With only the rules that can apply, so that the theorem assumes less."""
        seen, size = _letters(before) | _letters(after), -1
        while size < len(seen):
            size = len(seen)
            used = [x for x in self.theorems if _letters(children(x.conclusion)[0]) <= seen]
            seen = seen.union(*(_letters(rule.conclusion) for rule in used))
        return expand(before, after, used)

    def restated(self, theorem: Theorem, formula: Term) -> Theorem:
        if theorem.conclusion == formula:
            return theorem
        return kernel.detach(formula, [theorem, self.expand(theorem.conclusion, formula)])

    def define(self, equation: Theorem) -> bool:
        """Rewrite by it as it stands, unless that would never end."""
        before = self.theorems
        with suppress(Refused):
            self._use((*before, equation))
            self.normal.form(children(equation.conclusion)[0])
            return True
        self._use(before)
        return False

    def define_number(self, equation: Theorem) -> None:
        """Rewrite a sum, or the square of a root, as it stands once its parts are rewritten."""
        left, right = children(equation.conclusion)
        new = self.normal.term(left)
        if isinstance(left, Apply) and is_a(new, left.head):
            self.define(self.restated(equation, equal(new, right)))

    def add(self, equation: Theorem, eliminate: bool = False) -> None:
        """Solve it for its longest word, or to `eliminate` a name, for one that stands alone."""
        left, right = children(equation.conclusion)
        found = coefficients(self.normal.form(left - right))
        if len(self.theorems) >= MOST_RULES:
            return
        words = sorted(found, key=word_order, reverse=True)
        named = [
            word for word in words if len(word) == 1 and word_term(word) == self.normal.term(left)
        ]
        alone = [*named, *filter(_is_name, words)] if eliminate else []
        for word in dict.fromkeys([*alone, *words[:1]]):
            rule = self._solved(equation, word, found[word]) if word else None
            if rule is None:
                continue
            stale = [old for old in self.theorems if _is_changed(old, word)]
            before = self.theorems
            self._use(tuple(old for old in before if old not in stale))
            if self.define(rule):
                for old in stale:
                    (self.add if _word(old) else self.define_number)(old)
                return
            self._use(before)

    def _solved(self, equation: Theorem, word: Word, factor: Term) -> Theorem | None:
        unknown, (left, right) = word_term(word), children(equation.conclusion)
        match list(self.normal.form(factor).items()):
            case [(Product(numbers=()), c)]:
                inverse: Term = Number(1 / c)
                unit = expand(factor * inverse, ONE)
            case _ if nonzero := self.nonzero(factor):
                inverse = 1 / factor
                unit = kernel.smt(equal(factor * inverse, 1), [nonzero], Theory.QUICK)
            case _:
                return None
        solved = by_equals(
            lambda *_: unknown, lambda u, k: k * unknown - inverse * (u - right), equation, unit
        )
        value = self.normal.term(factor * inverse * unknown - inverse * (left - right))
        return self.restated(solved, equal(unknown, value))

    def complete(self) -> bool:
        """Add what two overlapping rules imply together. Whether there was anything new."""
        before = self.theorems
        for first, middle, last in list(self._overlaps()):
            x, y, z = map(word_term, (first, middle, last))
            if (whole := (x * y) * z) not in self._overlapped:
                self._overlapped.add(whole)
                self.add(expand(whole, x * (y * z)))
        return self.theorems != before

    def _overlaps(self) -> Iterator[tuple[Word, Word, Word]]:
        words = [_word(rule) for rule in self.theorems]
        for left, right in pairs_of(words, words):
            for k in range(1, min(len(left), len(right))):
                first, middle, last = left[:-k], left[-k:], right[k:]
                is_whole = not (middle[0].is_row or last[0].is_row)
                if middle == right[:k] and is_whole and len(left + last) <= LONGEST_OVERLAP:
                    yield first, middle, last


@cached
def _letters(term: Term) -> frozenset[Term]:
    """Its names, entries and sums."""
    if isinstance(term, Symbol):
        return frozenset([term])
    if isinstance(term, Binder) or is_a(term, "at"):
        return frozenset([normal_forms().term(term)])
    return frozenset[Term]().union(*map(_letters, children(term)))


def _word(rule: Theorem) -> Word:
    (product,) = normal_forms().form(children(rule.conclusion)[0])
    return product.word


def _is_name(word: Word) -> bool:
    if len(word) != 1 or word[0].is_transposed:
        return False
    return isinstance(word[0].term, Symbol) or is_a(word[0].term, "at", "apply")


def _is_changed(rule: Theorem, word: Word) -> bool:
    """Whether an old rule must be solved anew once this word is rewritten."""
    old = _word(rule)
    if old and any(old[k : k + len(word)] == word for k in range(len(old))):
        return True
    watched = rule.conclusion if len(old) > 1 else children(rule.conclusion)[0]
    return len(word) == 1 and word_term(word) in parts(watched)
