"""What a document's steps come to reaches every output."""

import pytest

PAPER = r"""Let $a_t = 2 b_t$.
Then
\[ \sum_{t=1}^n a_t = 3 \sum_{t=1}^n b_t. \]
Put
\[ c := 1/m. \]
So
\[ c \le 1. \]
"""


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    return str(tmp_path / "paper.tex")


def test_a_suspect_step_is_printed_with_its_edit_and_example(command, paper):
    status, output = command("check", paper)
    assert status == 3
    assert output.startswith(f"{paper}:3:21: suspect")
    assert all(words in output for words in ("fails at", "repair", "(proved)"))
    assert "3 steps: 1 proved, 0 refuted, 1 suspect, 1 skipped (1 definition)." in output


def test_json_has_columns_kinds_and_unstated_assumptions(command, paper):
    suspect, definition, proved = command("check", paper, "--json")[1]["results"]
    assert (suspect["verdict"], suspect["line"], suspect["column"]) == ("suspect", 3, 21)
    assert suspect["counterexample"]
    assert suspect["repair"]["change"]
    assert (definition["kind"], proved["kind"]) == ("definition", "claim")
    assert "m in Integers" in proved["unstated"]


@pytest.mark.parametrize(
    ("output", "phrases"),
    [
        ("latex", ["suspect", "This fails", "Proved repair", "does not state", "paper.tex:5"]),
        ("report", ["suspect", "Fails at", "Repair", "not stated", "paper.tex:5"]),
    ],
)
def test_a_page_shows_the_edit_and_what_a_proof_rests_on(command, paper, output, phrases):
    status, page = command(output, paper)
    assert status == 3
    assert [phrase for phrase in phrases if phrase not in page] == []


def test_pytest_fails_a_document_with_a_suspect_step(pytester):
    pytester.makefile(".tex", paper=PAPER, good=r"Let $x > 0$. Then \[ x \le 2x. \]")
    pytester.makeini("[pytest]\nbounds_documents = *.tex")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*paper.tex:3:21: suspect", "*fails at*", "*repair*"])


def test_a_cached_verdict_on_numbers_is_not_given_to_matrices(command, tmp_path):
    verdicts = []
    for noun in ("numbers", "matrices"):
        text = rf"Let $a$ and $b$ be {noun}. Then \[ (a + b)^2 = a^2 + 2ab + b^2. \]"
        (tmp_path / "paper.tex").write_text(text)
        [step] = command("check", str(tmp_path / "paper.tex"), "--json")[1]["results"]
        verdicts.append(step["verdict"] == "proved")
    assert verdicts == [True, False]
