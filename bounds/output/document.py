"""Writes results and derivations as a LaTeX document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from bounds.output.findings import continuation, effort, location, stated_at, unstated
from bounds.output.formulas import clauses
from bounds.output.layout import LINE, escaped, fitted, width, wrapped
from bounds.output.statements import Math, Sentence, Wording, named
from bounds.output.trees import TreeTable, listing
from bounds.results import SUPPOSE, Derivation, Result, Role, Step, Verdict
from bounds.results.outcomes import ALARMS, Results
from bounds.terms import RELATIONS, Apply, Term

_PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage{amsmath,amssymb,amsthm,graphicx}
\usepackage[textwidth=44em,textheight=66em,centering]{geometry}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}{Lemma}
\setlength{\mathindent}{1em}
\allowdisplaybreaks
\sloppy
\begin{document}
"""
_FRAGMENT = "% Needs amsmath, amssymb, amsthm, graphicx, and the environments theorem and lemma.\n"
_SECTIONS = {
    Role.CLAIM: "Statements",
    Role.STEP: "Steps",
    Role.ERRATUM: "Known errors",
}
_PREFIXES = {"theorem": "thm", "lemma": "lem"}
_WIDEST_LEFT_SIDE = 14.0
_LONGEST_TAG = 70  # Characters of a reason that fit on a line.


def document(
    results: Results, derivations: Sequence[Derivation], *, fragment: bool, statements: bool = False
) -> str:
    if statements:
        results = Results(replace(result, proof=(), lemmas=()) for result in results)
        derivations = [replace(found, steps=()) for found in derivations]
    writer = _Writer(results, derivations)
    body = "\n\n".join(writer.parts(headings=not fragment)) + "\n"
    return _FRAGMENT + body if fragment else f"{_PREAMBLE}\n{body}\n\\end{{document}}\n"


def _prose(sentence: Sentence) -> str:
    def inline(math: Math) -> str:
        gap = " " if width(" ".join(math.pieces)) < LINE / 3 else r" \allowbreak "
        return f"${gap.join(fitted(piece, LINE) for piece in math.pieces)}$"

    return "".join(inline(p) if isinstance(p, Math) else escaped(p) for p in sentence)


def _aligned(rows: list[str]) -> str:
    return "\\begin{align*}\n  " + " \\\\\n  ".join(rows) + "\n\\end{align*}"


def _display(statement: Wording, formula: Term) -> str:
    rows = []
    for clause in clauses(formula):
        rows += wrapped(statement.tex.pieces(clause), LINE)
        rows[-1] += ","
    rows[-1] = rows[-1][:-1] + "."
    return rf"\[ {rows[0]} \]" if len(rows) == 1 else _aligned([f"&{row}" for row in rows])


def _table(statement: Wording, table: TreeTable) -> str:
    def cells(terms: Iterable[Term]) -> list[str]:
        return [" ".join(statement.tex.pieces(term)) for term in terms]

    heading = [r"\text{probability}", *cells(map(named, table.columns))]
    rows = [heading, *map(cells, table.rows)]
    size = sum(1 + max(map(width, column)) for column in zip(*rows, strict=True))
    first, *lines = (" & ".join(row) + r" \\[2pt]" for row in rows)
    array = "\n".join(
        [rf"\begin{{array}}{{r|{'r' * len(table.columns)}}}", first, r"\hline", *lines]
    )
    array += "\n\\end{array}"
    return (
        rf"\[ {array} \]"
        if size < LINE
        else rf"\[ \resizebox{{{int(LINE)}em}}{{!}}{{${array}$}} \]"
    )


def _grounds(step: Result, statement: Wording) -> Iterator[str]:
    """The lines that a document's step rests on, and what none of them states."""
    if used := [*stated_at(step), *step.uses]:
        yield r"\noindent " + escaped(f"It uses {'; '.join(used)}.")
    if assumed := [piece for given in unstated(step) for piece in (", ", statement.math(given))]:
        yield _prose(["The text does not state ", *assumed[1:], "."])


def _is_prose(step: Step) -> bool:
    return step.formula is None or step.reason == SUPPOSE


def _chains(steps: Sequence[Step]) -> Iterator[list[Step]]:
    chain: list[Step] = []
    for step in steps:
        if chain and not continuation(step, chain[-1]):
            yield chain
            chain = []
        chain.append(step)
    if chain:
        yield chain


