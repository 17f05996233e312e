"""What can go wrong with input."""

# Papers have terms that no method foresaw. That costs one step its verdict, and no more.
BUGS = (ArithmeticError, AssertionError, LookupError, RecursionError, TypeError, ValueError)


class BoundsError(Exception):
    """A fault in the input, with a message meant for its author."""


class Unreadable(BoundsError):
    """Text that is not a claim. `column` counts from 0 in `source`."""

    def __init__(self, message: str, source: str = "", column: int = 0) -> None:
        super().__init__(message, source, column)
        self.message, self.source, self.column = message, source, column

    def __str__(self) -> str:
        if not self.source:
            return self.message
        start = max(0, self.column - 40)
        excerpt = "".join(c if c.isprintable() else " " for c in self.source[start : start + 72])
        return f"{self.message}\n{excerpt}\n{' ' * (self.column - start)}^"


class Refused(BoundsError):
    """The term is ill formed, or the rule does not apply."""


class Undefined(BoundsError):
    """The term certainly has no value at this point."""


class Undecided(BoundsError):
    """The value is out of reach: too large, or too close to call at the highest precision."""
