"""Collects claim files and documents as tests. It imports the verifier only when it meets one."""

import sys
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("bounds_supported_passes", "let `supported` claims pass", "bool", default=False)
    parser.addini("bounds_timeout", "seconds for each claim")
    parser.addini("bounds_seed", "the seed of the search for counterexamples")
    parser.addini("bounds_documents", "patterns for the documents to check", "args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_named, suffix = parent.session.isinitpath(file_path), file_path.suffix.lower()
    is_listed = any(map(file_path.match, parent.config.getini("bounds_documents")))
    has_claims = (is_named and suffix == ".toml") or file_path.name.endswith(".claims.toml")
    if not (has_claims or is_listed or (is_named and suffix == ".tex")):
        return None
    from bounds.frontends.pytest_items import ClaimFile, DocumentFile

    return (ClaimFile if has_claims else DocumentFile).from_parent(parent, path=file_path)


def pytest_pycollect_makeitem(
    collector: pytest.Module, name: str, obj: object
) -> pytest.Item | None:
    """Each lemma, theorem and erratum that a test module states."""
    if "bounds.logic.statements" not in sys.modules:
        return None
    from bounds.frontends.pytest_proofs import proof_item

    return proof_item(collector, name, obj)
