"""Chooses the instances of general inequalities that speak of the numbers in sight."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Abs
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import sort_of
from bounds.logic.trusted.vectors import dot, fact, norm, norm_by, trace, transpose
from bounds.logic.trusted.words import DIMENSION, IDENTITY, NORMS, Form, transposed, word_term
from bounds.numerics.simplify import folded
from bounds.tactics.vectors import lemmas
from bounds.tactics.vectors.combinations import lowest
from bounds.tactics.vectors.equations import coefficients, replaced, restated, word_of
from bounds.tactics.vectors.knowledge import (
    Knowledge,
    Metric,
    Reasoned,
    is_matrix,
    is_vector,
    reasoned,
    values_in,
)
from bounds.tactics.vectors.lemmas import at, inner, part, split
from bounds.tactics.vectors.squares import Gram
from bounds.terms import ONE, ZERO, Apply, Sort, Term, call, children, is_a
from bounds.terms.errors import Refused

MOST_VECTORS = 12
SQUARE = "a square"
_TRIANGLES = {"norm_1": "1-norm", "norm_inf": "sup-norm", "norm": "operator norm"}


class Length(NamedTuple):
    """`size` is the norm of `vector` in some metric, as `theorem` says."""

    vector: Term
    size: Term
    theorem: Theorem


def _atoms(form: Form) -> set[Term]:
    return {x for product in form for x in product.numbers if is_a(x, "dot", "trace")}


def _summands(term: Term) -> list[Term]:
    """What a vector or matrix is a combination of, as it is written."""
    match term:
        case Apply("+" | "-" | "neg", args):
            return [x for arg in args for x in _summands(arg)]
        case Apply("*" | "/", (inner, factor)) if not (is_vector(factor) or is_matrix(factor)):
            return [inner, *_summands(inner)]
        case Apply("*", (factor, inner)) if not is_matrix(factor):
            return [inner, *_summands(inner)]
    return [term]


class Instances:
    def __init__(self, known: Knowledge, formulas: Sequence[Term]) -> None:
        self.known = known
        self.written = list(dict.fromkeys(x for formula in formulas for x in values_in(formula)))
        normal = [x for formula in formulas for x in values_in(known.normal(formula))]
        roots = [x for x in normal if is_a(x, "norm", "norm_by", "sqrt")]
        normal += [x for root in roots for x in values_in(known.normal(root**2))]
        self.atoms = dict.fromkeys(x for x in normal if not (is_vector(x) or is_matrix(x)))

    def _distinct(self, terms: Iterable[Term]) -> list[Term]:
        """One of each that differ by more than sign, and none that is 0."""
        found: dict[Term, Term] = {}
        for term in terms:
            found.setdefault(self.known.normal(call("norm", term)), term)
        return [term for size, term in found.items() if size != ZERO]

    def _arguments(self, head: str, sort: Sort) -> list[Term]:
        found = (children(x)[0] for x in (*self.written, *self.atoms) if is_a(x, head))
        return self._distinct(x for x in found if sort_of(x) == sort)

    def covers(self, number: Term) -> bool:
        atoms = _atoms(self.known.form(number))
        return bool(atoms) and atoms <= self.atoms.keys()

    def _touches(self, number: Term) -> bool:
        return not _atoms(self.known.form(number)).isdisjoint(self.atoms)

    @cached_property
    def basis(self) -> list[Term]:
        """The ends of the words in the inner products, shortest first."""
        words = [word_of(x) for x in self.atoms if is_a(x, "dot")]
        words = [w[1:] for word in words for w in (word, transposed(word))]
        words += [p.word for x in self._arguments("norm", Sort.VECTOR) for p in self.known.form(x)]
        ends = (word[k:] for word in words for k in range(len(word)))
        return self._distinct(map(word_term, sorted(dict.fromkeys(ends), key=len)))

    @cached_property
    def factors(self) -> list[Term]:
        """The matrices X for which a trace may be one of `transpose(X)*M*X`."""
        words = [word_of(x) for x in self.atoms if is_a(x, "trace")]
        turns = (word[k:] + word[:k] for word in words for k in range(len(word)))
        halves = map(word_term, dict.fromkeys(turn[: len(turn) // 2] for turn in turns))
        written = [
            children(y)[1]
            for x in self.written
            if is_a(x, "trace")
            for y in children(x)
            if is_a(y, "*")
        ]
        found = self._distinct([*filter(is_matrix, written), *halves])
        # One of each matrix and its transpose, since both have one square.
        return [
            x
            for k, x in enumerate(found)
            if not any(self.known.same(transpose(x), y) for y in found[:k])
        ]

    @cached_property
    def vectors(self) -> list[Term]:
        """Those whose inner products or norms are written, then the basis."""
        found = [y for x in self.written if is_a(x, "dot", *NORMS) for y in children(x)]
        found += [children(x)[1] for x in found if is_a(x, "*") and is_matrix(children(x)[0])]
        return self._distinct([*filter(is_vector, found), *self.basis])

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those made of matrices in sight, the identity last."""
        names = frozenset[str]().union(*(x.names for x in self.atoms))
        found: dict[Term, Metric] = {}
        for metric in reversed(self.known.metrics):
            if (matrix := self.known.normal(metric.matrix)).names & names or matrix == IDENTITY:
                found.setdefault(matrix, metric)
        return list(found.values())

    def _duals(self, metric: Metric) -> list[Term]:
        """The inverse of its matrix, if that is in sight."""
        others = (x.matrix for x in self.metrics if x is not metric)
        return [x for x in others if self.known.same(metric.matrix * x, IDENTITY)]

    def square(self, metric: Metric, vector: Term) -> Reasoned:
        theorem = lemmas.square(metric.order, metric.matrix, vector)
        if metric.matrix == IDENTITY and is_vector(vector):
            theorem = self.known.rules.restated(theorem, norm(vector) ** 2 >= 0)
        return reasoned(theorem, SQUARE)

    def norms(self) -> Iterator[Reasoned]:
        for atom in self.atoms:
            match atom:
                case Apply("norm", (x,)) if is_vector(x):
                    yield reasoned(at(fact("Euclidean norm"), x=x))
                case Apply(head, (x,)) if head in _TRIANGLES:
                    yield reasoned(part(at(fact(_TRIANGLES[head]), **_named(x, x)), 0))
                case Apply("dim"):
                    yield reasoned(fact("dimension"))

    def signs(self) -> Iterator[Reasoned]:
        yield from self.norms()
        for metric in self.metrics:
            for vector in (*self.vectors, *self.factors):
                if self.covers(inner(vector, metric.matrix, vector)):
                    yield self.square(metric, vector)
        yield from self._traces()
        for atom in self.atoms:
            match atom:
                case Apply("abs", (x,)):
                    bounds = [atom >= x, atom >= -x]
                case Apply("max" | "min" as head, args):
                    bounds = [atom >= x if head == "max" else atom <= x for x in args]
                case _:
                    continue
            yield from map(reasoned, split(kernel.smt(call("and", *bounds), [], Theory.QUICK)))

    def linking_squares(self) -> Iterator[Reasoned]:
        """What an order between matrices says of a vector, if only one side is in sight."""
        for metric, vector in itertools.product(self.metrics, self.vectors):
            form = inner(vector, metric.matrix, vector)
            if is_a(metric.matrix, "-") and self._touches(form) and not self.covers(form):
                yield self.square(metric, vector)

    def _traces(self) -> Iterator[Reasoned]:
        if not any(is_a(x, "trace") for x in self.atoms):
            return
        for first, second in itertools.combinations_with_replacement(self.metrics, 2):
            if self.covers(trace(first.matrix * second.matrix)):
                orders = first.order, second.order
                theorem = at(fact("trace of a product"), *orders, A=first.matrix, B=second.matrix)
                yield reasoned(theorem, "the trace of a product of semidefinite matrices")
        for matrix, _, is_definite in self.metrics:
            if is_definite and self.covers(trace(matrix)):
                yield reasoned(part(at(fact("positive definite"), is_definite, A=matrix), 3))

    def grams(self) -> list[Gram]:
        taken: set[Term] = set()
        found = []

        def entry(metric: Metric, u: Term, v: Term) -> Term | None:
            atom = self.known.normal(inner(u, metric.matrix, v))
            return atom if atom in self.atoms and atom not in taken else None

        for metric, basis in itertools.product(self.metrics, (self.basis, self.factors)):
            images = (dual * u for dual in self._duals(metric) for u in basis)
            candidates = self._distinct([*basis, *images])
            vectors = [u for u in candidates if entry(metric, u, u) is not None][:MOST_VECTORS]
            entries = {}
            for j, i in itertools.combinations_with_replacement(range(len(vectors)), 2):
                if (atom := entry(metric, vectors[i], vectors[j])) is not None:
                    entries[i, j] = (atom,)
                    taken.add(atom)
            if vectors:
                found.append(Gram(metric, vectors, entries))
        return found

    @cached_property
    def operators(self) -> list[Term]:
        """The matrices whose norms are in sight, or whose traces may bound a quadratic form."""
        traced = [x.matrix for x in self.metrics if self.basis and self.covers(trace(x.matrix))]
        return self._distinct([*self._arguments("norm", Sort.MATRIX), *traced])

    @cached_property
    def images(self) -> list[tuple[Term, Term]]:
        """Each matrix whose norm is in sight, with a vector that it is applied to."""
        inside = (y for x in self.written if is_a(x, "norm") for y in _summands(children(x)[0]))
        normed = self._arguments("norm", Sort.VECTOR)
        words = {p.word for x in (*inside, *normed) for p in self.known.form(x)}
        wanted = {word[k:] for word in words for k in range(len(word))}
        found = []
        for matrix, v in itertools.product(self.operators, self.vectors):
            is_normed = any(p.word in wanted for p in self.known.form(matrix * v))
            if is_normed or (
                v in normed and any(self._touches(dot(u, matrix * v)) for u in normed)
            ):
                found.append((matrix, v))
        return found

    def _length(self, metric: Metric, vector: Term) -> Length:
        if metric.matrix == IDENTITY:
            size, sign = norm(vector), at(fact("Euclidean norm"), x=vector)
            formula = lemmas.is_root(size, vector, IDENTITY)
            law = self.known.rules.expand(*children(children(formula)[1]))
            return Length(vector, size, kernel.detach(formula, [sign, law]))
        positive = lemmas.square(metric.order, metric.matrix, vector)
        theorem = at(fact("weighted norm"), positive, x=vector, A=metric.matrix)
        return Length(vector, norm_by(vector, metric.matrix), theorem)

    @cached_property
    def lengths(self) -> list[tuple[Metric, list[Length]]]:
        found = []
        for metric in self.metrics:
            own = self._known_lengths(metric)
            more = [v for v in self.vectors if self.covers(inner(v, metric.matrix, v))]
            if own and self._ceilings(metric):
                more += self._arguments("norm", Sort.VECTOR)
            if metric.matrix == IDENTITY:
                more = [
                    *self._arguments("norm", Sort.VECTOR),
                    *(x for matrix, v in self.images for x in (v, matrix * v)),
                    *(
                        v
                        for head in ("norm_1", "norm_inf")
                        for v in self._arguments(head, Sort.VECTOR)
                    ),
                    *more,
                ]
            covered = [x.vector for x in own]
            new = self._distinct([*covered, *more])[len(self._distinct(covered)) : MOST_VECTORS]
            if own or new:
                found.append((metric, [*own, *(self._length(metric, v) for v in new)]))
        return found

    def _ceilings(self, metric: Metric) -> list[tuple[Term, Metric]]:
        """Each c for which `c*identity()` is known to lie above its matrix, with the gap."""
        found = []
        for gap in self.metrics if metric.matrix != IDENTITY else ():
            match list(coefficients(self.known.form(gap.matrix + metric.matrix)).items()):
                case [((), c)]:
                    found.append((c, gap))
        return found

    def weighted_lengths(self) -> Iterator[Reasoned]:
        """A weighted norm against the Euclidean one."""
        normed = self._arguments("norm", Sort.VECTOR)
        for metric, lengths in self.lengths:
            for (c, gap), (v, size, theorem) in itertools.product(self._ceilings(metric), lengths):
                if v not in normed:
                    continue
                a, b = children(ratio) if is_a(ratio := lowest(c), "/") else (ratio, ONE)
                if signs := self.known.aside().prove((a >= 0) & (b > 0)):
                    square, form = self.square(gap, v).theorem, inner(v, metric.matrix, v)
                    small = self.known.rules.restated(square, form <= c * norm(v) ** 2)
                    conditions = [signs, theorem, at(fact("Euclidean norm"), x=v), small]
                    values = {"a": a, "b": b, "p": size, "q": norm(v), "r": c, "s": form}
                    conditions.append(self._equality(c * b, a))
                    bound = at(lemmas.scaled_roots(), *conditions, **values)
                    yield reasoned(bound, "the order of the weights")

    def _known_lengths(self, metric: Metric) -> list[Length]:
        """The roots in sight that measure some vector in this metric."""
        found = []
        for size, theorem in self.known.roots.items():
            if size not in self.written and self.known.normal(size) not in self.atoms:
                continue
            vectors = (
                children(size)[:1] if is_a(size, "norm_by") else [*self.vectors, *self.factors]
            )
            images = [dual * v for dual in self._duals(metric) for v in vectors]
            for v in (*vectors, *images):
                if self.known.same(size**2, inner(v, metric.matrix, v)):
                    formula = lemmas.is_root(size, v, metric.matrix)
                    law = self.known.rules.expand(*children(children(formula)[1]))
                    found.append(Length(v, size, kernel.detach(formula, [theorem, law])))
                    break
        return found

    def cauchy_schwarz(self) -> Iterator[Reasoned]:
        for metric, lengths in self.lengths:
            for u, v in itertools.combinations(lengths, 2):
                sort = sort_of(u.vector)
                if sort == sort_of(v.vector) and self._touches(
                    inner(u.vector, metric.matrix, v.vector)
                ):
                    conditions = metric.order, u.theorem, v.theorem
                    values = {"x": u.vector, "y": v.vector, "p": u.size, "q": v.size}
                    both = at(lemmas.cauchy_schwarz(sort), *conditions, A=metric.matrix, **values)
                    yield from (reasoned(x, "Cauchy-Schwarz") for x in split(both))

    def _dependences(self, terms: Sequence[Term]) -> Iterator[tuple[int, Term, int, Term, int]]:
        """`(k, a, i, b, j)` where term k is a times term i, plus b times term j."""
        rows = [coefficients(self.known.form(term)) for term in terms]
        for k, target in enumerate(rows):
            others = [i for i in range(len(rows)) if i != k]
            for i in others:
                if rows[i].keys() == target.keys():
                    ratios = {lowest(target[word] / rows[i][word]) for word in target}
                    if len(ratios) == 1 and self._are_defined(*ratios):
                        yield k, ratios.pop(), i, ZERO, i
            for i, j in itertools.combinations(others, 2):
                u, v = rows[i], rows[j]
                if not u.keys() ^ v.keys() <= target.keys() <= u.keys() | v.keys():
                    continue
                words = [(u.get(w, ZERO), v.get(w, ZERO), target.get(w, ZERO)) for w in {**u, **v}]
                for (p, q, r), (s, t, w) in itertools.combinations(words, 2):
                    if (minor := lowest(p * t - q * s)) != ZERO:
                        a, b = lowest((r * t - q * w) / minor), lowest((p * w - r * s) / minor)
                        fits = all(lowest(a * x + b * y - z) == ZERO for x, y, z in words)
                        if fits and ZERO not in (a, b) and self._are_defined(a, b):
                            yield k, a, i, b, j
                        break

    def _are_defined(self, *ratios: Term) -> bool:
        return all(self.known.nonzero(children(x)[1]) for x in ratios if is_a(x, "/"))

    def _with_partial_sums(self, terms: Sequence[Term]) -> list[Term]:
        """And the sums and differences of two of them from which a third is one step away."""
        found = list(terms)
        for term in terms:
            while is_a(term, "+", "-"):
                found += children(term)
                term = children(term)[0]
        words = [{p.word for p in self.known.form(x)} for x in terms]
        for (u, first), (v, second) in itertools.combinations(zip(terms, words, strict=True), 2):
            for joined in (u + v, u - v):
                if len(self.known.form(joined)) <= min(len(first), len(second)):
                    found.append(joined)
        return self._distinct(found)[:MOST_VECTORS]

    def triangles(self) -> Iterator[Reasoned]:
        for metric, lengths in self.lengths:
            if any(self.known.normal(x.size) in self.atoms for x in lengths):
                vectors = self._distinct(x.vector for x in lengths if is_vector(x.vector))
                new = self._with_partial_sums(vectors)[len(vectors) :]
                lengths += [self._length(metric, v) for v in new]
                yield from self._triangles_in(metric, lengths)
        for head in ("norm_1", "norm_inf"):
            yield from self._triangles_of(head, self._arguments(head, Sort.VECTOR))
        yield from self._triangles_of("norm", self._distinct([*self.operators, *self.compositions]))

    def _triangles_in(self, metric: Metric, lengths: Sequence[Length]) -> Iterator[Reasoned]:
        def prove(w: Length, a: Term, u: Length, b: Term, v: Length) -> Theorem:
            total = a * u.vector + b * v.vector
            law = self._equality(w.size**2, inner(total, metric.matrix, total))
            third = kernel.detach(lemmas.is_root(w.size, total, metric.matrix), [w.theorem, law])
            conditions = metric.order, u.theorem, v.theorem, third
            values = {"x": u.vector, "y": v.vector, "p": u.size, "q": v.size, "r": w.size}
            lemma = lemmas.triangle(sort_of(total))
            return at(lemma, *conditions, A=metric.matrix, a=a, b=b, **values)

        for k, a, i, b, j in self._dependences([x.vector for x in lengths]):
            w, u, v = lengths[k], lengths[i], lengths[j]
            yield self._triangle(w.size, a, u.size, b, v.size, partial(prove, w, a, u, b, v))

    def _triangles_of(self, head: str, normed: Sequence[Term]) -> Iterator[Reasoned]:
        def prove(w: Term, a: Term, u: Term, b: Term, v: Term) -> Theorem:
            theorem = part(at(fact(_TRIANGLES[head]), a=a, b=b, **_named(u, v)), 1)
            bound = children(theorem.conclusion)[1]
            return replaced(theorem, self._equality(a * u + b * v, w), lambda x: size(x) <= bound)

        size, terms = partial(call, head), self._with_partial_sums(normed)
        for k, a, i, b, j in self._dependences(terms):
            w, u, v = terms[k], terms[i], terms[j]
            yield self._triangle(size(w), a, size(u), b, size(v), partial(prove, w, a, u, b, v))

    def _equality(self, left: Term, right: Term) -> Theorem:
        if not (theorem := self.known.equality(left, right)):
            raise Refused(f"cannot show that {left} is {right}")
        return theorem

    def _triangle(
        self, r: Term, a: Term, p: Term, b: Term, q: Term, prove: Callable[[], Theorem]
    ) -> Reasoned:
        """`r <= abs(a)*p + abs(b)*q`, without `abs` around a factor whose sign is known."""
        rules = [rule for x in dict.fromkeys((a, b)) if (rule := self.known.absolute(x))]
        sizes = {children(rule.conclusion)[0]: children(rule.conclusion)[1] for rule in rules}
        first, second = (sizes.get(Abs(x), Abs(x)) for x in (a, b))
        terms = [
            y if x == ONE else x * y
            for x, y in ((folded(first), p), (folded(second), q))
            if x != ZERO
        ]
        formula = r <= (sum(terms[1:], terms[0]) if terms else ZERO)
        return Reasoned(
            formula, "the triangle inequality", cache(lambda: restated(prove(), formula, rules))
        )

    def comparisons(self) -> Iterator[Reasoned]:
        """Between norms of different kinds."""
        small, large = (self._arguments(head, Sort.VECTOR) for head in ("norm_inf", "norm_1"))
        for u, v in itertools.product(large, small):
            if self._touches(dot(u, v)):
                for signed in (u, -u):
                    yield reasoned(at(fact("Hölder"), x=signed, y=v), "Hölder")
        for v in self._distinct([*small, *large]):
            links = split(at(fact("comparison of norms"), x=v))
            wanted = links[:2]
            if DIMENSION in self.atoms:
                sign = kernel.smt(DIMENSION >= 0, [fact("dimension")], Theory.QUICK)
                wanted = [*links, *split(at(lemmas.root(), sign, a=DIMENSION))]
            yield from (reasoned(x, "a comparison of norms") for x in wanted)
        for matrix, v in self.images:
            yield reasoned(part(at(fact("operator norm"), A=matrix, x=v), 2), "the operator norm")
        for matrix in (*self.operators, *self.compositions):
            yield from (reasoned(x, "the operator norm") for x in self._of_operator(matrix))

    def _of_operator(self, matrix: Term) -> Iterator[Theorem]:
        laws = fact("norm of a product")
        for term in dict.fromkeys([matrix, *_summands(matrix), self.known.normal(matrix)]):
            match term:
                case Apply("*", (left, right)) if is_matrix(left) and is_matrix(right):
                    yield part(at(laws, A=left, B=right), 0)
                    yield from self._of_operator(left)
                    if self.known.same(transpose(left), right):
                        yield from (part(at(laws, A=x), 1) for x in (left, right))
                case Apply("transpose", (other,)):
                    yield part(at(laws, A=other), 2)
                case Apply("outer", (u, v)):
                    yield part(at(laws, x=u, y=v), 3)
                case Apply("identity"):
                    yield part(laws, 4)
        gram = transpose(matrix) * matrix
        if self.covers(trace(gram)) and (order := self.known.semidefinite(gram)):
            yield part(at(laws, A=matrix), 1)
            yield part(at(fact("norm and trace"), order, B=gram), 1)
        for metric in self.metrics:
            bounds = at(fact("norm and trace"), metric.order, A=matrix, B=metric.matrix)
            if self._touches(trace(matrix * metric.matrix)):
                yield part(bounds, 0)
            if self.known.same(matrix, metric.matrix) and self._touches(trace(matrix)):
                yield part(bounds, 1)

    @cached_property
    def compositions(self) -> list[Term]:
        """The products of two or three operators that make up part of another."""
        normed = self.operators[:6]
        words = {p.word for x in normed for p in self.known.form(x) if p.word}
        pairs = [x * y for x, y in itertools.product(normed, normed)]
        found = [x for x in pairs if any(p.word in words for p in self.known.form(x))]
        for x, y in itertools.product(pairs, normed):
            if any(self.known.same(x * y, z) or self.known.same(x * y, -z) for z in normed):
                found.append(x * y)
        return found


def _named(u: Term, v: Term) -> dict[str, Term]:
    return {"x": u, "y": v} if is_vector(u) else {"A": u, "B": v}
