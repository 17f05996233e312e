"""The suite's closed forms, under the name that users import them by."""

from bounds.suite.closed_forms import *
