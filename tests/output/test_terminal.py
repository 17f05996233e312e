import os
import subprocess
import sys

import pytest


def test_users_text_stays_text(command, hostile):
    text, path = hostile
    assert f"refuted: {text}" in command("check", path)[1]


def test_control_characters_are_spelt_out(command, claim_file):
    _, output = command("check", claim_file({"name": "a\x1b[2Jb", "show": "x > 0"}))
    assert "\x1b" not in output
    assert r"a\x1b[2Jb" in output


def test_a_terminal_without_unicode_gets_escapes(claim_file):
    path = claim_file({"name": "é", "show": "1 > 0"}, {"show": "2 > 0"})
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output(
        [sys.executable, "-m", "bounds", "check", path], env=environment
    )
    assert rb"\xe9" in output


def test_the_table_says_how_near_the_tests_came(command):
    header, _, markov, *_ = command("check", "markov", "chebyshev")[1].splitlines()
    assert header.split() == ["verdict", "claim", "statement", "tightness"]
    assert 90 < float(markov.split()[-1].rstrip("%")) <= 100  # A two-point law attains the bound.


def test_long_work_shows_a_progress_bar_on_a_terminal():
    pty = pytest.importorskip("pty")
    reader, terminal = pty.openpty()
    play = "regret(UCB1(), [Uniform(0, 1), Uniform(0, 1.1)], 100000)"
    words = ["estimate", play, "--samples", "100000000", "--timeout", "8"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        [sys.executable, "-m", "bounds", *words], stderr=terminal, env=environment
    ) as process:
        os.close(terminal)
        seen = b""
        while b"sampling" not in seen:
            seen += os.read(reader, 1000)
        process.terminate()
    assert b"sampling" in seen
