"""How many claims `bounds` and each peer decide within 0.1 s and within 1 s of CPU a claim.

Every tool runs each claim once, in a forked process that is stopped at the longer limit. None of
them looks at the clock, so its time says whether it would have met the shorter limit too.
"""

import argparse
import gc
import statistics
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from peers import provers

LIMITS = (0.1, 1.0)
RIGHT = {"true": "proved", "false": "refuted", "invalid": "invalid"}
CORPUS = Path(__file__).resolve().parents[1] / "tests" / "corpus" / "algebra.toml"


def run_bounds(claim):
    import scipy.special  # noqa: F401  (Loaded on first use; no tool is timed on its imports.)

    from bounds.algebra.decide import stages
    from bounds.readers.claims import read_claim
    from bounds.results import Options

    *_, result = stages(read_claim(claim.show, claim.given), Options())
    return str(result.verdict)


provers.PEERS["bounds"] = run_bounds


def run(tool, claims):
    provers.warm_up(tool)
    gc.freeze()  # Or each fork would be charged for copying the pages that a collection touches.
    return [provers.check(tool, claim, max(LIMITS)) for claim in claims]


def row(tool, claims, results, limit):
    """An answer on an invalid claim counts for no one: the peers are not asked about them."""
    timely = [
        (claim["expect"], result)
        for claim, result in zip(claims, results, strict=True)
        if result["seconds"] <= limit and claim["expect"] != "invalid"
    ]
    right = [(expect, r) for expect, r in timely if r["verdict"] == RIGHT[expect]]
    wrong = sum(r["verdict"] in ("proved", "refuted") for _, r in timely) - len(right)
    proved = sum(expect == "true" for expect, _ in right)
    median = statistics.median([r["seconds"] for _, r in right] or [float("nan")])
    cells = (
        f"{limit:g} s",
        tool,
        proved,
        len(right) - proved,
        len(right),
        wrong,
        f"{median:.3f} s",
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", type=Path, nargs="?", default=CORPUS)
    default = ["bounds", "z3", "sympy", "hypothesis"]
    parser.add_argument("--tools", nargs="+", choices=provers.PEERS, default=default)
    parser.add_argument("--jobs", type=int, default=2, help="tools to run at once")
    arguments = parser.parse_args()
    claims = tomllib.loads(arguments.claims.read_text(encoding="utf-8"))["claim"]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(partial(run, claims=claims), arguments.tools))

    true, false = (sum(c["expect"] == expect for c in claims) for expect in ("true", "false"))
    print(f"| Limit | Tool | Proved, of {true} | Refuted, of {false} | Decided | Wrong | Median |")
    print("|---|---|---|---|---|---|---|")
    for limit in LIMITS:
        for tool, answers in zip(arguments.tools, results, strict=True):
            print(row(tool, claims, answers, limit))


if __name__ == "__main__":
    main()
