"""A step is offered the definitions, qualities and citations that a reader would have in mind."""

import pytest

from bounds.referee.skeletons import spelled
from bounds.results import StepKind, Verdict

THEOREM = r"\begin{theorem}\label{main} %s \end{theorem}"
PROOF = r"\begin{proof}%s \end{proof}"


def problem(job):
    return job.stages.args[0][0].problem


def formulas(facts):
    return {spelled(fact.formula) for fact in facts}


def defined(jobs):
    return formulas(problem(jobs[-1]).definitions)


def cited(jobs):
    return formulas(fact for fact in problem(jobs[-1]).premises if fact.is_cited)


@pytest.mark.parametrize(
    ("hypothesis", "step"),
    [
        (r"Let $f$ be convex.", r"f(x) - f(y) \le \langle \nabla f(x), x - y \rangle"),
        (r"Fix a convex function $f$.", r"f(x) - f(y) \le \langle \nabla f(x), x - y \rangle"),
        (r"Suppose $f$ is concave.", r"f(b) \le f(a) + (b - a) f'(a)"),
        (
            r"Let $f$ be differentiable and $\mu$-strongly convex.",
            r"\frac{\mu}{2} \|y - x\|^2 \le f(y) - f(x) - \nabla f(x)^\top (y - x)",
        ),
        (
            r"Assume that $f \colon \mathbb{R}^d \to \mathbb{R}$ is $L$-smooth.",
            r"f(y) - f(x) - \nabla f(x)^\top (y - x) \le \frac{L}{2} \|y - x\|^2",
        ),
        (r"Let $f$ be Lipschitz with constant $G$.", r"f(a) - f(b) \le G |a - b|"),
        (
            r"Let $\ell_1, \dots, \ell_T$ be convex and $G$-Lipschitz, and $x_t \in \mathbb{R}^d$.",
            r"\|\nabla \ell_t(x_t)\|^2 \le G^2",
        ),
        (r"Let $h$ be increasing on $[0, 1]$.", r"h(1/4) \le h(1/2)"),
        (
            r"Let $(\eta_t)_{t \ge 1}$ be a non-increasing sequence of positive numbers.",
            r"1/\eta_t \le 1/\eta_{t+1}",
        ),
        (r"Let $f(x) = \frac12 \|x - b\|^2$.", r"\nabla f(y) = y - b"),
        (r"Let $g_t \in [0, 1]^K$.", r"g_{t,i}^2 \le g_{t,i}"),
        (r"The losses are $c \in [-1, 1]^K$.", r"\sum_{i=1}^K c(i)^2 \le K"),
        (r"Let $u \in X$. Suppose that for all $x \in X$, $\|x\| \le B$.", r"\|u\|^2 \le B^2"),
        (r"Let $f$ be convex. \section{B}", r"f(x) - f(y) \le \nabla f(x)^\top (x - y)"),
        (r"The bonus $c_i(t)$ is given by $2/t$.", r"t \cdot c_i(t) = 2"),
        (r"Let $V_t$ denote the sum §\sum_{s=1}^t x_s.§", r"V_t - V_{t-1} = x_t"),
        (r"Let $a_1 \ge a_2 \ge \dots \ge a_n > 0$.", r"\sum_{i=1}^n a_i \le n a_1"),
        (r"At round $t$ we play $A_t \in \arg\max_i U_i(t)$.", r"U_1(t) \le U_{A_t}(t)"),
        (
            r"Let $\mathcal{G} = \{\forall i : |a_i - b_i| \le c\}$. \begin{proof}"
            r"We work on the event $\mathcal{G}$.",
            r"a_1 \le b_1 + c",
        ),
        (
            THEOREM % r"We have §a_t \le 2^t.§"
            + r"\begin{proof} Assume that it holds for $t - 1$.",
            r"2 a_{t-1} \le 2^t",
        ),
        (r"Let $A$ be a symmetric matrix.", r"x^\top A y = y^\top A x"),
        (r"Let $A$ be positive semidefinite.", r"x^\top A x \ge 0"),
        (r"Let $u$ be a unit vector.", r"\langle u, x \rangle \le \|x\|"),
        (
            r"Let $X$ be a random variable with mean $\mu$ and variance $\sigma^2$.",
            r"\mathbb{E}[X^2] = \mu^2 + \sigma^2",
        ),
        (r"Let $X \sim N(0, \sigma^2)$.", r"\mathbb{E}[X^2] = \sigma^2"),
        (r"Let $a_1, \dots, a_n$ be positive numbers.", r"\sum_{k=1}^n a_k \le 2 \sum_{k=1}^n a_k"),
        (r"Suppose that for all $t$, $\|g_t\| \le G$.", r"\sum_{t=1}^T \|g_t\|^2 \le T G^2"),
        (
            r"\begin{assumption} We have §\|g_t\| \le G.§ \end{assumption} \section{Analysis}",
            r"\sum_{s=1}^T \|g_s\|^2 \le T G^2",
        ),
        (
            r"Let $X_1, \dots, X_n$ be i.i.d. random variables in $[0, 1]$ with mean $\mu$.",
            r"\mathbb{E}[X_i^2] \le \mu",
        ),
        (r"Let $s_1, \dots, s_n$ be Rademacher variables.", r"\sum_{i=1}^n s_i^2 = n"),
        (r"Let $Z$ be a standard Gaussian variable.", r"\mathbb{E}[2 Z^2] = 2"),
        (r"Let $(M_t)$ be a martingale.", r"\mathbb{E}[M_{t+1} \mid \mathcal{F}_t] \le M_t"),
        (r"Assume that $g_t$ is bounded by $G$ in norm.", r"\|g_t\|^2 \le G^2"),
        (r"Let $N_i(t)$ denote the number of pulls.", r"N_i(t) \le N_i(t)^2"),
        (r"Let $x^*$ be a minimizer of $f$.", r"f(x^*) \le f(x_t)"),
        (
            r"Let $\Pi$ be the projection onto $\mathcal{K}$, and fix $u \in \mathcal{K}$.",
            r"\|\Pi(y) - u\|^2 \le \|y - u\|^2",
        ),
        (
            r"Suppose $\mathcal{K}$ has diameter $D$, and let $u, v \in \mathcal{K}$.",
            r"\|u - v\|^2 \le D^2",
        ),
        (
            r"Let $f$ be convex and let $g_t \in \partial f(x_t)$.",
            r"f(x_t) - f(u) \le \langle g_t, x_t - u \rangle",
        ),
        (r"Let $h(x) = x^2$ if $x \le 1$, and $h(x) = 2x - 1$ otherwise.", r"h(2) = 3 h(1)"),
        (
            r"We split §\underbrace{a_t^2}_{T_1} + \underbrace{b^2}_{=: B}.§",
            r"T_1 + B = b^2 + a_t^2",
        ),
        (r"Assume $f(x) \le 2x$ for all $x$.", r"f(a + 1) \le 2a + 2"),
        (r"We substitute the step size $h$ by $2/L$.", "h L = 2"),
        (
            r"Let $f_t(p) = \langle p, c_t \rangle$.",
            r"\arg\min_p \sum_{i=1}^t f_i(p) = \arg\min_p \sum_{i=1}^t \langle c_i, p \rangle",
        ),
        (
            THEOREM % r"Let $\bar X = \frac1n \sum_{i=1}^n X_i$. Then all is well.",
            r"n \bar X = \sum_{i=1}^n X_i",
        ),
        (
            "We have thus met the smoothed loss $\\tilde c_t(x) = c_t(x) + x^2$.\n\nNow a remark.",
            r"\tilde c_t(y) \ge c_t(y)",
        ),
    ],
)
def test_a_step_follows_from_a_quality_and_not_without_it(steps, decide, hypothesis, step):
    assert decide(steps(f"{hypothesis} Then §{step}§")[-1]).verdict is Verdict.PROVED
    assert decide(steps(f"Then §{step}§")[-1]).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        r"A function $f$ is convex if it lies above its tangents.",
        r"Here $f$ is not convex.",
        r"Let $f$ be non-convex.",
        r"Let $f$ be quasi-convex.",
        r"Let $f$ be convex or concave.",
        r"If $f$ is convex, we are done.",
        r"We ask whether $f$ is convex.",
        r"Let $f$ be a function on a convex set.",
        r"Let $f$ be the difference of convex functions.",
        r"Let $f$ be convex. Now let $f$ be any function.",
        r"Let $g$ be convex and let $f$ be bounded.",
        r"Note that $f$ is convex for $x > 1$.",
        r"Let $f$ be $1$-Lipschitz with respect to another metric.",
        r"\begin{lemma} Let $f$ be convex. \end{lemma}",
        r"\begin{definition} Let $f$ be convex. Its conjugate is as usual. \end{definition}",
        r"\section{A} \begin{lemma} A. \end{lemma} Let $f$ be convex. \section{B}",
        r"\section{Lecture 1} Let $f$ be convex. \section{Lecture 2}",
        r"Let $f$ be convex. \section{Next} Let $f(x) = \sin x$.",
    ],
)
def test_a_quality_that_is_not_granted_is_no_fact(steps, text):
    assert not problem(steps(text + r" Then §f(a) \le f(b) + f'(a)§")[-1]).assumptions


