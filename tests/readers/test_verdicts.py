"""Wrong steps are refuted, and steps that are not wrong never are."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from bounds.numerics.rigorous import holds
from bounds.readers.documents import read_document
from bounds.referee.steps import document_jobs
from bounds.results import Verdict
from bounds.terms import Number

MARKED = sorted((Path(__file__).parent / "documents").iterdir())
KEYS = sorted((Path(__file__).parents[1] / "corpus/documents").glob("*.key.toml"))
LABELS = {Verdict.PROVED: "true", Verdict.REFUTED: "false", Verdict.SUSPECT: "false"}
LABELS |= dict.fromkeys((Verdict.UNKNOWN, Verdict.SUPPORTED), "skip")
MARK = re.compile(r"(?:%|<!--)((?: (?:true|false|skip))+)(?: -->)?$")


@pytest.mark.parametrize("path", MARKED, ids=lambda path: path.name)
def test_each_step_has_the_verdict_marked_on_its_line(path, decide):
    lines = enumerate(path.read_text().split("\n"), 1)
    marks = {number: found[1].split() for number, line in lines if (found := MARK.search(line))}
    verdicts = defaultdict(list)
    for job in document_jobs(read_document(path)):
        verdicts[job.first.place.line].append(LABELS[decide(job).verdict])
    assert verdicts == marks


@pytest.mark.parametrize("key", KEYS, ids=lambda path: path.name)
def test_the_corpus_errors_are_refuted_and_its_true_steps_proved(key, decide):
    stem = key.name.removesuffix("key.toml")
    [document] = [path for path in key.parent.glob(stem + "*") if path != key]
    found = {
        (Path(job.first.place.file).name, job.first.place.line): LABELS[decide(job).verdict]
        for job in document_jobs(read_document(document))
    }
    steps = tomllib.loads(key.read_text())["step"]
    labels = {(step["file"], step["line"]): step["expect"] for step in steps}
    assert found.keys() == labels.keys()
    for place, label in labels.items():
        assert found[place] in (("true", "skip") if label == "other" else (label,)), place


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \lceil 8 \log(n)/\Delta^2 \rceil \le 1 + 4\log(n)/\Delta^2 \]",
        r"The gap is $\Delta_i = \mu^* - \mu_i$. So \[ 2/\Delta_i \le 1/\Delta_i \]",
        r"\[ \sqrt{a} + \sqrt{b} \le \sqrt{a + b} \]",
        r"Set $w = \sqrt{\log(1/\delta)/n}$. Then \[ \exp(-2nw^2) = \delta \]",
        r"Let $n \ge 1$. Then \[ \log n + 1 \le 3 \log n \]",
        r"Let $\epsilon \in (0, 1)$. Then \[ (1 + \epsilon)^2 \le 3 \]",
        r"Let $x > 0$. Then \[ \mathbb{E}[Y] + 2x \le x + \mathbb{E}[Y] \]",
        r"Let $x > 0$. Then \[ 2(\Pr[A] + x) \le x + 2\,\mathbb{P}(A) \]",
        r"Let $x > 0$ and let $C > 0$ be an absolute constant. Then \[ 2Cx \le Cx \]",
        r"Let $x > 0$. Then \[ \exp(R_n + 2x) \le \exp(R_n + x) \]",
        r"Let $n \ge 1$. Then \[ 1/2n \ge n \]",
        r"Let $n \ge 1$. \begin{lemma} Assume $n \ge 9$. \end{lemma} Then \[ 2n \le n^2 \]",
        r"Let $\delta \in (0, 1)$ be the failure probability. Then \[ 2\delta \le \delta + 1/2 \]",
        r"With Lipschitz constant $L > 0$, the chance of the wrong arm is \[ L^2 \le L \]",
        r"Let $x > 0$ and $w = 2x$. With this choice \[ w \le x \]",
        r"Let $x > 0$. We will need the inequality \[ x^2 \le x \]",
        r"Let $x > 0$. After some algebra we can write \[ (1 + x)^2 = 1 + x^2 \]",
        r"Let $x > 0$. In this case \[ x^2 \le x \]",
        r"For every $x > 0$ we have $\log(1 + x) \le x/2$.",
        r"Let $x > 0$. The number that we need is at most \[ x^2 \le x \]",
        r"Let $\sigma^2 > 0$. Then \[ \sigma^2 \le \sigma^4 \]",
        r"Let $\delta > 0$ and $a = (1-\delta)^2$. Then \[ \delta^2 \le \delta \]",
        r"Let $n \ge 1$. There is a constant $C$ such that \[ \log n \le Cn. \] So \[ n^2 \le n \]",
        r"For $a, b \ge 1$, \[ \frac{1}{a + b} \le \frac13 \]",
        r"The rate is some $x \in (0,1)$, and there are $K \ge 2$ arms. \[ Kx \le K/2 \]",
        r"Let $t>0$ and $g(x) = x^2$. Here $x = 2t$ is feasible: \[ g(x) = 2t^2 \]",
        r"Let $B > 0$ be the largest loss. \[ B^2 \le B + 1 \]",
        r"Let $B > 0$ be the largest loss and $x \in [0, B]$. \[ x^2 \le x \]",
        r"Let $\alpha \in (0,1)$ be the probability of heads. \[ \alpha(1-\alpha) \le 1/5 \]",
        r"Assume $C \ge 1$ and $x \ge 1$. \[ \log(Cx) \le C\log x \]",
        r"Let $K \ge 3$ be an odd integer. \[ 2^K \ge K^2 \]",
        r"Let $x$ be a number between $0$ and $1$. \[ 2x^2 \le x \]",
        r"Let $x > 0$. If $x \le 1$, all is well. Without this condition, \[ x^3 \le x \]",
        r"Let $x > 0$. The bound is roughly linear, since \[ \log(1+x) \ge x/2 \]",
        r"Let $x \ge 1$. The two agree up to a constant factor: \[ \log(1+x) \ge x/2 \]",
        r"Let $a, x > 0$. If $x \le a$, stop. If $x > a$, go. In both cases \[ x + a \le 2a \]",
        r"Let $d, x > 0$. \[ \frac{dx + 1}{dx} \le 1 + x \]",
        r"\[ \frac{0.25}{1000 \cdot 0.01} = 0.25 \]",
    ],
)
def test_a_wrong_step_is_refuted_at_a_point_that_meets_the_text(read, decide, text):
    result = decide(read(text)[-1])
    assert result.verdict is Verdict.REFUTED
    point = result.counterexample.values
    assert all(holds(given, point) for given in result.claim.assumptions)
    assert not holds(result.claim.goal, point)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"\[ \log n + 1 \le 3\log n \]", "holds if n >= 2"),
        (r"\[ \delta^2 \le \delta \]", "holds if delta > 0 and delta < 1"),
        (r"\[ x \le 2x \]", "holds if x > 0"),
        (r"Let $a, n > 0$. \[ 1/a + an \le 1/\sqrt{1/n} + \sqrt{1/n} n \]", "gives `a` a value"),
        (r"Let $r, s, z, t > 0$. \[ t + e^{rt}/s = t + 8e^{zt/4}/z^2 \]", "gives `r` a value"),
        (r"Let $L = \log 2$. With three classes, we get \[ L = \log 3 \]", "another value"),
        (r"If $|z - 1| \ge \delta$, then \[ |z^2 - 1| \ge \max(\delta, \delta^2) \]", "if"),
        (
            r"\begin{lemma} If $S(d) = 2^d$ and $n > d$, then \[ S(n) \le (en/d)^d \] \end{lemma}",
            "whole proof",
        ),
        (r"Let $n \in \mathbb{N}$. \[ n + 1 \le 2n \]", "holds if n >= 1"),
        (r"Let $x>0$. \[ f(x) + x \le f(2x) \]", "does not follow"),
        (r"Let $R \ge 0$ be the regret. \[ 2R \le R + 1 \]", "described in words"),
        (r"Let $p \in [0,1]$ be the probability of error. \[ p + 1 \le 3/2 \]", "in words"),
        (r"Let $k \ge 1$ be the smallest integer that works. \[ 2^k \le 4k \]", "in words"),
        (r"Let $x$ be a number between $0$ and $1$. \[ x^2 < x \]", "x < 1"),
        (r"Let $f$ be even. \[ f^2 \le f \]", "in words"),
        (r"Assume that $C > 0$ is a constant. \[ C + 1 \le 2C \]", "only said to exist"),
        (r"Let $x > 0$. Up to a constant, \[ 2x \le x \]", "up to a constant"),
        (r"Let $a, x > 0$. If $x > a$, go. If $x \le a$, stop. So \[ x + a \le 2a \]", "may not"),
        (r"For some $c > 0$, \[ 2c \le c + 1 \]", "only said to exist"),
        (r"Let $n \ge C$. \[ 9n \le n^2 \]", "`C`"),
        (r"Let $n \gg 1$. \[ 99n \le n^2 \]", "cannot be read"),
        (r"\[ \eta T \le \sqrt{T} + \eta \] Next, take $\eta = 1/T$.", "if eta = 1/T"),
        (r"\[ 2c \le c + 1 \] where $c > 0$ is a constant.", "only said to exist"),
        (r"Let $\eta, L > 0$. \[ \eta L \le 1 \]", "condition"),
        (r"Let $m, n > 0$. Set \[ m = n e^{-m} + m/2 \]", "sets up"),
        (r"Let $z \ge 0$. If $z \le 1 - y$, \[ z \le 1 \] We also have \[ z^2 \le z \]", "if z <="),
        (r"\[ A^\top B = B A^\top \]", "does not follow"),
        (r"Let $t > 0$ and $w = 1/t^2$. \[ \sum_{t=1}^9 w \le 2 \]", "changes with `t`"),
        (r"Let $n \ge C$ for some $C > 0$. \[ 9n \le n^2 \]", "only said to exist"),
        (r"Let $t \ge 1$. \[ t = t + 1 \]", "update"),
        (r"Let $a, b \ge 0$. \[ (a+b)^2 \ne a^2 + b^2 \]", "in general"),
        (r"Let $x \ge 0$. On $[0, 1]$ we have \[ x^2 \le x \]", "interval"),
        (r"Let $x \ge 0$. For small $x$, \[ x^2 \le x \]", "small"),
        (r"Let $x > 0$. Minimizing over $x$, we get \[ x + 1/x = 2 \]", "tuned"),
        (r"Let $x > 0$. For the best $x$, \[ x + 1/x \le 2 \]", "tuned"),
        (r"Let $x > 0$. Choose $x$ to balance the terms. Then \[ x + 1/x \le 2 \]", "tuned"),
        (r"Let $x > 0$. The first-order condition is \[ 2x = 1/x \]", "asks for it"),
        (r"Let $x > 0$. The naive bound \[ x^2 \le x \] fails.", "fails"),
        (r"Let $\delta > 0$. With probability $1-\delta$, \[ \delta^2 \le \delta \]", "delta < 1"),
        (r"Let $n \ge 1$. \[ 1/2n \le 1/n \]", "ambiguous"),
        (r"In this section, logarithms are to base 2. \[ \log 4 = 2 \]", "ambiguous"),
        (r"\[ \log 2 = 0.693 \]", "may not mean"),
        (r"Let $n \ge 1$. \[ n^2 \le n + O(1) \]", "asymptotic"),
        (r"Let $x>0$. \begin{align} 2x &\le x \\ & (1 + x) \end{align}", "formula ends"),
        ("Let $x>0$.\n% bounds: skip\n\\[ 2x \\le x \\]", "comment"),
    ],
)
def test_a_step_that_may_be_right_is_skipped_with_the_reason(read, decide, text, reason):
    result = decide(read(text)[-1])
    assert result.verdict is Verdict.UNKNOWN
    assert reason in result.reason


@pytest.mark.parametrize(
    "text",
    [
        r"Let $n \ge 1$. \[ m + n\,\mathbb{P}(A) \le m + n \]",
        r"\[ \|x\|^2 - \mathbb{E}[Y^2] \le 2\|x\|^2 \]",
        r"\[ \frac{\log x^2}{\log x} = 2 \]",
        r"\[ \sum_{i:a_i>0} a_i (3 + 1/a_i^2) = 3\sum_{i:a_i>0} a_i + \sum_{i:a_i>0} 1/a_i \]",
    ],
)
def test_a_step_is_proved_with_what_is_known_of_its_terms(read, decide, text):
    assert decide(read(text)[-1]).verdict is Verdict.PROVED


def test_rows_that_solve_a_condition_are_not_refuted(read, decide):
    rows = read(r"Let $k > 0$. \[ 1 - 1/k \ge -1 \\ 2k \ge 1 \\ k \ge 1/2 \]")
    assert [decide(row).verdict for row in rows] == [Verdict.UNKNOWN] * 3


def test_one_term_of_a_sum_says_nothing_of_the_others(read, decide):
    text = r"Fix $i$ with $a_i > 0$. \[ \sum_{i=1}^n a_i \le \sum_{i=1}^n 2a_i \]"
    assert decide(read(text)[-1]).verdict is not Verdict.PROVED


def test_a_refutation_comes_with_a_repair(read, decide):
    result = decide(read(r"Let $n \ge 1$ be an integer. \[ 3n \le n^2 \]")[-1], repair=True)
    assert holds(result.repair.claim.goal, {"n": Number(3)})
    assert result.repair.claim != result.claim
