"""Everything that a proof is written with, in one place to import from."""

# mypy: implicit-reexport
# ruff: noqa: F401

from bounds.logic.expectation import (
    expected_sum,
    independence,
    linearity,
    multiplied_out,
    pointwise,
    union_bound,
)
from bounds.logic.failures import WrongStep
from bounds.logic.lemmas import Lemma, by_calculus, lemma
from bounds.logic.proof import Proof, Reason, Reasons
from bounds.logic.statements import erratum, general_theorem, theorem
from bounds.logic.sums import (
    greatest_exceeds_terms,
    greatest_is_attained,
    sum_counts_once,
    sum_exceeds_term,
    sum_of_constant,
    sum_selects,
    sums_commute,
    termwise,
    unfolding,
)
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import (
    Abs,
    Fair,
    Greatest,
    HasMean,
    Independent,
    Max,
    Mean,
    MgfAtMost,
    Min,
    P,
    SubG,
    SubGamma,
    Sum,
    Var,
    VarianceAtMost,
    ceil,
    each,
    exp,
    floor,
    indicator,
    integers,
    ite,
    log,
    randoms,
    reals,
    source,
    sqrt,
    unequal,
    within,
)
from bounds.logic.trusted.syntax import L1, E, ForAll, Given, Indep, Known, implies
from bounds.terms import Number, Sort, Term, all_of, any_of, equal
