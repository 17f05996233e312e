"""Collects claim files as tests. It imports the verifier only when it meets one."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("bounds_supported_passes", "let `supported` claims pass", "bool", default=False)
    parser.addini("bounds_timeout", "seconds for each claim")
    parser.addini("bounds_seed", "the seed of the search for counterexamples")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_named = file_path.suffix == ".toml" and parent.session.isinitpath(file_path)
    if not (is_named or file_path.name.endswith(".claims.toml")):
        return None
    from bounds.frontends.pytest_items import ClaimFile

    return ClaimFile.from_parent(parent, path=file_path)
