"""Soundness of the rules for tables, vectors and dependence, on edits of true claims.

    python benchmarks/edited_claims.py sequences --count 7000

No claim comes twice. The exit status is 1 if any answer is wrong.
"""

import argparse
import signal
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from soundness import CPU_LIMIT, Stopped, stop

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from near_misses import FAMILIES, judged, near_misses


def guarded(numbered):
    number, (given, show, claim) = numbered
    sys.setrecursionlimit(5000)
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CPU_LIMIT, 1)
    try:
        outcome = judged(given, show, claim, filtered=number % 2 == 0)
    except Stopped:
        outcome = "stopped"
    except Exception as error:
        outcome = f"CRASHED: {type(error).__name__.upper()}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if outcome.isupper():
        print(outcome, given, show, file=sys.stderr, flush=True)
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    claims = enumerate(islice(near_misses(arguments.family, arguments.seed), arguments.count))
    with ProcessPoolExecutor() as pool:
        tally = Counter(pool.map(guarded, claims, chunksize=10))
    print(", ".join(f"{count:,} {outcome}" for outcome, count in tally.most_common()))
    return int(any(map(str.isupper, tally)))


if __name__ == "__main__":
    sys.exit(main())
