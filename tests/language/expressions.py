"""A Hypothesis strategy for the text of expressions in x, y and the integer n."""

from hypothesis import strategies as st

_UNARY = ["-", "exp", "log", "sqrt", "abs", "ceil", "floor", "tanh", "erf", "Phi", "cosh"]
_BINARY = ["({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "max({}, {})", "{} - {}"]
_POWERS = ["2", "3", "-1", "1/2", "0", "n", "y"]


def _larger(inner):
    return st.one_of(
        st.builds("{}({})".format, st.sampled_from(_UNARY), inner),
        st.builds(str.format, st.sampled_from(_BINARY), inner, inner),
        st.builds("({})^({})".format, inner, st.sampled_from(_POWERS)),
        st.builds("sum(({})/k, k, n, 3)".format, inner),
    )


expressions = st.recursive(
    st.sampled_from(["x", "y", "n", "0", "1", "2", "0.3", "pi", "e", "factorial(n)"]),
    _larger,
    max_leaves=5,
)
_reals = st.fractions(-3, 3, max_denominator=4)
points = st.fixed_dictionaries({"x": _reals, "y": _reals, "n": st.integers(-2, 4)})