STEP = r" Then §x_{t+1} \le x_1 + y_t§"
HALVED, DOUBLED = "x[t + 1] = x[t]/2", "x[t + 1] = 2*x[t]"


@pytest.mark.parametrize(
    ("text", "definitions"),
    [
        (r"Let $x_1 = 1$. Set $x_{t+1} = x_t/2$.", {"x[1] = 1", HALVED}),
        (r"Set $x_{t+1} = x_t/2$. \section{B} Set $x_{t+1} = 2x_t$.", {DOUBLED}),
        (r"Let $x_1 = 1$. \section{B} The update is §x_{t+1} = 2x_t.§", {DOUBLED}),
        (r"Set $y_t = t$. \section{B} Let $y_1, \dots, y_n \in \mathbb{R}$.", set()),
        (r"Set $y_t = t$. \section{B} Let $y_1, \dots, y_n$ be the iterates.", {"y[t] = t"}),
        (r"We set $y_t = 1$ if $t$ is odd.", set()),
        (r"Let $\sum_{t=1}^n y_t = 1$.", set()),
        (
            r"\begin{algorithm} \begin{algorithmic} \State $k \gets 1$ \For{$t = 1, \dots, T$}"
            r"\State $x_{t+1} \gets x_t/2$ \If{$x_t > 1$} \State $y_t \gets 0$ \EndIf \EndFor"
            r"\end{algorithmic} \end{algorithm}",
            {HALVED},
        ),
        (
            r"\begin{algorithm} \For{$t \ge 1$}{$x_{t+1} \leftarrow x_t/2$\;"
            r"\eIf{$x_t > 1$}{$y_t = 0$}{$y_t = 1$}} \end{algorithm}",
            {HALVED},
        ),
        (r"\begin{figure} \fbox{Play $x_{t+1} = x_t/2$.} \end{figure}", {HALVED}),
    ],
)
def test_the_definitions_are_those_still_meant(steps, text, definitions):
    assert defined(steps(text + STEP)) == definitions


