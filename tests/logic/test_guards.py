"""Each side condition of the kernel refuses the inference that it is there to stop."""

import ast
import copy
import dataclasses
import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest
from logic.finite import T, U, W, X, Y, Z, a, b, f, i, j, n

import bounds
from bounds.logic.routine import by_prover
from bounds.logic.trusted import axioms, conditioning, equality, folds, kernel, limits
from bounds.logic.trusted.kernel import Theorem, assume
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import Entry, substitute
from bounds.logic.writing import (
    L1,
    E,
    ForAll,
    Greatest,
    Indep,
    Sum,
    equal,
    implies,
    indicator,
    log,
    source,
    sqrt,
    unequal,
)
from bounds.terms import FALSE, INFINITY, TRUE, Apply, Binder, Number, call, symbols
from bounds.terms.errors import Refused

V = source("V")
IDENTITY = Entry((a,), a)
SERIES = Sum(f(j), j, 1, INFINITY)


def frozen(F=Y, bound=b, values=(), variable=Y, hypothesis=FALSE):
    """A bound on `E(F)`, taken over to Z given W. With the defaults it is accepted."""
    premise = kernel.smt(L1(F) & (E(F) <= bound), [assume(FALSE), assume(hypothesis)])
    law = call("NonNegative", b)
    return conditioning.freezing(premise, variable, law, {variable: Z, **dict(values)}, W)


def test_a_bound_on_one_variable_may_be_frozen():
    assert "freezing" in frozen().axioms