class _Writer:
    def __init__(self, results: Results, derivations: Sequence[Derivation]) -> None:
        self.results, self.derivations = results, derivations
        self.labels: dict[tuple[str, str], str] = {}  # By environment and name.
        for result in results.of(Role.CLAIM):
            if result.verdict is Verdict.PROVED:
                self.label("theorem", result.name)
        self.placed: set[str] = set()

    def label(self, kind: str, name: str) -> str:
        if (kind, name) not in self.labels:
            label = f"{_PREFIXES[kind]}:" + re.sub(r"[^A-Za-z0-9]+", "-", name)[:60]
            is_taken = label in self.labels.values()
            self.labels[kind, name] = f"{label}:{len(self.labels)}" if is_taken else label
        return self.labels[kind, name]

    def parts(self, *, headings: bool) -> Iterator[str]:
        if headings and self.results:
            yield rf"\noindent {escaped(self.results.summary)}"
        for role, title in _SECTIONS.items():
            shown = [r for r in self.results.of(role) if r.claim or role is not Role.STEP]
            if shown and headings:
                yield rf"\section*{{{title}}}"
            for result in shown:
                for lemma in result.lemmas:
                    if self.label("lemma", lemma.name) not in self.placed:
                        yield self.result(lemma, "lemma")
                yield self.result(result, "theorem")
                yield from (self.derivation(d) for d in self.derivations if d.name == result.name)
        names = {result.name for result in self.results}
        yield from (self.derivation(d) for d in self.derivations if d.name not in names)

    def cited(self, reason: str, uses: Sequence[str]) -> str:
        """The reason, with a reference in place of each lemma or theorem of this document."""

        def reference(word: str) -> str:
            if ("lemma", word) in self.labels:
                return rf"Lemma~\ref{{{self.labels['lemma', word]}}}"
            if word in uses and ("theorem", word) in self.labels:
                return rf"Theorem~\ref{{{self.labels['theorem', word]}}}"
            return escaped(word)

        return "".join(map(reference, re.split(r"([\w-]+)", reason)))

    def result(self, result: Result, kind: str) -> str:
        statement, claim = Wording(result.claim, result.proof), result.claim
        stated = [_prose(statement.hypotheses()), _display(statement, claim.show)] if claim else []
        note = [rf"\noindent {escaped(claim.note)}"] if claim and claim.note else []
        is_a_step = result.role is Role.STEP and result.place is not None
        title = escaped(location(result.place) if result.place and is_a_step else result.name)
        note += _grounds(result, statement) if is_a_step else ()
        if result.verdict is not Verdict.PROVED:
            heading = rf"\medskip\noindent\textbf{{{title}}} (\emph{{{result.verdict}}})."
            return "\n".join([heading, *stated, *note, *self.remarks(result, statement)])
        opening = rf"\begin{{{kind}}}[{{{title}}}]"
        if (label := self.label(kind, result.name)) not in self.placed:
            self.placed.add(label)
            opening += rf"\label{{{label}}}"
        proof = self.proof(result, statement)
        proof_lines = [r"\begin{proof}", *proof, r"\end{proof}"] if proof else []
        return "\n".join([opening, *stated, rf"\end{{{kind}}}", *note, *proof_lines])

    def proof(self, result: Result, statement: Wording) -> list[str]:
        """A last step that only restates the conclusion is put in words."""
        match list(_chains(result.proof)):
            case [*_, [Step(Term() as formula, reason)]] if result.claim and (
                formula == result.claim.show or len(clauses(formula)) > 1
            ):
                closing = f"The claim follows ({self.cited(reason, result.uses)})."
                return [*self.steps(result.proof[:-1], statement, result.uses), closing]
        return self.steps(result.proof, statement, result.uses)

    def remarks(self, result: Result, statement: Wording) -> Iterator[str]:
        if result.reason:
            yield escaped(f"Reason: {result.reason.partition(chr(10))[0]}.")
        if result.verdict in ALARMS and (found := result.counterexample):
            table = listing(found.values)
            at = [" at ", *statement.assignments(table.fixed)] if table.fixed else []
            at += [" on the outcomes below"] * bool(table.rows)
            sides = f": the left side is {found.left} and the right {found.right}" * bool(
                found.left
            )
            yield _prose(["This fails", *at, f"{sides}."])
            if result.claim and result.claim.is_random and not result.claim.is_iid:
                yield escaped(f"Checked: {found.method}.")  # It may hold a stopping rule.
            yield from [_table(statement, table)] if table.rows else []
        elif result.evidence:
            yield escaped(f"No counterexample was found in {effort(result.evidence)}.")
        if result.role is Role.ERRATUM and result.uses:
            yield f"See {self.cited(', '.join(result.uses), result.uses)} instead."
        if result.repair:
            repaired = Wording(result.repair.claim)
            edit = escaped(f"It {result.repair.change}. ") * (result.verdict is Verdict.SUSPECT)
            yield rf"\par\noindent\emph{{Proved repair.}} {edit}" + _prose(repaired.hypotheses())
            yield _display(repaired, result.repair.claim.show)

    def derivation(self, found: Derivation) -> str:
        statement = Wording(found.claim, found.steps)
        heading = (
            rf"\medskip\noindent\emph{{Derivation for {escaped(found.name)} ({found.verdict}).}}"
        )
        claim = found.claim
        stated = [_prose(statement.hypotheses()), _display(statement, claim.show)] if claim else []
        steps = self.steps(found.steps, statement, [name for _, name in self.labels])
        closing = ["The closed form is", _display(statement, found.expression)]
        note = [escaped(f"Reason: {found.reason}.")] * (found.verdict is not Verdict.PROVED)
        return "\n".join([heading, *stated, *steps, *closing, *note])

    def steps(self, steps: Sequence[Step], statement: Wording, uses: Sequence[str]) -> list[str]:
        """Prose for steps with no formula, a display for each chain, one for a run of facts."""
        blocks = []
        for (is_prose, is_lone), run in groupby(
            _chains(steps), key=lambda chain: (_is_prose(chain[0]), len(chain) == 1)
        ):
            chains = list(run)
            if is_prose:
                blocks += [self.sentence(chain[0], statement, uses) for chain in chains]
            elif is_lone:
                blocks.append(
                    _aligned([row for [fact] in chains for row in self.fact(fact, statement, uses)])
                )
            else:
                blocks += [_aligned(self.chain(chain, statement, uses)) for chain in chains]
        return blocks

    def sentence(self, step: Step, statement: Wording, uses: Sequence[str]) -> str:
        if step.formula is not None:
            return _prose(["Suppose that ", statement.math(step.formula), "."])
        words = self.cited(step.reason.rstrip(".:"), uses)
        return f"{words[:1].upper()}{words[1:]}."

    def tagged(self, lines: list[str], reason: str, uses: Sequence[str]) -> list[str]:
        text = self.cited(reason, uses)
        if len(reason) > _LONGEST_TAG:
            text = rf"\parbox[t]{{{0.8 * LINE:.0f}em}}{{\raggedleft {text}}}"
        rows = [f"&{line}" for line in lines]
        rows[-1] += rf" \tag*{{\footnotesize {text}}}" if reason else ""
        return rows

    def fact(self, step: Step, statement: Wording, uses: Sequence[str]) -> list[str]:
        pieces = statement.tex.pieces(step.formula) if step.formula is not None else []
        return self.tagged(wrapped(pieces, LINE), step.reason, uses)

    def chain(self, chain: list[Step], statement: Wording, uses: Sequence[str]) -> list[str]:
        links = [
            s.formula for s in chain if isinstance(s.formula, Apply) and s.formula.head in RELATIONS
        ]
        start = statement.tex(links[0].args[0])
        is_beside = width(start) <= _WIDEST_LEFT_SIDE
        room = LINE - (width(start) if is_beside else 0)
        rows = []
        for step, link in zip(chain, links, strict=True):
            first, *rest = statement.tex.signed(link.head, link.args[1])
            lines = wrapped([first if is_beside else rf"\quad {first}", *rest], room)
            rows += self.tagged(lines, step.reason, uses)
        if is_beside:
            return [f"{start} {rows[0]}", *rows[1:]]
        return [
            *(f"&{line}" for line in wrapped(statement.tex.pieces(links[0].args[0]), LINE)),
            *rows,
        ]
