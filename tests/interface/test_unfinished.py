"""What was not checked is not a pass, and trouble with input or output is not a refutation."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
from interface import stalling

import bounds
from bounds.results import Options, Result, Role, Verdict
from bounds.results.jobs import Job
from bounds.running import collecting
from bounds.running.dispatch import run

TRUE = "Let $z > 0$. Then\n\n$$z + 4 \\ge 4\\sqrt{z}$$\n"
FALSE = TRUE.replace("4\\sqrt", "5\\sqrt")
STEP = Result("step", Verdict.UNKNOWN, role=Role.STEP)


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    (tmp_path / "paper.md").write_text(FALSE)
    return tmp_path / "paper.md"


@pytest.mark.parametrize(
    ("role", "stages", "status"),
    [
        (Role.STEP, stalling.give_up, 0),
        (Role.STEP, stalling.hang, 4),
        (Role.STEP, stalling.die, 4),
        (Role.STEP, stalling.fail, 4),
        (Role.CLAIM, stalling.hang, 3),
        (Role.CLAIM, stalling.fail_once_proved, 4),
    ],
)
def test_a_check_that_was_cut_short_is_told_from_one_that_was_undecided(role, stages, status):
    timeout = 0.2 if stages is stalling.hang else 30
    results = run([Job(replace(STEP, role=role), stages)], Options(timeout=timeout))
    assert results.status == status
    assert results[0].reason
    assert ("did not finish" in results.summary) == (status != 0)


def test_a_false_step_does_not_pass_by_a_timeout_and_is_checked_again(command, paper):
    status, output = command("check", paper, "--timeout", 1e-6, "--json")
    assert (status, output["results"][0]["unfinished"]) == (4, True)
    assert command("check", paper)[0] == 1


@pytest.fixture
def interrupted(monkeypatch):
    jobs = [Job(STEP, stalling.succeed), Job(STEP, stalling.interrupt)]
    monkeypatch.setattr(collecting, "collect", lambda *_: collecting.Collected(jobs, set()))


def test_ctrl_c_shows_what_is_finished_and_is_no_pass(command, interrupted):
    status, output = command("check", "--jobs", 1, "--json")
    assert (status, [r["verdict"] for r in output["results"]]) == (130, ["proved", "unknown"])


def test_ctrl_c_keeps_the_old_file(command, interrupted, tmp_path):
    (output := tmp_path / "out.tex").write_text("earlier")
    assert command("latex", "-o", output, "--force", "--jobs", 1)[0] == 130
    assert output.read_text() == "earlier"


def test_ctrl_c_reaches_the_caller_of_the_library(interrupted):
    with pytest.raises(KeyboardInterrupt):
        bounds.check(jobs=1)


def test_a_document_in_which_nothing_is_recognised_is_no_pass(command, paper):
    paper.write_text("x + 1 <= x, as anyone can see.")
    status, output = command("check", paper)
    assert status == 2
    assert "nothing was checked" in output


def test_a_folder_leaves_out_no_document(command, paper):
    folder = paper.parent
    for name in ("PAPER.TEX", "notes.qmd", "notes.Rmd"):
        (folder / name).write_text(TRUE)
    (folder / "README.md").write_text("Prose is no fault in a folder.")
    (folder / "moved.tex").symlink_to("nowhere.tex")
    found = {os.path.basename(r.place.file): r.verdict for r in bounds.check(folder)}
    proved = dict.fromkeys(("PAPER.TEX", "notes.qmd", "notes.Rmd"), "proved")
    assert found == proved | {"paper.md": "refuted", "moved.tex": "invalid"}


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-9],
        lambda own, other: own.replace(b"refuted", b"unknown").replace(b"proved", b"PROVED"),
        lambda own, other: other,
    ],
)
def test_a_damaged_cache_entry_is_a_miss(paper, damage):
    paper.write_text(f"{TRUE}\n{FALSE}")
    bounds.check(paper, repair=False, jobs=1)
    entries = list(paper.parent.glob(".cache/bounds/*/*"))
    first, second = (entry.read_bytes() for entry in entries)
    entries[0].write_bytes(damage(first, second))
    entries[1].write_bytes(damage(second, first))
    results = bounds.check(paper, repair=False, jobs=1)
    assert [(r.verdict, r.seconds > 0) for r in results] == [("proved", True), ("refuted", True)]


def prove_into(stdout, *words):
    command = [sys.executable, "-m", "bounds", "prove", "1 > 0", *words]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=buffered)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("words", [[], ["--json"]])
def test_a_full_disk_is_one_line_and_status_2(words):
    with open("/dev/full", "w") as full:
        process = prove_into(full, *words)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize("words", [[], ["--json"]])
def test_a_closed_pipe_ends_it_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    process = prove_into(writer, *words)
    os.close(writer)
    assert (process.returncode, process.stderr) == (141, "")


def test_a_fault_of_our_own_is_not_a_refutation(command, monkeypatch):
    monkeypatch.setattr(collecting, "collect", lambda *_: 1 / 0)
    status, output = command("check", "--json")
    assert status == 4
    assert "ZeroDivisionError" in output["error"]


def test_a_lost_scheduler_leaves_its_steps_unfinished():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        dashboard_address=None,
        host="127.0.0.1",
    ) as cluster:
        results = run(
            [Job(STEP, stalling.succeed), Job(STEP, stalling.hang)],
            Options(scheduler=cluster.scheduler_address, timeout=3),
            progress=lambda *_: cluster.close(),
        )
    assert results.status == 4
    assert "cluster" in " ".join(result.reason for result in results)


def test_a_claim_stopped_at_its_timeout_reports_that_time():
    result = bounds.prove(
        "P(mean(X, n) >= 1) <= 1/n", ["X ~ StudentT(2)", "n in Integers", "n >= 1"], timeout=0.05
    )
    assert (result.unfinished, result.seconds) == (True, 0.05)