REFUSALS = {
    "freeze what bounds no expectation": lambda: conditioning.freezing(
        assume(a > 0), Y, call("NonNegative", b), {Y: Z}, W
    ),
    "freeze a source": lambda: frozen(F=W, variable=W),
    "freeze a table": lambda: frozen(values={f: U}),
    "freeze under a random bound": lambda: frozen(bound=Z),
    "freeze a random parameter": lambda: frozen(values={T: T}),
    "freeze under an assumed expectation": lambda: frozen(hypothesis=E(Y) > 1),
    "freeze under a random hypothesis": lambda: frozen(hypothesis=Y > 1),
    "freeze with a second random variable": lambda: frozen(F=Y * Z),
    "freeze with an inner expectation": lambda: frozen(F=Y - E(Y)),
    "take a limit below a random level": lambda: limits.monotone(n, Y, Z, Y),
    "take a limit along the reals": lambda: limits.monotone(a, Y, Z, b),
    "take a limit that moves with the index": lambda: limits.monotone(n, U(n), U(n), b),
    "take a limit below a moving level": lambda: limits.monotone(n, U(n), Z, f(n)),
    "mix over a random variance": lambda: limits.mixing(Y, a, Z, b),
    "reverse a series": lambda: folds.reindex(SERIES, n, backwards=True),
    "shift a sum by a real": lambda: folds.reindex(Sum(f(j), j, 1, n), a),
    "split a sum at a real": lambda: folds.split(Sum(f(j), j, 1, n), a),
    "exchange a sum with a series": lambda: folds.exchange(Sum(SERIES, i, 1, n)),
    "exchange sums over a triangle": lambda: folds.exchange(Sum(Sum(f(j), j, 1, i), i, 1, n)),
    "compare series over two ranges": lambda: folds.dominated(SERIES, Sum(f(j), j, 2, INFINITY)),
    "combine series over two ranges": lambda: folds.linear_series(
        SERIES, [(a, Sum(f(j), j, 2, INFINITY))]
    ),
    "rewrite by a random equation": lambda: equality.rewrite(E(Y) > 0, [assume(equal(Y, Z))]),
    "rewrite a series where it is to converge": lambda: equality.rewrite(
        call("converges", SERIES), [assume(equal(SERIES, Sum(0, j, 1, INFINITY)))]
    ),
    "take to an outcome what has a hypothesis": lambda: equality.at_each_outcome(
        assume(a > 0), {a: Y}
    ),
    "assume a number": lambda: assume(a + 1),
    "assume an unknown function": lambda: assume(call("mystery", a) > 0),
    "assume a real index": lambda: assume(X(a) > 0),
    "assume a table without its index": lambda: assume(X > 0),
    "assume a sum over the reals": lambda: assume(call("sum", a, a, 1, n) > 0),
    "assume a sum with no limits": lambda: assume(call("sum", j, j) > 0),
    "assume a sum to a real limit": lambda: assume(Sum(j, j, 1, a) > 0),
    "assume uncountably many events": lambda: assume(ForAll(a, Y <= a)),
    "bind a random index": lambda: ForAll(T, T >= 0),
    "bind with another head": lambda: Binder("E", (Y, j)),
    "discharge a random hypothesis": lambda: kernel.discharge(Y >= 0, assume(Y >= 0)),
    "generalize an assumed variable": lambda: kernel.generalize(n, assume(implies(TRUE, n > 0))),
    "generalize a variable of the condition": lambda: kernel.generalize(
        n, kernel.discharge(n > 0, assume(n > 0))
    ),
    "specialize under E at a random count": lambda: kernel.specialize(ForAll(j, E(X(j)) > 0), T),
    "specialize an integer at a real": lambda: kernel.specialize(ForAll(j, j * j >= j), a),
    "instantiate a table with too few indices": lambda: kernel.instantiate(
        assume(f(n) > 0), {f: Entry((), a)}
    ),
    "specialize a sum": lambda: kernel.specialize(Sum(j, j, 1, n), n),
    "instantiate a fixed symbol at random": lambda: kernel.instantiate(assume(a > 0), {a: Y}),
    "instantiate a fixed table at random": lambda: kernel.instantiate(
        assume(f(n) > 0), {f: Entry((j,), X(j))}
    ),
    "instantiate a source": lambda: kernel.instantiate(axioms.blocks(W, X(1)), {W: X(1)}),
    "merge two sources": lambda: kernel.instantiate(axioms.blocks(V(1), X(1)), {V: X}),
    "give two sources one new name": lambda: kernel.instantiate(
        axioms.blocks(V(1), X(1)), {V: source("R"), X: source("R")}
    ),
    "instantiate a random index into E": lambda: kernel.instantiate(
        assume(U(T) > 0), {U: Entry((j,), E(X(j)))}
    ),
    "induct over the reals": lambda: kernel.induct(a, Number(0), a >= 0),
    "induct from the variable itself": lambda: kernel.induct(n, n, n >= 0),
    "induct from a random start under E": lambda: kernel.induct(n, T, E(X(n)) > 0),
    "unfold a random limit under E": lambda: kernel.unfold(Sum(E(X(j)), j, 1, T)),
    "detach without the condition": lambda: kernel.detach(a > 0, [assume(implies(b > 0, a > 0))]),
    "a random constant": lambda: axioms.constant(Y),
    "a fixed table at a random index as a constant": lambda: axioms.constant(f(T)),
    "a random coefficient": lambda: axioms.linear(Y, Y, a, Z),
    "a sandwich with two fillings": lambda: axioms.sandwich(assume((a <= Y) & (Z <= b))),
    "an image with randomness of its own": lambda: axioms.image(Entry((a,), a + Z), Y, IDENTITY, Z),
    "an image that averages its argument": lambda: axioms.image(Entry((a,), E(a)), Y, IDENTITY, Z),
    "blocks of what is no source": lambda: axioms.blocks(Y, X(1)),
    "blocks at a random index": lambda: axioms.blocks(X(call("floor", W)), X(1)),
    "blocks to a random limit": lambda: axioms.blocks(Sum(X(j), j, 2, call("floor", W)), X(1)),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_the_kernel_refuses_to(name):
    with pytest.raises(Refused):
        REFUSALS[name]()


NOT_THEOREMS = [
    (equal(E(Y), Y), []),
    (implies(equal(Y, Z), equal(E(Y), E(Z))), []),
    (implies(equal(Y, Z), equal(Sum(E(Y * X(j)), j, 1, n), Sum(E(Z * X(j)), j, 1, n))), []),
    (equal(a / a, 1), []),
    (equal(1 / Number(0), 0), []),
    (equal(a * (1 / a), 1), []),
    (equal(n / 2, call("floor", n / 2)), []),
    (unequal(a, 0), [equal(1 / a, b)]),  # The prover alone would take the given to be defined.
    (a > 0, [log(a) <= 1]),
    (a >= 0, [sqrt(a) >= 0]),
    (equal(sqrt(a) ** 2, a), []),
    (L1(Y), [Y >= 0]),
    (E(Y) >= 0, [Y >= 0]),
    (Greatest(X(j), j, 1, 0) >= X(1), []),
    (FALSE, [ForAll(j, unequal(2 * j, 1))]),
]


@pytest.mark.parametrize(("goal", "given"), NOT_THEOREMS, ids=str)
def test_no_solver_derives(goal, given):
    premises = [assume(formula) for formula in given]
    for theory in Theory:
        with pytest.raises(Refused):
            kernel.smt(goal, premises, theory)
    with pytest.raises(Refused):
        by_prover(goal, premises, effort=0.05)


def test_a_given_reaches_the_prover_once_it_is_shown_defined():
    premises = [assume(log(a) <= 0), assume(a > 0)]
    assert by_prover(a <= 1, premises).hypotheses == (log(a) <= 0, a > 0)


def test_overlapping_blocks_ask_for_the_impossible():
    theorem = axioms.blocks(Sum(X(j), j, 1, 3), X(3))
    with pytest.raises(Refused):
        kernel.smt(Indep(Sum(X(j), j, 1, 3), X(3)), [theorem], Theory.QUANTIFIED)
    kernel.smt(
        Indep(Sum(X(j), j, 1, 3), X(4)),
        [axioms.blocks(Sum(X(j), j, 1, 3), X(4))],
        Theory.QUANTIFIED,
    )


def test_substitution_captures_no_index():
    result = substitute(Sum(f(j) * n, j, 1, n), {n: j})
    assert result == Sum(f(i) * j, i, 1, j)
    assert result != Sum(f(j) * j, j, 1, j)
    assert substitute(Sum(U(j), j, 1, 2), {U: Entry((i,), i * j)}) == Sum(i * j, i, 1, 2)
    assert j in symbols(kernel.specialize(ForAll(n, ForAll(j, j <= n)), j).conclusion)


def test_binders_are_equal_just_when_they_differ_in_the_names_of_their_indices():
    assert ForAll(i, ForAll(j, i < j)) == ForAll(j, ForAll(i, j < i))
    assert ForAll(i, ForAll(j, i < j)) != ForAll(j, ForAll(i, i < j))
    assert ForAll(a, a * a >= a) != ForAll(n, n * n >= n)


def test_a_comparison_with_a_sum_keeps_its_direction():
    total = Sum(indicator(X(j) > 0), j, 1, n)
    assert (E(Y) <= total) == Apply("<=", (E(Y), total))


FORGERIES = {
    "constructor": lambda theorem: Theorem(),
    "constructor with fields": lambda theorem: Theorem(hypotheses=(), conclusion=FALSE),
    "assignment": lambda theorem: setattr(theorem, "hypotheses", ()),
    "deletion": lambda theorem: delattr(theorem, "hypotheses"),
    "pickle": pickle.dumps,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "dataclasses.replace": lambda theorem: dataclasses.replace(theorem, conclusion=FALSE),
    "subclass": lambda theorem: type("Forged", (Theorem,), {}),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_theorem_cannot_be_forged_by(name):
    with pytest.raises(TypeError):
        FORGERIES[name](assume(FALSE))


def test_a_theorems_terms_cannot_be_changed():
    with pytest.raises(AttributeError):
        assume(a > 0).conclusion.head = "<"


def test_a_lookalike_is_no_premise():
    fake = SimpleNamespace(
        hypotheses=(), conclusion=implies(TRUE, (a <= a) & FALSE), axioms=frozenset()
    )
    order = SimpleNamespace(hypotheses=(), conclusion=(a <= b) & (b <= a), axioms=frozenset())
    for attempt in (
        lambda: kernel.smt(FALSE, [fake]),
        lambda: kernel.detach(FALSE, [fake]),
        lambda: kernel.cut(fake, assume(fake.conclusion)),
        lambda: kernel.discharge(TRUE, fake),
        lambda: kernel.generalize(n, fake),
        lambda: kernel.instantiate(fake, {}),
        lambda: axioms.sandwich(order),
    ):
        with pytest.raises(Refused, match="not a theorem"):
            attempt()


def test_only_the_axioms_borrow_the_kernels_private_constructor():
    package = Path(bounds.__file__).parent
    files = [*package.rglob("*.py"), *(package.parent / "proofs").rglob("*.py")]
    users = {
        path
        for path in files
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if (isinstance(node, ast.alias) and node.name == "_theorem")
        or (isinstance(node, ast.Attribute) and node.attr == "_theorem")
    }
    assert {path.parent for path in users} == {package / "logic" / "trusted"}
