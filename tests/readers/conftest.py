import re

import pytest

from bounds.readers.documents import read_document
from bounds.referee.steps import document_jobs
from bounds.results import Options


@pytest.fixture
def read(tmp_path):
    """The jobs of a document with this text."""

    def jobs_of(text, name="paper.tex", given=()):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return document_jobs(read_document(path), given)

    return jobs_of


@pytest.fixture
def steps(read):
    """The jobs of a text whose displays stand between `§`."""
    return lambda text, name="paper.tex": read(re.sub("§(.*?)§", r"\\[ \1 \\]", text), name)


@pytest.fixture
def decide():
    """The result that stands once a job has run."""

    def last(job, *, repair=False):
        results = job.stages(Options(repair=repair)) if job.stages else ()
        return [job.first, *results][-1]

    return last


@pytest.fixture
def verdict(steps, decide):
    return lambda words, step: decide(steps(f"{words} §{step}§")[-1]).verdict
