import pytest
from interface import stalling

from bounds.results import Options, Result, Verdict
from bounds.results.jobs import Job
from bounds.running.dispatch import run


def jobs(*stages):
    return [Job(Result(f"job{n}", Verdict.UNKNOWN), stage) for n, stage in enumerate(stages)]


@pytest.mark.parametrize(
    ("stages", "verdict", "cause"),
    [
        (stalling.hang, "supported", "timeout"),
        (stalling.die, "unknown", "worker died"),
        (stalling.fail, "unknown", "ValueError"),
    ],
)
def test_a_claim_that_hangs_or_dies_costs_no_other(stages, verdict, cause):
    results = run(jobs(stalling.succeed, stages, stalling.succeed), Options(timeout=2, jobs=1))
    assert [result.verdict for result in results] == ["proved", verdict, "proved"]
    assert [result.name for result in results] == ["job0", "job1", "job2"]
    assert cause in results[1].reason


def test_ctrl_c_keeps_what_is_finished():
    shown = []
    with pytest.raises(KeyboardInterrupt):
        three = jobs(stalling.succeed, stalling.interrupt, stalling.succeed)
        run(three, Options(jobs=1), on_interrupt=shown.append)
    [results] = shown
    assert [result.verdict for result in results] == ["proved", "unknown", "unknown"]
    assert [result.unfinished for result in results] == [False, True, True]
