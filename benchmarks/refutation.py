"""How many false, invalid and true claims about random variables the search alone gets right.

    python benchmarks/refutation.py [SEED]

A true claim gets its property test only, as it does once it is proved.
"""

import statistics
import sys
import time
import tomllib
from collections import defaultdict
from pathlib import Path

from bounds.algebra.decide import vet
from bounds.readers.claims import read_claim
from bounds.results import Options
from bounds.sampling.attack import stages
from bounds.sampling.bandits.simulation import warm_up

TESTS = Path(__file__).parent.parent / "tests"
FILES = ("corpus/probability.toml", "corpus/errata.toml", "attack/claims.toml")
RIGHT = {"false": "refuted", "invalid": "invalid", "true": "supported"}


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    warm_up()
    print("| Claims | Label | Right | Median CPU | Slowest | Missed |\n|---|---|---|---|---|---|")
    for file in FILES:
        seconds, missed = defaultdict(list), defaultdict(list)
        for entry in tomllib.loads((TESTS / file).read_text("utf-8"))["claim"]:
            claim, label = read_claim(entry["show"], entry.get("given", [])), entry["expect"]
            if not claim.is_random:
                continue
            options, start = Options(seed=seed, test_proved=label == "true"), time.process_time()
            result = vet(claim, options) if label == "invalid" else None
            if result is None or result.verdict != "invalid":
                *_, result = stages(claim, options)
            seconds[label].append(time.process_time() - start)
            if result.verdict != RIGHT[label]:
                missed[label].append(f"{entry['name']} ({result.verdict})")
        for label, times in sorted(seconds.items()):
            right = f"{len(times) - len(missed[label])} of {len(times)}"
            timing = f"{statistics.median(times):.2f} s | {max(times):.1f} s"
            print(f"| {file} | {label} | {right} | {timing} | {', '.join(missed[label])} |")


if __name__ == "__main__":
    main()
