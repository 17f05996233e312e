"""What follows for inverses and determinants, once their matrices are shown to be regular."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator

from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import unequal
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.vectors import det, dot, fact, inverse, outer, trace, transpose
from bounds.logic.trusted.words import DIMENSION, IDENTITY, transposed, word_term
from bounds.numerics.simplify import folded
from bounds.tactics.vectors import lemmas
from bounds.tactics.vectors.combinations import lowest
from bounds.tactics.vectors.equations import coefficients, mapped, restated
from bounds.tactics.vectors.instances import Instances
from bounds.tactics.vectors.knowledge import Knowledge, Metric, Reasoned, is_matrix, reasoned
from bounds.tactics.vectors.lemmas import at, part, split
from bounds.terms import Apply, Term, children, equal, is_a


def learn_inverse(known: Knowledge, matrix: Term) -> None:
    if is_definite := known.definite(matrix):
        _, other, volume, *_ = split(at(fact("positive definite"), is_definite, A=matrix))
        known.add_definite(inverse(matrix), other)
        regular: Theorem | None = kernel.smt(unequal(det(matrix), 0), [volume], Theory.QUICK)
    else:
        regular = known.nonzero(det(matrix))
    if regular:
        known.inverses[matrix] = split(at(fact("inverse"), regular, A=matrix))
        for equation in known.inverses[matrix]:
            known.rules.add(equation)
            if not is_definite:
                known.rules.add(mapped(equation, transpose))


def _rank_one_parts(known: Knowledge, matrix: Term) -> Iterator[tuple[Term, Term, Term]]:
    """`(rest, u, v)` where the matrix is `rest + outer(u, v)`."""
    scales = coefficients(known.form(matrix))
    pairs = [children(x) for x in known.terms if is_a(x, "outer")]
    for word in scales:
        if places := [k for k, letter in enumerate(word) if letter.is_row]:
            pairs.append((word_term(word[: places[0]]), word_term(transposed(word[places[0] :]))))
    seen = set()
    for u, v in pairs:
        own = coefficients(known.form(outer(u, v)))
        if own and own.keys() <= scales.keys():
            word = next(iter(own))
            scaled = folded(lowest(scales[word] / own[word]) * u)
            rest = known.normal(matrix - outer(scaled, v))
            if rest not in seen and own.keys().isdisjoint(coefficients(known.form(rest))):
                seen.add(rest)
                yield rest, scaled, v


def relate_inverses(known: Knowledge) -> None:
    """Sherman and Morrison's formula, where both inverses are in sight."""
    for matrix, (_, cancelling) in list(known.inverses.items()):
        for rest, u, v in _rank_one_parts(known, matrix):
            if not any(known.same(rest, x) for x in (*known.inverses, IDENTITY)):
                continue
            known.prepare(det(matrix) * inverse(rest))
            base = inverse(rest)
            value = base - base * outer(u, v) * base / (1 + dot(v, base * u))
            if checked := known.equality(matrix * value, IDENTITY):
                values = {"A": matrix, "B": value, "C": inverse(matrix)}
                formula = at(lemmas.inverse_is_unique(), cancelling, checked, **values)
                known.rules.add(formula, eliminate=True)
                known.note(formula.conclusion, "Sherman and Morrison's formula")
                break


def _lower_bounds(known: Knowledge, large: Term) -> list[Term]:
    """What the givens put below it, and its multiple of the identity."""
    lower = [children(x.matrix)[1] for x in known.metrics if is_a(x.matrix, "-")]
    lower = [x for x in lower if any(known.same(large - x, y.matrix) for y in known.metrics)]
    scale = coefficients(known.form(large)).get(())
    return lower if scale is None else [*lower, scale * IDENTITY]


def compare_matrices(known: Knowledge) -> None:
    """Inverses reverse the order. A determinant is bounded by that of a smaller matrix."""
    inverted = [x for x in known.inverses if known.definite(x)]
    for large in inverted:
        for small in (*inverted, *_lower_bounds(known, large)):
            if known.same(small, large) or not (order := known.semidefinite(large - small)):
                continue
            if (first := known.definite(small)) and (second := known.definite(large)):
                known.prepare(inverse(small))
                theorem = at(lemmas.inverse_is_antitone(), first, second, order, A=small, B=large)
                known.add_metric(Metric(inverse(small) - inverse(large), theorem))
    for large in [children(x)[0] for x in known.terms if is_a(x, "det")]:
        for small in _lower_bounds(known, large):
            known.prepare(det(small))


