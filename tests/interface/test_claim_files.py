import pytest

from bounds.language.claims import Claim
from bounds.readers.claim_files import read_claim_file

GOOD = '[[claim]]\nname = "good"\ngiven = ["x > 0"]\nshow = "x >= 0"\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "claims.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_claim_file(path)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + GOOD,
        GOOD.replace("\n", "\r\n"),
        GOOD.replace('["x > 0"]', '"x > 0"'),
        GOOD.replace(">=", "≥"),
        GOOD.replace("[[claim]]", "[claim]"),
        GOOD.replace('"x >= 0"', r"'$x \ge 0$'"),
        GOOD.replace('"x >= 0"', r'"$x \\ge 0$"'),
        GOOD.replace(" ", "\N{NO-BREAK SPACE}"),
        GOOD.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, saved):
    assert read(saved) == read(GOOD)


@pytest.mark.parametrize(
    ("bad", "line", "cause"),
    [
        ('[[claim]]\nname = "b"\ngivne = ["x > 0"]\nshow = "x > 0"', 7, "did you mean `given`"),
        ('[[claim]]\nname = "b"\ngiven = [\n"x > 0",\n"2x > 1"]\nshow = "x > 0"', 9, "\n ^"),
        ('[[claim]]\nname = "b"\nshow = "x > 0', 7, "not valid TOML"),
        ('[[claim]]\nname = "b"\nshow = “x > 0”', 7, "straight quotes"),
        ('[[claim]]\nname = "b"', 5, "no `show`"),
        ('[[claim]]\nname = "b"\nshow = 3', 7, "must be one string"),
        ('[[claims]]\nname = "b"\nshow = "x > 0"', 5, "unknown key `claims`"),
        ('[[claim]]\nname = "b"\nshow = "$\\frac12 > 0$"', 7, "put LaTeX in '...'"),
        ('[[claim]]\nname = "b"\nshow = ' + "[" * 100_000, 5, "nested too deeply"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_bad_claim_names_its_line_and_costs_no_other(read, bad, line, cause):
    before, fault, after = read(f"{GOOD}{bad}\n{GOOD}")
    assert isinstance(before, Claim)
    assert isinstance(after, Claim)
    assert (fault.name, fault.verdict, fault.place.line) == ("b", "invalid", line)
    assert cause in fault.reason


def test_a_header_inside_a_note_is_text(read):
    first, second = read(f'{GOOD}note = """\n[[claim]]\n"""\n{GOOD}')
    assert (first.note, second.place.line) == ("[[claim]]\n", 8)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "no claims"), (GOOD.encode("utf-16"), "UTF-8")]
)
def test_a_file_with_nothing_to_read_is_invalid(read, content, cause):
    [fault] = read(content)
    assert cause in fault.reason
