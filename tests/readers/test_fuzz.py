"""No text gives a traceback, and what is printed as LaTeX reads back with the same value."""

import math
import pickle
import tempfile
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bounds.numerics.floats import array
from bounds.output.formulas import latex
from bounds.readers.documents import read_document
from bounds.readers.latex_claims import read_formula
from bounds.referee.steps import document_jobs
from bounds.terms import Number, Symbol, Term, call
from bounds.terms.errors import Unreadable

fuzz = settings(max_examples=300, derandomize=True, deadline=None, database=None)

MATHEMATICS = r"""
    x n e f P E i 0 1 2 . , ; : ! ' + - * / ^ _ = < \le \ge := ( ) [ ] { } \{ \} | \| & \\ \frac
    \sqrt \log \exp \max \sum \prod \in \sim \wedge \over \dots \infty \hat \mathbb \text \left
    \right \quad \, \delta \Phi \Pr \overset \underbrace \tag \forall \implies \text{for}
    \text{or} \mathbb{N} \mathbb{E} _{i=1}^n (x) ² √ ̂ x>0 n=2 x\le2x 0,5 {,} \pi \ln \in]0
"""
STRUCTURE = r"""
    $ $ $ $$ \[ \] \begin{align} \end{align} \begin{lemma} \end{lemma} \begin{proof} \end{proof}
    \section \item \label \ref \def \newcommand \let \a \a #1 \iffalse \ifx \else \fi \csname
    \expandafter \input \usepackage \verb % # > ` **Proof.** Let where for if so that be an
    integer Here Suppose $x>0$ $n=2x$ $f(x)=x^2$ $x$ \[x\le2x\] \[f(n)<x\]
    ``` ```{note} ::: !!! --- $e$ matrix
"""


def texts(words):
    return st.lists(st.sampled_from([*words.split(), "\n", "\n\n"]), max_size=30).map(" ".join)


formulas = texts(MATHEMATICS)
passages = texts(STRUCTURE) | formulas.map("${}$".format) | formulas.map(r"\[{}\]".format)


@fuzz
@given(formulas | st.text(max_size=20))
def test_a_formula_is_read_or_refused(text):
    try:
        read, cause = read_formula(text), None
    except Unreadable as error:
        read, cause = [], error.__cause__
    assert cause is None
    assert all(isinstance(term, Term) for term in read)


@fuzz
@given(st.lists(passages, max_size=5).map(" ".join), st.sampled_from([".tex", ".md"]))
def test_any_document_gives_jobs_that_lie_within_it(text, suffix):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper" + suffix)
        path.write_text(text, encoding="utf-8")
        for job in pickle.loads(pickle.dumps(document_jobs(read_document(path)))):
            assert 1 <= job.first.place.line <= text.count("\n") + 1
            assert "the reader failed" not in job.first.reason


POINT = {"x": 0.7, "Delta_i": 1.3, "mu_hat_n": 2.1}
terms = st.recursive(
    st.sampled_from([*map(Symbol, POINT), *map(Number, (1, 2, 10))]),
    lambda inner: (
        st.builds(call, st.sampled_from(["+", "-", "*", "/", "^", "max"]), inner, inner)
        | st.builds(call, st.sampled_from(["neg", "log", "exp", "sqrt", "abs", "tanh"]), inner)
    ),
    max_leaves=8,
)


@fuzz
@given(terms)
def test_a_printed_term_reads_back_with_the_same_value(term):
    value = float(array(term, POINT))
    assume(math.isfinite(value))
    [read] = read_formula(latex(term), [Symbol(name) > 0 for name in POINT])
    assert math.isclose(array(read, POINT), value, rel_tol=1e-6, abs_tol=1e-9)