def learn_determinant(known: Knowledge, matrix: Term) -> None:
    laws, reason = fact("determinant of a product"), "the determinant of a product"
    found = []
    for term in dict.fromkeys([matrix, known.normal(matrix)]):
        match term:
            case Apply("*", (left, right)) if is_matrix(left) and is_matrix(right):
                found.append(part(at(laws, A=left, B=right), 0))
            case Apply("transpose", (inner,)):
                found.append(part(at(laws, A=inner), 1))
            case Apply("*", (inner, factor)) | Apply("*", (factor, inner)):
                inner, factor = (inner, factor) if is_matrix(inner) else (factor, inner)
                found.append(part(at(laws, a=factor, A=inner), 2))
            case Apply("/", (inner, divisor)):
                found.append(part(at(laws, a=1 / divisor, A=inner), 2))
            case Apply("inverse", (inner,)) if inner in known.inverses:
                found.append(part(at(laws, A=term, B=inner), 0))
            case Apply("identity"):
                zero = 0 * lemmas.x
                one = at(fact("rank-one determinant"), x=zero, y=zero)
                known.rules.define(restated(one, equal(det(IDENTITY), 1)))
                return
    if is_definite := known.definite(matrix):
        known.learn([part(at(fact("positive definite"), is_definite, A=matrix), 2)])
    for theorem in found:
        known.prepare(theorem.conclusion)
    known.learn(found, reason)
    for rest, u, v in _rank_one_parts(known, matrix):
        if regular := known.nonzero(det(rest)):
            theorem = at(lemmas.rank_one_determinant(), regular, A=rest, x=u, y=v)
            known.prepare(children(theorem.conclusion)[1])
            known.learn([theorem], "the determinant of a rank-one update")
            break


def relate_determinants(known: Knowledge, instances: Instances) -> Iterator[Reasoned]:
    """Products, multiples and the order among the determinants in sight, and their traces."""
    matrices = [children(x)[0] for x in instances.atoms if is_a(x, "det")]
    laws, reason = fact("determinant of a product"), "the determinant of a product"
    for left, right in itertools.permutations(matrices, 2):
        if any(known.same(left * right, x) for x in matrices):
            yield reasoned(part(at(laws, A=left, B=right), 0), reason)
        first, second = (coefficients(known.form(x)) for x in (left, right))
        if first.keys() == second.keys():
            for ratio in {lowest(first[word] / second[word]) for word in first}:
                if known.same(left, ratio * right):
                    yield reasoned(part(at(laws, a=ratio, A=right), 2), reason)
        if (small := known.semidefinite(left)) and (gap := known.semidefinite(right - left)):
            theorem = at(fact("order of determinants"), small, gap, A=left, B=right - left)
            yield reasoned(part(theorem, 1), "the order of determinants")
            for x in instances.vectors:
                if instances.covers(dot(x, right * x)) and (is_definite := known.definite(left)):
                    lemma = lemmas.forms_and_determinants()
                    theorem = at(lemma, is_definite, gap, A=left, B=right, x=x)
                    yield reasoned(theorem, "a quadratic form grows less than the determinant")
    for matrix in matrices:
        yield from _against_traces(known, matrix, instances.atoms)
        if order := known.semidefinite(matrix):
            theorem = at(fact("order of determinants"), order, order, A=matrix, B=matrix)
            yield reasoned(part(theorem, 0))
        match list(coefficients(known.form(matrix - IDENTITY)).items()):
            case [(word, factor)] if not any(letter.is_row for letter in word):
                for k in range(1, len(word)):
                    left, right = factor * word_term(word[:k]), word_term(word[k:])
                    yield reasoned(part(at(laws, A=left, B=right), 3), "Sylvester's identity")


def _against_traces(known: Knowledge, matrix: Term, atoms: Collection[Term]) -> Iterator[Reasoned]:
    """The geometric mean of the eigenvalues is at most their arithmetic mean."""
    if not any(is_a(x, "trace", "dim") for x in atoms):
        return
    for other in [IDENTITY, *map(inverse, known.inverses)]:
        total = trace(matrix * other)
        traces = {x for product in known.form(total) for x in product.numbers if is_a(x, "trace")}
        if other != IDENTITY and not (traces and all(x in atoms for x in traces)):
            continue
        if (first := known.definite(matrix)) and (second := known.definite(other)):
            before = len(known.numbers)
            known.prepare(det(other))
            yield from known.numbers[before:]
            power = at(fact("determinant and trace"), first, second, A=matrix, B=other)
            yield from (reasoned(x, "determinant against trace") for x in split(power))
            if any(is_a(x, "log") for x in atoms):
                volume = det(matrix) * det(other)
                pairs = (first, matrix), (second, other)
                signs = (at(fact("positive definite"), x, A=y) for x, y in pairs)
                positive = kernel.smt(volume > 0, [part(x, 2) for x in signs], Theory.POLYNOMIAL)
                conditions = positive, power, fact("dimension")
                logs = at(lemmas.log_of_mean_power(), *conditions, a=volume, b=total, p=DIMENSION)
                yield from (reasoned(x, "determinant against trace") for x in split(logs))


def quotient(known: Knowledge, image: Term, vector: Term) -> Term | None:
    """A matrix, no multiple of the identity, that takes the vector to its image."""
    for end, scale in coefficients(known.form(vector)).items():
        found = coefficients(known.form(image)).items()
        terms = [c / scale * word_term(w[: -len(end)]) for w, c in found if w[-len(end) :] == end]
        if terms and known.same((matrix := folded(sum(terms[1:], terms[0]))) * vector, image):
            return matrix if any(coefficients(known.form(matrix))) else None
    return None
