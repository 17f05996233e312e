"""The trusted test of a model agrees with the reference, and accepts nothing that is in doubt."""

import random
from fractions import Fraction

import numpy as np
import pytest
import reference
from vectors.test_trusted import drawn_term, points

from bounds.algebra.trusted.finite import ExactValues, FiniteModel, Table, written
from bounds.algebra.trusted.models import is_model
from bounds.models.search import tie_prover
from bounds.readers.claims import read_claim
from bounds.terms import Lambda, Number, Symbol
from bounds.terms.errors import Undefined

DECLARED = [f"{x} in Vectors" for x in "xyz"] + [f"{A} in Matrices" for A in "ABC"]
k = Symbol("k")


def model_of(point):
    return FiniteModel(point, len(point["x"]))


def test_exact_values_are_the_reference_s():
    rng = random.Random(0)
    for point in points(200):
        term = drawn_term(rng, rng.choice("nvm"), 3)
        value = written(ExactValues(model_of(point))(term))
        assert reference.holds(f"{term} = {value}", point), term


@pytest.mark.parametrize(
    "formula",
    [
        "A <= B",
        "0*identity() <= A",
        "A = transpose(A)",
        "det(A) < trace(B)",
        "norm(A) <= a",
        "norm(A*x, inf) < norm(y, 1)",
        "norm(x, A) <= a",
        "dot(x, inverse(A)*y) >= 0",
    ],
)
def test_a_formula_is_true_false_or_undefined_as_for_the_reference(formula):
    goal, seen = read_claim(formula, DECLARED).goal, set()
    for point in points(60):
        try:
            truth = reference.holds(formula, point)
        except reference.Undefined:
            truth = None
        seen.add(truth)
        assert is_model(model_of(point), [goal], tie_prover) == (truth is True)
        assert is_model(model_of(point), [~goal], tie_prover) == (truth is False)
    assert {True, False} <= seen


def exact(rows):
    return np.array(rows) * Fraction(1)


def table(entries, default=None):
    listed = {(Number(index),): value for index, value in entries.items()}
    return Table(listed, None if default is None else Lambda((k,), default))


def accepts(given, values, dimension=1):
    claim = read_claim("0 = 0", given)
    return is_model(FiniteModel(values, dimension), claim.assumptions, tie_prover)


@pytest.mark.parametrize(
    ("rows", "is_definite"),
    [
        ([[2, 1], [1, 2]], True),
        ([[1, 1], [1, 1]], False),
        ([[1, 2], [2, 1]], False),
        ([[2, 1], [0, 2]], False),
        ([[-1, 0], [0, -1]], False),
    ],
)
def test_a_declared_matrix_must_be_symmetric_and_definite(rows, is_definite):
    assert accepts(["V in PositiveDefinite"], {"V": exact(rows)}, 2) == is_definite
    given = ["V in PositiveDefinite", "det(V[1]) = det(V[1])"]
    assert accepts(given, {"V": table({2: exact(rows)}, Number(1))}, 2) == is_definite


def test_a_table_of_definite_matrices_cannot_end_in_zeros():
    given = ["V in PositiveDefinite", "det(V[1]) > 0"]
    assert not accepts(given, {"V": table({1: exact([[1]])})})


def test_all_vectors_have_the_model_s_dimension():
    given = ["x in Vectors", "norm(x) >= 0"]
    assert accepts(given, {"x": exact([1, 0])}, 2)
    assert not accepts(given, {"x": exact([1, 0])}, 3)


def test_an_index_and_an_entry_of_an_integer_table_are_integers():
    assert not accepts(["a[n] >= 0"], {"a": table({}), "n": Fraction(1, 2)})
    given = ["A in Integers", "A[1] > 0"]
    assert accepts(given, {"A": table({1: Fraction(2)})})
    assert not accepts(given, {"A": table({1: Fraction(1, 2)})})
    assert not accepts(given, {"A": table({1: Fraction(2)}, k / 2)})


def test_an_infinite_range_is_judged_past_the_listed_entries():
    given = ["forall(0 < a[t] <= 100, t, 1, inf)"]
    assert accepts(given, {"a": table({1: Fraction(5)}, 1 / k)})
    assert not accepts(given, {"a": table({1: Fraction(5)})})
    assert not accepts(given, {"a": table({1: Fraction(5)}, k)})


def test_a_series_must_converge():
    given = ["sum(a[t], t, 1, inf) >= 0"]
    assert accepts(given, {"a": table({}, Number(Fraction(1, 2)) ** k)})
    assert not accepts(given, {"a": table({}, 1 / k)})


def test_a_function_has_one_value_at_equal_arguments():
    values = {"f": table({1: Fraction(3)}), "a": Fraction(1)}
    assert accepts(["f in Functions", "f[sqrt(a)] = 3", "f[a + 1] = 0"], values)
    assert not accepts(["f in Functions", "f[sqrt(a)] != f[a]"], values)


def test_a_singular_matrix_has_no_inverse():
    term = read_claim("det(inverse(A)) = 1", DECLARED).goal
    with pytest.raises(Undefined):
        ExactValues(FiniteModel({"A": exact([[1, 2], [2, 4]])}, 2))(term)
