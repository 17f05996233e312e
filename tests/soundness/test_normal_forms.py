"""What the checker reads off an expression agrees with exact evaluation, wherever it is defined."""

from contextlib import suppress
from inspect import signature
from itertools import product
from random import Random

import pytest
from flint import ctx
from soundness.problems import (
    REALS,
    RELATIONS,
    ROUGH,
    SMOOTH,
    SUMS,
    may_fail,
    outcome,
    point,
    text,
    to_formula,
    to_term,
    true_fact,
)

from bounds.algebra.prover import PRECISION
from bounds.algebra.trusted.lemmas import LEMMAS, lemma_at
from bounds.algebra.trusted.normal import rewrite, to_poly
from bounds.algebra.trusted.polynomials import Fact, variable
from bounds.algebra.trusted.problems import requirements
from bounds.algebra.trusted.signs import signs_under
from bounds.language.parser import parse
from bounds.numerics.rigorous import ball, value
from bounds.terms.errors import Refused, Undecided, Undefined

TRIALS = 300


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(PRECISION):
        yield


def cases(seed=0, trials=TRIALS):
    """A term, a point, its normal form, and signs under facts that are true there."""
    random = Random(seed)
    for _ in range(trials):
        term, at = (
            parse(text(random, random.randint(1, 4), [*SMOOTH, *ROUGH, *SUMS])),
            point(random),
        )
        facts = [true_fact(random, at, random.choice((0, 0, 0, 1, 2))) for _ in range(4)]
        with suppress(Refused):
            yield term, at, to_poly(term), signs_under((Fact(variable("n"), "integer"), *facts))


def defined_cases(*args):
    for term, at, form, signs in cases(*args):
        try:
            yield term, at, form, signs, ball(value(term, at))
        except (Undefined, Undecided):
            continue


def test_a_normal_form_is_defined_and_equal_wherever_its_term_is_defined():
    for term, at, form, signs, truth in defined_cases():
        with suppress(Refused, Undecided):
            for simpler in (form, rewrite(form, {}, signs)):
                assert ball(value(to_term(simpler), at)).overlaps(truth), (term, at)


def test_signs_and_ranges_hold_the_value():
    for term, at, form, signs, truth in defined_cases():
        low, high = signs.range(form)
        assert not (signs.contradictory or truth < low or truth > high), (term, at)
        for relation, side in product(RELATIONS, (1, -1)):
            with suppress(Refused):
                fact = Fact(form * side, relation)
                assert not (signs.shows(fact) and outcome(fact, at) is False), (term, at, relation)


def test_some_requirement_fails_wherever_a_normal_form_is_undefined():
    for term, at, form, _ in cases():
        if outcome(Fact(form, ">"), at) == "undefined":
            assert any(
                may_fail(need, {**dict.fromkeys(need.names, 0), **dict(indices), **at})
                for need in requirements(form)
                for indices in product(
                    *([(k, i) for i in range(-4, 9)] for k in need.names - at.keys())
                )
            ), (term, at)


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_is_defined_and_true_wherever_its_conditions_hold(name):
    names = list(signature(LEMMAS[name]).parameters)
    conditions, conclusion = lemma_at(name, tuple(map(variable, names)))
    points = [
        dict(zip(names, xs, strict=True)) for xs in product({*REALS, -3, 5}, repeat=len(names))
    ]
    met = [at for at in points if all(outcome(fact, at) is True for fact in conditions)]
    assert met
    for at in met:
        assert outcome(conclusion, at) in (True, "tie"), (to_formula(conclusion), at)
