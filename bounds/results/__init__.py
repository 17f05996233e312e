"""What a check, an estimate or a derivation returns. Plain data that pickles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import singledispatch
from typing import Any, NamedTuple

from bounds.language.claims import Claim, Place
from bounds.terms import Apply, Term
from bounds.terms.errors import BoundsError


@singledispatch
def described(subject: object) -> str:
    """As the terminal shows it. `output` says how, since it lies above this package."""
    return repr(subject)


@dataclass(frozen=True)
class Options:
    timeout: float = 30.0  # Seconds for each claim.
    jobs: int | None = None  # Workers or threads; None is every core.
    seed: int = 0
    samples: int | None = None  # Draws or runs; None lets the method choose.
    confidence: float = 0.99
    simulate: bool = False  # Set exact formulas aside.
    scheduler: str | None = None  # The address of a Dask scheduler.
    test_proved: bool = False  # Property-test a claim even when it is proved.
    plots: bool = False  # Measure each tested claim along a parameter, for a report.
    repair: bool = True  # Look for a repair of a refuted claim.
    cache: bool = True  # Reuse the verdicts on documents' steps that have not changed.

    def __post_init__(self) -> None:
        needs = {
            "the timeout must lie between 0 and 1,000,000 seconds": 0 < self.timeout <= 1e6,
            "jobs must be at least 1": self.jobs is None or self.jobs >= 1,
            "the seed cannot be negative": self.seed >= 0,
            "samples must be at least 1": self.samples is None or self.samples >= 1,
            "the confidence must lie between 0 and 1, as 0.99 does": 0 < self.confidence < 1,
        }
        for message, is_met in needs.items():
            if not is_met:
                raise BoundsError(message)


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    SUSPECT = "suspect"  # A document's step fails under all that was read, and an edit mends it.
    SUPPORTED = "supported"
    UNKNOWN = "unknown"
    INVALID = "invalid"


class Role(StrEnum):
    """Why a statement is checked, which decides the verdicts that fail a run."""

    CLAIM = "claim"
    STEP = "step"  # From a document: one that is left undecided does not fail.
    ERRATUM = "erratum"  # A published error in the suite: it should be refuted.


class StepKind(StrEnum):
    """What a relation of a document does there."""

    CLAIM = "claim"
    DEFINITION = "definition"
    ASSUMPTION = "assumption"
    STATEMENT = "statement"  # Of a theorem, which takes a whole proof.


@dataclass(frozen=True)
class Estimate:
    """`[low, high]` holds the true value at the confidence asked for, unless `asymptotic`."""

    value: float
    low: float
    high: float
    method: str
    samples: int = 0
    seconds: float = 0.0
    asymptotic: bool = False
    interrupted: bool = False  # Ctrl-C or the timeout came before all the samples were drawn.


SUPPOSE = "suppose"  # The reason of a step that opens a case.


@dataclass(frozen=True)
class Step:
    """A line of a proof or derivation. In a chain, `formula` starts with the last right side."""

    formula: Term | None
    reason: str
    depth: int = 0  # How many case splits or sub-proofs enclose it.


PROBABILITY = "P(outcome)"  # In a tree's values, it and each name after it list one an outcome.


@dataclass(frozen=True)
class Counterexample:
    """Exact values of the parameters, and a law for each variable declared with a class."""

    values: Mapping[str, Term]
    link: Term | None = None  # The relation that fails, or the subterm that is undefined.
    left: str = ""  # The two sides of `link`, with enough digits to tell them apart.
    right: str = ""
    method: str = ""  # How it was confirmed.
    left_value: float | None = None  # `left` as a number.


@dataclass(frozen=True)
class Repair:
    """A nearby claim that is proved."""

    claim: Claim
    change: str  # Such as "holds for n >= 3".


@dataclass(frozen=True)
class Trial:
    """One setting of the parameters, with the bound and the quantity that it bounds."""

    values: Mapping[str, Term]
    bound: float
    estimate: Estimate
    tightness: float  # Near 0 the bound is slack; at 1 it is attained.
    link: Term | None = None  # The relation that was measured.

    @property
    def is_inequality(self) -> bool:
        return not (isinstance(self.link, Apply) and self.link.head in ("=", "!="))


class Sample(NamedTuple):
    place: float
    bound: float
    estimate: Estimate


@dataclass(frozen=True)
class Profile:
    """The two sides of a relation along one parameter."""

    parameter: str
    others: Mapping[str, Term]
    link: Term
    measured: int  # The side that is bounded: 0 for the left.
    samples: tuple[Sample, ...]


@dataclass(frozen=True)
class Evidence:
    """What a search for counterexamples tried."""

    examples: int
    samples: int
    seed: int
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    trials: tuple[Trial, ...] = ()  # At most a few hundred, the tightest among them.

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(
            self.examples + other.examples,
            self.samples + other.samples,
            self.seed,
            {**other.ranges, **self.ranges},
            self.trials + other.trials,
        )

    @property
    def tightest(self) -> Trial | None:
        """An equation is always tight, so it counts only where there is nothing else."""
        return max(self.trials, key=lambda x: (x.is_inequality, x.tightness), default=None)


@dataclass(frozen=True)
class Result:
    name: str
    verdict: Verdict
    claim: Claim | None = None  # None if it could not be read.
    place: Place | None = None
    reason: str = ""  # Why it is unknown or invalid.
    counterexample: Counterexample | None = None  # For `invalid`, where it is undefined.
    repair: Repair | None = None
    proof: tuple[Step, ...] = ()
    lemmas: tuple[Result, ...] = ()  # Those that `proof` cites, each after any that it needs.
    rests_on: tuple[str, ...] = ()  # The axioms and facts of the model that the proof uses.
    uses: tuple[str, ...] = ()  # The theorems that it cites; for an erratum, its correction.
    witness: Mapping[str, Term] | None = None  # Values and laws that meet the hypotheses.
    evidence: Evidence | None = None
    profile: Profile | None = None
    role: Role = Role.CLAIM
    origins: tuple[str, ...] = ()  # For a document's step, where each given came from.
    source: str = ""  # For a document's step, its LaTeX.
    kind: StepKind = StepKind.CLAIM
    premises: tuple[Place, ...] = ()  # The earlier steps that prove a step, or its repair.
    seconds: float = 0.0
    unfinished: bool = False  # Cut short by the timeout, Ctrl-C or the loss of its worker.
    bundled: bool = False  # It comes from the suite.
    is_core: bool = False  # In the suite, it is one of the textbook's own.

    def __str__(self) -> str:
        return described(self)

    @staticmethod
    def of(claim: Claim, verdict: Verdict, **details: Any) -> Result:
        return Result(claim.name, verdict, claim, claim.place, **details)


@dataclass(frozen=True)
class Derivation:
    """A closed form. It is `proved` if the prover confirmed `claim` and every step."""

    name: str  # The name solved for, or the theorem that gives the bound.
    expression: Term
    verdict: Verdict
    claim: Claim | None = None  # What the closed form achieves.
    steps: tuple[Step, ...] = ()
    value: float | None = None  # If the givens fix every name.
    reason: str = ""  # Why it is not proved, or a remark.
    is_estimate: bool = False  # The true value, shown beside the bounds. It claims nothing.
    meaning: str = ""  # What the expression is, if the name does not say.

    def __str__(self) -> str:
        return described(self)


@dataclass(frozen=True)
class Entrant:
    """A policy in a comparison. The lists go by `times`."""

    policy: str
    arms: tuple[str, ...]
    times: list[int]
    bound: Result | None  # Proved: the regret at the horizon is at most a number.
    ceiling: float | None  # That number.
    regret: list[float]
    low: list[float]
    high: list[float]
    runs: int = 0  # None are needed for exact values.
    is_approximate: bool = False  # Some upper end is Student's.