def test_a_proof_in_an_appendix_sees_what_its_theorem_saw(steps):
    text = (
        r"\section{A} Set $x_{t+1} = x_t/2$." + THEOREM % "Let $y_t = t$."
        + r"\section{B} Set $x_{t+1} = 2x_t$. \appendix \section{Proofs}"
    )  # fmt: skip
    assert defined(steps(text + STEP)) == {DOUBLED}
    for opening in (r"[Proof of Theorem~\ref{main}]", r"[of \cref{main}]"):
        assert defined(steps(text + PROOF % (opening + STEP))) == {HALVED, "y[t] = t"}


def test_a_theorem_that_cites_an_algorithm_takes_its_updates(steps):
    box = r"\begin{algorithm} \label{%s} $x_{t+1} = %s$ \end{algorithm}"
    text = box % ("a", "x_t/2") + box % ("b", "2x_t") + THEOREM % r"Run Algorithm~\ref{a}."
    assert defined(steps(text + PROOF % STEP)) == {HALVED}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"STATED \section{B} \subsection{Theorem \ref{main}} \begin{proof} STEP"),
        ("a.tex", r"STATED \section{B} We now prove Theorem~\ref{main}. STEP"),
        ("a.tex", "STATED \\section{B}\n\n\\noindent\\textbf{Proof of Theorem \\ref{main}.} STEP"),
        ("a.tex", r"STATED \section{B} \begin{proofof}{Theorem \ref{main}} STEP"),
        ("a.tex", r"STATED \section{B} \begin{proof}(\textbf{Theorem \ref{main}}) STEP"),
        ("a.tex", r"STATED \begin{lemma} A. \end{lemma} \begin{proof} B. \end{proof} \proof STEP"),
        ("a.tex", r"STATED \begin{cor} Under the assumptions of Theorem \ref{main}, STEP"),
        ("a.tex", r"\newtheorem{T}{Theorem} \begin{T} Let $x > 0$. \end{T} \begin{proof} STEP"),
        (
            "a.tex",
            r"\begin{restatable}[Main]{theorem}{main} Let $x > 0$. \end{restatable}"
            r"\section{B} \main* \begin{proof} STEP",
        ),
        ("a.md", "**Lemma 2.** Let $x > 0$.\n\n# B\n\n**Proof of Lemma 2.** STEP"),
        ("a.qmd", "::: {#lem-a}\nLet $x > 0$.\n:::\n\n# B\n\n## Proof of @lem-a\n\nSTEP"),
    ],
)
def test_a_proof_finds_its_theorem(steps, name, text):
    text = text.replace("STATED", THEOREM % "Let $x > 0$.").replace("STEP", r"§x \le 2x§")
    assert formulas(problem(steps(text, name)[-1]).assumptions) == {"x > 0"}


