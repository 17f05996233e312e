"""A verifier for the inequalities of concentration of measure and bandit regret."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name loads on first use, so that pytest's start-up does not pay for the plugin.
_HOMES = {
    "bounds.frontends.api": (
        "check claim compare derive estimate latex prove random_variable report theorem to_sympy"
    ),
    "bounds.language.claims": "Claim",
    "bounds.terms.errors": "BoundsError",
    "bounds.results.outcomes": "Results",
    "bounds.results": "Derivation Estimate Options Result Verdict",
    "bounds.vocabulary.policies.registration": "register_policy",
    "bounds.sampling.bandits.simulation": "simulate",
    "bounds.sampling.laws.custom": "register_law",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

if TYPE_CHECKING:
    from bounds.frontends.api import check as check
    from bounds.frontends.api import claim as claim
    from bounds.frontends.api import compare as compare
    from bounds.frontends.api import derive as derive
    from bounds.frontends.api import estimate as estimate
    from bounds.frontends.api import latex as latex
    from bounds.frontends.api import prove as prove
    from bounds.frontends.api import random_variable as random_variable
    from bounds.frontends.api import report as report
    from bounds.frontends.api import theorem as theorem
    from bounds.frontends.api import to_sympy as to_sympy
    from bounds.language.claims import Claim as Claim
    from bounds.results import Derivation as Derivation
    from bounds.results import Estimate as Estimate
    from bounds.results import Options as Options
    from bounds.results import Result as Result
    from bounds.results import Verdict as Verdict
    from bounds.results.outcomes import Results as Results
    from bounds.sampling.bandits.simulation import simulate as simulate
    from bounds.sampling.laws.custom import register_law as register_law
    from bounds.terms.errors import BoundsError as BoundsError
    from bounds.vocabulary.policies.registration import register_policy as register_policy
else:

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'bounds' has no attribute {name!r}")
        return getattr(import_module(_HOME_OF[name]), name)

    def __dir__() -> list[str]:
        return sorted(_HOME_OF)
