import json

import pytest
from hypothesis import settings

import bounds
from bounds.frontends.cli import main

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def command(capsys):
    """Runs `bounds WORD...` and gives its status and output, parsed if `--json` is a word."""

    def run(*words):
        status = main([str(word) for word in words])
        captured = capsys.readouterr()
        return status, json.loads(captured.out) if "--json" in words else "".join(captured)

    return run


@pytest.fixture
def claim_file(tmp_path):
    """Writes claims, each a dictionary, to a file and gives its path."""

    def write(*claims, name="test.claims.toml"):
        lines = []
        for number, claim in enumerate(claims):
            fields = {"name": f"c{number}", **claim}
            lines += ["[[claim]]", *(f"{k} = {json.dumps(v)}" for k, v in fields.items()), ""]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def suite_results():
    return bounds.check(timeout=120)
