import pytest

from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.policies import POLICIES


@pytest.fixture
def registry():
    """Forgets the laws and policies that a test adds."""
    before = [(table, set(table)) for table in (LAWS, POLICIES)]
    yield
    for table, names in before:
        for name in table.keys() - names:
            del table[name]