@pytest.mark.parametrize(
    ("name", "labelled", "reason"),
    [
        ("a.tex", r"\begin{equation} \label{eq:a} F \end{equation}", r"By \eqref{eq:a}, §G§"),
        ("a.tex", r"\begin{align} c \le d \label{c} \\ F \label{a} \end{align}", r"\cref{a}: §G§"),
        ("a.tex", r"\begin{lemma}\label{a} §F§ \end{lemma}", r"§G \tag{Lemma \ref{a}}§"),
        ("a.tex", r"\begin{lemma} §F§ \end{lemma}", r"By the previous lemma, §G§"),
        ("a.tex", r"\[ F \label{a} \]", r"§a_t \stackrel{\eqref{a}}{\le} 2 b_t§"),
        ("a.md", r"$$F \tag{3}$$", "By (3),\n\n$$G$$"),
        ("a.md", "**Lemma 3.1.** Then\n\n$$F$$", "By Lemma 3.1,\n\n$$G$$"),
        ("a.qmd", "$$\nF\n$$ {#eq-a}", "By @eq-a,\n\n$$G$$"),
        ("a.md", "```{math}\n:label: a\nF\n```", "By {eq}`a`,\n\n$$G$$"),
        ("a.Rmd", r"\begin{equation} F (\#eq:a) \end{equation}", "By \\@ref(eq:a),\n\n$$G$$"),
    ],
)
def test_what_is_cited_is_offered(steps, name, labelled, reason):
    text = f"{labelled}\n\nNext, §u \\le v.§\n\n{reason}"
    text = text.replace("F", r"a_t \le b_t").replace("G", r"a_t \le 2 b_t")
    assert cited(steps(text, name)) == {"a[t] <= b[t]"}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"The regret is §R_T = \sum_{t=1}^T r_t.§", StepKind.DEFINITION),
        (r"Let $S_t = t^2$. Therefore §S_t = t + t(t - 1).§", StepKind.CLAIM),
        (r"Then §\int f = 1.§", StepKind.CLAIM),
        (
            r"\begin{assumption} For some $G$, §\|g_t\| \le G.§ \end{assumption}",
            StepKind.ASSUMPTION,
        ),
        (
            r"\begin{definition} Call $f$ tame if §f(x) \le 1.§ \end{definition}",
            StepKind.DEFINITION,
        ),
        (THEOREM % r"We have §R_T \le \sqrt{T}.§", StepKind.STATEMENT),
        (r"\begin{algorithm} Play §x_t = y_t/2.§ \end{algorithm}", StepKind.DEFINITION),
    ],
)
def test_a_relation_is_told_by_what_it_does(steps, text, kind):
    assert steps(text)[-1].first.kind is kind


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{proof} Suppose $a_t \ge 1$.",
        r"Suppose $a_t \ge 1$ for some $t$.",
        r"Suppose $a_t \ge 1$ for every bad round $t$.",
        r"Let $a_t = 1$ for even $t$.",
        r"Suppose $a_t \ge 1$ for all $t \ge 2$.",
        r"Let $t$ be the first time with $a_t \ge 1$.",
    ],
)
def test_what_holds_of_some_indices_is_not_taken_for_all(steps, decide, text):
    step = steps(text + r" Then §\sum_{t=1}^n a_t \ge n.§")[-1]
    assert decide(step).verdict is not Verdict.PROVED


