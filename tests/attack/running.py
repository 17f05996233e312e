from bounds.readers.claims import read_claim
from bounds.results import Options
from bounds.sampling.attack import stages


def claim_of(text):
    """A claim written as `given; given | show`."""
    given, show = text.split(" | ")
    return read_claim(show, given.split("; "))


def outcome(text, **options):
    return list(stages(claim_of(text), Options(**options)))[-1]


def last_result(show, given, **options):
    return list(stages(read_claim(show, given), Options(**options)))[-1]
