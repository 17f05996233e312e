"""The library leaves its caller's pipes, locks, threads and processes alone."""

import ast
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import scipy.stats

import bounds
from bounds.running import workers
from bounds.sampling.montecarlo.chunks import reporting

ROOT = Path(__file__).parent.parent.parent


def script(tmp_path, text):
    (path := tmp_path / "script.py").write_text(text)
    return [sys.executable, path]


def test_a_worker_holds_no_pipe_or_lock_of_its_caller(tmp_path):
    fcntl = pytest.importorskip("fcntl")
    workers._stop_idle()
    with (
        open(tmp_path / "lock", "w") as lock,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        bounds.prove("1 > 0")
        assert cat.communicate(b"echo", timeout=20)[0] == b"echo"
    with open(tmp_path / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_threads_each_get_their_own_answers():
    claims = [f"x^2 + {n} > 4" for n in range(10)]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(lambda claim: bounds.prove(claim, repair=False), claims))
    assert [str(result.claim.show) for result in results] == claims
    assert [result.verdict for result in results] == ["refuted"] * 5 + ["proved"] * 5


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_may_call_it_and_leaves_the_callers_worker_alone(method):
    bounds.prove("1 > 0")
    kept = workers._idle[-1]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(bounds.prove, ["x^2 >= 0"]).verdict == "proved"
    assert bounds.prove("2 > 0").verdict == "proved"
    assert workers._idle[-1] is kept


def test_ctrl_c_in_an_estimate_reaches_the_caller():
    def interrupt(*_):
        raise KeyboardInterrupt

    with reporting(interrupt), pytest.raises(KeyboardInterrupt):
        bounds.estimate("P(X > 0)", "X ~ Normal(0, 1)", simulate=True, samples=10**7)


def test_a_module_without_a_guard_runs_once_and_its_policy_reaches_the_worker(tmp_path):
    (tmp_path / "study.py").write_text(
        "import bounds\n"
        "open(__file__ + '.log', 'a').write('ran')\n"
        "def fewest(mean, pulls, t): return -pulls\n"
        "bounds.register_policy('Fewest', fewest)\n"
        "show = 'regret(Fewest(), [Bernoulli(1), Bernoulli(0)], 10) <= 2'\n"
        "print(bounds.prove(show, repair=False, timeout=120).verdict)\n"
    )
    assert subprocess.check_output(script(tmp_path, "import study"), text=True) == "refuted\n"
    assert (tmp_path / "study.py.log").read_text() == "ran"


def test_a_law_reaches_a_kept_worker_and_so_does_its_new_meaning():
    bounds.prove("1 > 0")
    for location, show in ((0, "P(X > 0) <= 1/4"), (-9, "P(X > 0) >= 1/4")):
        bounds.register_law("Logistic", scipy.stats.logistic(location))
        assert bounds.prove(show, "X ~ Logistic()", repair=False).verdict == "refuted"
    kept = workers._idle[-1]
    bounds.prove(show, "X ~ Logistic()", repair=False)
    assert workers._idle[-1] is kept


@pytest.mark.parametrize("end", [subprocess.Popen.terminate, subprocess.Popen.kill])
def test_a_busy_worker_ends_with_its_caller(tmp_path, end):
    with socket.create_server(("127.0.0.1", 0)) as server:
        text = (
            "from functools import partial\n"
            "from interface.stalling import *\n"
            "from bounds.results import Options, jobs\n"
            "from bounds.running.dispatch import run\n"
            f"stages = partial(announce_and_hang, {server.getsockname()})\n"
            "run([jobs.Job(Result('', Verdict.UNKNOWN), stages)], Options())\n"
        )
        environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
        server.settimeout(60)
        with subprocess.Popen(script(tmp_path, text), env=environment) as caller:
            worker, _ = server.accept()
            end(caller)
    with worker:
        worker.settimeout(10)
        assert worker.recv(1) == b""


def test_sigterm_lets_the_command_reap_its_worker(tmp_path):
    text = (
        "import os\n"
        "from bounds.frontends import cli, commands\n"
        "def terminated(*_):\n"
        "    print(cli.workers._idle[0].process.pid)\n"
        "    os.kill(os.getpid(), 15)\n"
        "commands.run = terminated\n"
        "cli.main()\n"
    )
    process = subprocess.run([*script(tmp_path, text), "prove", "1 > 0"], stdout=subprocess.PIPE)
    assert process.returncode == 143
    with pytest.raises(ProcessLookupError):
        os.kill(int(process.stdout), 0)


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    requirements = project["dependencies"] + extras["dask"] + extras["editor"]
    declared = {re.match(r"[\w-]+", line)[0] for line in requirements}
    imported = set()
    for path in (*ROOT.glob("bounds/**/*.py"), *ROOT.glob("proofs/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    for module in imported - sys.stdlib_module_names - {"bounds"}:
        assert declared & {name.lower() for name in providers.get(module, [module])}, module