def test_a_condition_on_a_quantifier_is_not_true_of_everything(steps, decide):
    text = r"For every $x$ such that $f(x) \le 1$, we have §f(2x) \le 1.§"
    assert decide(steps(text)[-1]).verdict is not Verdict.PROVED


def test_a_bound_under_a_brace_is_a_premise(steps, decide):
    [step] = steps(r"§a_t + \underbrace{b_t - c_t}_{\le 0} \le a_t§")
    assert decide(step).verdict is Verdict.PROVED


def test_independent_terms_are_uncorrelated(steps):
    [step] = steps(r"Let $X_1, \dots, X_n$ be independent. §\mathbb{E}[X_1 X_2] = 0§")
    assert formulas(problem(step).assumptions) == {"E(X[i]*X[j]) = E(X[i])*E(X[j])"}


def test_a_bound_on_a_set_is_of_its_members_alone(steps, decide):
    text = r"Suppose that $\|x\| \le B$ for all $x \in X$. Then §\|g\| \le B.§"
    assert decide(steps(text)[-1]).verdict is not Verdict.PROVED


def test_a_lemma_may_be_stated_after_the_proof_that_cites_it(steps):
    proof, lemma = PROOF % r"By \ref{a}, §a_t \le 2 b_t§", r"\begin{lemma}\label{a} §a_t \le b_t§"
    first, _ = steps(proof + lemma + r"\end{lemma}")
    assert cited([first]) == {"a[t] <= b[t]"}


def test_a_loop_gives_its_counter_a_range_and_no_value(steps):
    box = r"\begin{algorithm} \label{a} \FOR{$t = 1$ \TO $T$} \ENDFOR \end{algorithm}"
    assert defined(steps(box + r"By \ref{a}, §x_t \le t§")) == set()


def test_an_event_is_not_assumed_by_naming_it(steps):
    text = r"Let $G = \{a_t \le c\}$. \begin{proof} Suppose $G$ fails. Then §a_t \le 2c.§"
    assert not problem(steps(text)[-1]).assumptions


def test_a_goal_is_no_premise_of_its_own_proof(steps):
    text = r"We will show that §a_t \le b_t.§ First, §a_t \le 2 b_t.§"
    assert not problem(steps(text)[-1]).premises


def test_what_an_arrow_points_to_is_checked_under_what_it_comes_from(steps, decide):
    found = steps(r"Let $x > 0$. §2x \le 3 \implies x \le 3/2 \implies x^2 \le 2§")
    assert [decide(job).verdict for job in found] == ["unknown", "proved", "refuted"]


def test_a_row_of_a_table_keeps_its_condition(steps):
    text = "| Case | Bound |\n|---|---|\n| $x > 0$ | none |\n\n$$x \\le 2x$$"
    assert not problem(steps(text, "notes.md")[-1]).assumptions


def test_every_link_before_an_arrow_is_supposed(steps, decide):
    assert decide(steps(r"§z = a b = c d \implies z^2 = c^2 d^2§")[-1]).verdict is Verdict.PROVED


def test_a_lemma_for_all_points_frees_one_that_was_chosen_before(steps):
    lemma = THEOREM % r"For every $x, y \in \mathbb{R}$, all is well."
    assert not defined(steps("Take $y = x - 1$." + lemma + PROOF % r"Now §f(y) \le f(x)§"))


def test_a_word_is_one_name(steps):
    [job] = steps(r"§2 Regret_n \le 3§")
    assert problem(job).link.names == {"Regret:_#", "n"}


def test_what_would_hold_in_another_case_is_no_premise(steps):
    text = r"Let $R_n = n - \sum_t r_t$. If rewards were known, this would give $R_n = 0$. "
    assert not problem(steps(text + r"So §2 R_n \le n§")[-1]).premises


def test_a_sum_after_the_word_for_is_no_loop(steps):
    text = r"For $S = \sum_{i=1}^n a_i$ we get §2 S \le n§"
    assert defined(steps(text)) == {"S = sum(a[i], i, 1, n)"}


def test_a_cited_display_brings_the_names_that_it_explains(steps):
    stated = r"The solution is §\label{rule} u_n = 2 G_n, \quad \text{where } G_n = n^2§"
    text = THEOREM % stated + r"\section{Later} By \eqref{rule}, §u_n \le 3 n^2§"
    assert defined(steps(text)) == {"u[n] = 2*n^2"}
