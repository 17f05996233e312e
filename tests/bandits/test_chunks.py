"""Chunks give one answer wherever they run, and Ctrl-C keeps what is finished."""

import operator
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

import bounds
from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.bandits.regrets import estimate_play
from bounds.sampling.montecarlo.chunks import dask_client, gather, reporting
from bounds.terms.errors import BoundsError

REGRET = parse("regret(UCB(0.01), [Normal(0, 1), Normal(0.3, 1)], 10^6)")


def draws(seed, size):
    return np.random.default_rng(seed).random(size).tolist()


def answer(options):
    return replace(estimate_play(REGRET, options), seconds=0)


def test_no_draw_is_repeated_across_chunks_streams_or_seeds():
    found = [
        gather(draws, operator.add, 25, 10, Options(seed=seed), stream).total
        for seed in (0, 1)
        for stream in (0, 1)
    ]
    assert len({draw for sample in found for draw in sample}) == 100


@pytest.mark.parametrize("samples", [None, 3000])
def test_the_same_seed_gives_the_same_estimate_with_any_jobs(samples):
    options = Options(samples=samples, seed=7, timeout=0.4)
    assert len({answer(replace(options, jobs=jobs)) for jobs in (1, 2, 5)}) == 1


def test_an_error_in_a_chunk_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        gather(lambda seed, size: 1 / 0, operator.add, 5, 1, Options())
    with pytest.raises(BoundsError, match="at least 1"):
        gather(draws, operator.add, 0, 1, Options())


def test_ctrl_c_does_not_wait_for_a_running_chunk():
    released, returned = threading.Event(), threading.Event()

    def work(seed, size):
        if seed.spawn_key[-1] == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait(60)
            returned.set()
        return size

    gathered = gather(work, operator.add, 100, 10, Options(jobs=1))
    assert not returned.is_set()
    released.set()
    assert (gathered.total, gathered.samples, gathered.interrupted) == (30, 30, True)


def test_ctrl_c_returns_the_estimate_of_the_finished_runs():
    with reporting(lambda done, planned: signal.raise_signal(signal.SIGINT)):
        cut = answer(Options(samples=10**12))
    assert cut.interrupted
    assert 0 < cut.samples < 10**6 and cut.low < cut.value < cut.high


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on loopback, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as local:
        address = local.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command += ["--nthreads=1", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            dask_client(address).wait_for_workers(2, timeout=120)
            yield address, workers
        finally:
            dask_client(address).close()
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_same_estimate_even_if_a_worker_is_killed(cluster):
    address, (victim, _) = cluster
    options = Options(samples=30_000, seed=3)
    with reporting(lambda done, planned: victim.kill()):
        spread = answer(replace(options, scheduler=address))
    assert victim.wait() == -signal.SIGKILL
    assert len(dask_client(address).nthreads()) == 1
    assert spread == answer(options)


def test_a_cluster_checks_a_file_of_claims_even_if_a_worker_is_killed(cluster, claim_file):
    address, (victim, _) = cluster
    path = claim_file(*({"show": f"x^2 + {k} >= 4*x"} for k in range(8)))
    results = bounds.check(path, scheduler=address, progress=lambda done, planned: victim.kill())
    assert victim.wait() == -signal.SIGKILL
    assert [result.verdict for result in results] == ["refuted"] * 4 + ["proved"] * 4
