"""Soundness under fire: generated claims go to the prover, and each proof is attacked.

    python benchmarks/soundness.py --start 0 --count 20000

A seed names one claim, so ranges can be run apart. The exit status is 1 if any answer is wrong.
"""

import argparse
import signal
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from random_claims import KINDS, generate
from under_fire import EFFORT, Outcome, fire

CPU_LIMIT = 10  # Seconds for one claim.
VERDICTS = ("proved", "refuted", "undefined", "open", "unreadable", "stopped", "crashed")


class Stopped(BaseException):
    pass


def stop(*_):
    raise Stopped


def guarded(seed, effort):
    kind, given, show = generate(seed)
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CPU_LIMIT, 1)
    try:
        return fire(seed, effort)
    except Stopped:
        return Outcome(kind, "stopped")
    except Exception as error:
        return Outcome(kind, "crashed", 0, f"seed {seed}: {'; '.join(given)} |- {show}: {error!r}")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1500)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--effort", type=float, default=EFFORT, help="the prover's, 1 being full")
    arguments = parser.parse_args()
    seeds = range(arguments.start, arguments.start + arguments.count)
    counts = Counter()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(partial(guarded, effort=arguments.effort), seeds, chunksize=10)
        for seed, outcome in zip(seeds, outcomes, strict=True):
            for kind in (outcome.kind, "all"):
                counts[kind, outcome.verdict] += 1
                counts[kind, "attacks"] += outcome.attacks
                counts[kind, "wrong"] += bool(outcome.fault) and outcome.verdict != "crashed"
            if outcome.fault or outcome.verdict == "stopped":
                print(outcome.fault or f"seed {seed}: stopped", file=sys.stderr, flush=True)

    columns = (*VERDICTS, "attacks", "wrong")
    print(f"| Seeds {seeds[0]} to {seeds[-1]} | " + " | ".join(map(str.capitalize, columns)) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for kind in (*KINDS, "all"):
        print(f"| {kind} | " + " | ".join(f"{counts[kind, column]:,}" for column in columns) + " |")
    return int(counts["all", "wrong"] + counts["all", "crashed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
