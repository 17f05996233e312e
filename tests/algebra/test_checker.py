"""The checker demands every side condition, whatever the search proposes."""

import pytest

from bounds.algebra.prover import prove
from bounds.algebra.refutation.refute import refute
from bounds.algebra.search.readback import to_formula
from bounds.algebra.trusted import analysis, rules
from bounds.algebra.trusted.analysis import End
from bounds.algebra.trusted.checker import Certificate, Inference, ProofTree, cases
from bounds.algebra.trusted.normal import to_poly
from bounds.algebra.trusted.polynomials import ONE, ZERO
from bounds.algebra.trusted.problems import Problem
from bounds.language.domains import conditions
from bounds.language.parser import parse
from bounds.terms.errors import Refused


def poly(text):
    return to_poly(parse(text))


def fact(text):
    [[only]] = cases(parse(text))
    return only


def problem(text):
    given, goal = text.split("|-")
    return Problem(tuple(fact(part) for part in given.split(";") if part.strip()), fact(goal))


def is_false(claim):
    """Whether the search for counterexamples, which shares no code with the rules, finds one."""
    formulas = [to_formula(part) for part in (*claim.facts, claim.goal)]
    domain = [need for f in formulas for guards, need, _ in conditions(f) if not guards]
    return refute([*domain, *formulas[:-1]], formulas[-1], 0.3) is not None


def the_sum(text):
    return poly(text).atoms[0]


N = "n in Integers; "
FALSE_STEPS = {
    "a pole on the segment": ("x >= 1 |- -1/x >= 1", analysis.monotone, "x", End(-ONE, 1)),
    "a start on the wrong side": ("x < 0 |- x >= 0", analysis.monotone, "x", End(ZERO, 1)),
    "a start that moves": ("|- x - y >= 0", analysis.monotone, "x", End(poly("x + y"), 1)),
    "a corner": ("x >= 0 |- 1 - abs(x - 1) >= 0", analysis.monotone, "x", End(ZERO, 1)),
    "a jump": ("x >= 0 |- x - ceil(x) >= 0", analysis.monotone, "x", End(ZERO, 1)),
    "a fact that fails on the way": (
        "x >= 1; x <= 3/2 |- x^2 - 2*x >= 0",
        *(analysis.monotone, "x", End(ZERO, 1)),
    ),
    "a strict goal at its start": ("x >= 0 |- x > 0", analysis.monotone, "x", End(ZERO, 1), True),
    "a negative limit": ("x >= 1 |- 1/x - 1/9 >= 0", analysis.monotone, "x", End(None, -1)),
    "a limit of minus infinity": (
        "x > 0 |- log(x) >= 0",
        *(analysis.monotone, "x", End(ZERO, 1, True)),
    ),
    "a pole between the ends": (
        "x > 0; x < 1 |- 2 - 1/x^2 >= 0",
        *(analysis.extremes, "x", End(-ONE, 1), End(ONE, -1), True),
    ),
    "a stationary point that is not real": (
        "a < 0 |- x^2 + a*x >= 0",
        *(rules.substitute, "x", poly("sqrt(a)")),
    ),
    "logs of negative sides": ("x < 0; x > -1 |- x >= 1/2", rules.compare, poly("x"), "log"),
    "squares of negative sides": ("x < -2 |- x >= 1", rules.compare, poly("x"), 2),
    "a factor that is undefined": (
        "x = 0 |- -1 >= 0",
        *(rules.decompose, fact("1/x >= 0"), fact("-x >= 0")),
    ),
    "weak factors of a strict goal": (
        "x >= 0 |- x > 0",
        *(rules.decompose, fact("1 > 0"), fact("x >= 0")),
    ),
    "a change that is not onto": (
        "x < 0 |- x >= 0",
        *(rules.change, "x", poly("exp(y)"), "y", poly("log(x)"), ()),
    ),
    "a name that is taken": ("y >= 2 |- exp(x) >= 2", rules.abbreviate, the_sum("exp(x)"), "y"),
    "a fact that is not given": ("|- x >= 0", rules.keep, (fact("x >= 1"),)),
    "a lemma outside its range": (
        "|- 1 + x + x^2/2 >= exp(x)",
        *(rules.lemma, "exp is below its quadratic", (poly("x"),)),
    ),
    "a lemma at an undefined argument": (
        "x <= 0 |- x > 0",
        *(rules.solver, (("exp is above its cubic", (poly("log(x)"),)),), 10**5),
    ),
    "values that are not whole": ("x >= 0; x <= 1 |- x^2 >= x", rules.each, "x", 0, 1),
    "too few values": (N + "n >= 0; n <= 3 |- n <= 2", rules.each, "n", 0, 2),
    "induction on a real": ("x >= 0 |- x^2 >= x", analysis.induct, "x", ZERO, 1),
    "induction from too late": (N + "n >= 0 |- n >= 1", analysis.induct, "n", ONE, 1),
    "a range that runs backwards": (
        N + "n <= -2 |- sum(k, k, 1, n) = n*(n + 1)/2",
        *(analysis.telescope, the_sum("sum(k, k, 1, n)"), "j", poly("j*(j + 1)/2"), 0, 0),
    ),
    "a term of an empty sum": (
        N + "n <= 0 |- sum(2^k, k, 1, n) > 0",
        *(analysis.regroup, the_sum("sum(2^k, k, 1, n)"), ONE, ZERO),
    ),
    "a series from too early": (
        N + "n <= -2 |- sum(1/k^2, k, n, -1) <= 0",
        *(analysis.series, the_sum("sum(1/k^2, k, n, -1)"), "the sum of inverse squares"),
        *((), ZERO, False),
    ),
    "a narrow dip": ("x >= 0; x <= 1 |- (3*x - 1)^2 >= 10^-12", rules.branch_and_bound, 5000),
    "a pole in a box": ("x >= -1; x <= 1 |- 1/x + 9 >= 0", rules.branch_and_bound, 5000),
    "a far tail": ("x >= 1 |- 30 >= log(x)", rules.branch_and_bound, 5000),
}


@pytest.mark.parametrize("name", FALSE_STEPS)
def test_a_step_from_a_false_problem_is_refused_or_leaves_a_false_one(name):
    text, rule, *args = FALSE_STEPS[name]
    start = problem(text)
    assert is_false(start)
    try:
        premises = Inference(start, rule, tuple(args)).premises
    except Refused:
        return
    # The premise that carries the argument on may assume what a side condition fails to show.
    assert any(map(is_false, premises))


def test_only_listed_rules_make_inferences():
    with pytest.raises(Refused):
        Inference(problem("|- x >= 0"), lambda _: [])


def test_a_proof_needs_a_proof_of_each_premise():
    step = Inference(problem("|- x >= 0"), rules.split, (fact("x >= 0"),))
    first = ProofTree(Inference(step.premises[0], rules.evident))
    for proofs in ((), (first,), (first, first)):
        with pytest.raises(Refused):
            ProofTree(step, proofs)


def test_a_certificate_cannot_be_moved_to_another_claim():
    given, goal = (parse("x > 1"),), parse("x^2 > 1")
    found = prove(given, goal)
    assert Certificate(given, goal, found.used, found.proofs).goal == goal
    for other in ((given, parse("x^2 > 2")), ((parse("x > 0"),), goal)):
        with pytest.raises(Refused):
            Certificate(*other, found.used, found.proofs)
    with pytest.raises(Refused):
        Certificate((), parse("e > 3"), (), None)
