"""A verifier for the inequalities of concentration of measure and bandit regret."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name loads on first use, so that pytest's start-up does not pay for the plugin.
_HOMES = {
    "bounds.api": "check claim compare derive estimate latex prove report theorem to_sympy",
    "bounds.language.claims": "Claim",
    "bounds.language.errors": "BoundsError",
    "bounds.outcomes": "Results",
    "bounds.results": "Derivation Estimate Options Result Verdict",
    "bounds.sampling.bandits.policies": "register_policy",
    "bounds.sampling.bandits.simulation": "simulate",
    "bounds.sampling.laws.custom": "register_law",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

if TYPE_CHECKING:
    from bounds.api import check as check
    from bounds.api import claim as claim
    from bounds.api import compare as compare
    from bounds.api import derive as derive
    from bounds.api import estimate as estimate
    from bounds.api import latex as latex
    from bounds.api import prove as prove
    from bounds.api import report as report
    from bounds.api import theorem as theorem
    from bounds.api import to_sympy as to_sympy
    from bounds.language.claims import Claim as Claim
    from bounds.language.errors import BoundsError as BoundsError
    from bounds.outcomes import Results as Results
    from bounds.results import Derivation as Derivation
    from bounds.results import Estimate as Estimate
    from bounds.results import Options as Options
    from bounds.results import Result as Result
    from bounds.results import Verdict as Verdict
    from bounds.sampling.bandits.policies import register_policy as register_policy
    from bounds.sampling.bandits.simulation import simulate as simulate
    from bounds.sampling.laws.custom import register_law as register_law
else:
    # The first import of a subpackage binds its name here, and `derive` must stay the function.
    import_module("bounds.derive")
    del globals()["derive"]

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'bounds' has no attribute {name!r}")
        return getattr(import_module(_HOME_OF[name]), name)

    def __dir__() -> list[str]:
        return sorted(_HOME_OF)
