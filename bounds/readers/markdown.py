"""Markdown and notebooks as the tokens of the same document in LaTeX."""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import accumulate

from bounds.language.claims import Place
from bounds.readers import symbols
from bounds.readers.citations import REFERENCES
from bounds.readers.fences import without_code
from bounds.readers.tokens import PARAGRAPH, Gap, Token, tokenize
from bounds.terms.errors import BoundsError

_WITHIN_A_PARAGRAPH = r"(?:[^\n{}]|\n(?![ \t]*\n))"
_NO_DOLLAR = _WITHIN_A_PARAGRAPH.format(r"$\\")
_BRACED = reduce(lambda inner, _: rf"\{{(?:\\.|[^{{}}\\]|{inner})*+\}}", range(8), "(?!)")
_ONLY_IN_FORMULAS = "|".join(map(re.escape, sorted(symbols.ONLY_IN_FORMULAS - {"^"})))
_REFERENCES = "|".join(command[1:] for command in sorted(REFERENCES))
_SPECIAL = re.compile(
    rf"""<!--\s*(?P<directive>bounds\s*:.*?)--> | ^[ ]*%+[ ]*(?P<comment>bounds[ ]*:[^\n]*)
      | (?P<hidden><!--.*?(?:-->|\Z) | <(?P<tag>pre|code|script|style)\b.*?(?:</(?P=tag)>|\Z))
      | \{{(?:eq|(?:prf:|num)?ref)\}}`(?:[^`<\n]*<)?(?P<role>[\w:.-]+)>?`
      | (?<!\w)@(?P<quarto>(?:eq|thm|lem|prp|cor|def|exm|alg)-[\w-]*\w)
      | \\@ref\((?:(?!eq:)\w+:)?(?P<bookdown>[\w:-]+)\)
      | (?P<row>^[ ]*\|(?=[^\n]*\|[ ]*$)) | (?P<row_end>\|[ ]*$)
      | \$`(?P<quoted>[^`\n]+)`\$
      | (?P<code>(?P<ticks>`+)(?!`){_WITHIN_A_PARAGRAPH.format("")}{{1,2000}}?(?P=ticks))
      | \\\$
      | \$\$(?P<display>(?:[^$]|\$(?!\$))*?)\$\$
      | \\{{2,3}}\[(?P<escaped_display>(?:(?!\\\\\[).)+?)\\{{2,3}}\]
      | \\{{2,3}}\((?P<escaped>(?:(?!\\\\\().){{1,2000}}?)\\{{2,3}}\)
      | \\\[(?P<bracketed>(?:[^\\]|\\[^\[])+?)\\\] | \\\((?P<inline>(?:[^\\]|\\[^(])+?)\\\)
      | (?P<environment>\\begin\{{(?P<name>(?:{symbols.DISPLAYS})\*?)\}}
                        .*?(?:\\end\{{(?P=name)\}}|\Z))
      | (?P<latex>\\(?:begin|end)\{{[\w*]+\}} | \\(?:{_REFERENCES}|label)\{{[^{{}}\n]*\}}
                | \\(?:{symbols.PREAMBLE})\b\*?
                  (?:\\[A-Za-z]+|\#\d|\[[^\]\n]*\]|[ ]*{_BRACED})+)
      | (?P<stray>\$\$ | (?:{_ONLY_IN_FORMULAS})(?![A-Za-z]))
      | \$(?P<dollars>(?:\\.|{_NO_DOLLAR})+?)\$(?!\d)
      | ^(?P<heading>\#{{1,6}})[ ][^\n]* | ^(?P<underlined>[^\n$]+\n(?:=+|-{{2,}}))[ ]*$
      | ^[ ]*(?P<item>[-*+•]|\d+[.)])[ ]
      | ^[ ]*(?:\*\*|__?|\*|<(?:b|strong)>)?(?P<block>{symbols.BLOCKS})\b
        (?=[ ]?[\d.]*[ ]?(?:[.:(*_<]|$|of\b))
      | (?P<qed>[∎□■◻]|\bQ\.?E\.?D\b)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_TRAILING_LABEL = re.compile(r"[ ]*(?:\{#([\w:-]+)[^{}\n]*\}|\(([\w:-]+)\)(?=[ ]*(?:\n|$)))")
_PRICE = re.compile(r"\d[\d.,]*(\s+[A-Za-z]{2}|[,.;:)]?\s+$|[,.;:)]+\s+[A-Za-z])")
_PROSE = re.compile(r"\n\s*\n|[A-Za-z]+|\d+|[.,;:?!()]|\n")
_HEADINGS = (r"\part", r"\section", r"\subsection", r"\subsubsection", r"\paragraph", r"\paragraph")
_SHORT = 60
_JSON = re.compile(r'"(?:[^"\\]|\\.)*+"')


def markdown_tokens(source: str, file: str) -> list[Token]:
    return _tokens(source, lambda line: Place(file, line + 1))


def notebook_tokens(notebook: str, file: str) -> list[Token]:
    tokens: list[Token] = []
    for number, pieces in _markdown_cells(notebook):
        source = "".join(text for text, _ in pieces)
        ends = [*accumulate(len(text) for text, _ in pieces)]
        starts = [0, *(found.end() for found in re.finditer("\n", source))]
        lines = [pieces[min(bisect_right(ends, at), len(pieces) - 1)][1] for at in starts]
        places = [Place(file, line, number) for line in lines]
        tokens += [*_tokens(source.replace("\r", " "), places.__getitem__), Token(PARAGRAPH)]
    return tokens


def _markdown_cells(source: str) -> Iterator[tuple[int, list[tuple[str, int]]]]:
    """Each Markdown cell's number and strings, with their lines in the file as stored."""
    line, end = 1, 0

    def with_line(found: re.Match[str]) -> str:
        nonlocal line, end
        line, end = line + source.count("\n", end, found.start()), found.start()
        is_key = source[found.end() : found.end() + 20].lstrip().startswith(":")
        return found[0] if is_key else f'{{"text": {found[0]}, "line": {line}}}'

    try:
        json.loads(source)
        for number, cell in enumerate(json.loads(_JSON.sub(with_line, source))["cells"], 1):
            pieces = cell["source"] if isinstance(cell["source"], list) else [cell["source"]]
            if cell["cell_type"]["text"] == "markdown" and pieces:
                yield number, [(piece["text"], piece["line"]) for piece in pieces]
    except json.JSONDecodeError as error:
        raise BoundsError(f"this is not a notebook: {error}") from error
    except (KeyError, TypeError, RecursionError, ValueError) as error:
        raise BoundsError("this is not a notebook: it has no list of cells") from error


def _tokens(source: str, place_of: Callable[[int], Place]) -> list[Token]:
    stored, source = source.split("\n"), without_code(source)
    # Only the start of a line is ever cut off.
    margins = [len(a) - len(b) for a, b in zip(stored, source.split("\n"), strict=True)]
    tokens: list[Token] = []
    at = line = 0

    def place(line: int, column: int) -> Place:
        return replace(place_of(line), column=column + max(margins[line], 0))

    def column_of(position: int) -> int:
        return position - source.rfind("\n", 0, position)

    def add(*texts: str) -> None:
        where = place(line, column_of(found.start() if found else 0))
        tokens.extend(Token(text, where, Gap.BLANK) for text in texts)

    def add_formula(text: str, start: int) -> None:
        shift = column_of(start) - 1
        for token in tokenize(text, Place("", line)):
            if (own := token.place) and own.column:
                column = own.column + shift * (own.line == line)
                tokens.append(token._replace(place=place(own.line, column)))

    def add_prose(text: str) -> None:
        nonlocal line
        text = re.sub(r"</?[a-z][^<>\n]*>|\]\([^()\n]*\)", " ", text)
        for found in _PROSE.finditer(text):
            line += (breaks := found[0].count("\n"))
            if breaks != 1:
                gap = Gap(not text[found.start() - 1 : found.start()].strip() or bool(breaks))
                tokens.append(Token(PARAGRAPH if breaks else found[0], place_of(line), gap))

    while found := _SPECIAL.search(source, at):
        kind = found.lastgroup or ""
        if kind == "dollars" and _PRICE.match(found[kind]):
            add_prose(source[at : found.start() + 1])
            at = found.start() + 1
            continue
        add_prose(source[at : found.start()])
        if kind in ("directive", "comment"):
            add("% " + " ".join(found[kind].split()))
        elif kind in ("heading", "underlined"):
            level = len(found[kind]) if kind == "heading" else 1 + found[kind].endswith("-")
            title = re.sub(r"\{#.*", "", found[0])
            add(_HEADINGS[level - 1], "{", *re.findall(r"[A-Za-z]+|\d+(?:\.\d+)*", title))
            add(*(x for label in re.findall(r"@([\w-]+)", title) for x in _reference(label)), "}")
        elif kind in ("role", "quarto", "bookdown"):
            add(*_reference(found[kind]))
        elif kind in ("row", "row_end"):
            add(r"\begin{table}" if kind == "row" else r"\end{table}")
        elif kind == "item":
            add(r"\item")
        elif kind == "block":
            add(symbols.RUN_IN, found[kind])
        elif kind == "qed":
            add(r"\qed")
        elif kind == "stray":
            add("^")  # Which is reported as mathematics outside any formula.
        elif kind not in ("hidden", "code", ""):
            delimiters = _delimiters(found)
            add(*delimiters[:1])
            add_formula(_unescaped(found[kind], kind), found.start(kind))
            if kind == "display" and (label := _TRAILING_LABEL.match(source, found.end())):
                add(r"\label", "{", label[1] or label[2], "}")
                add(*delimiters[1:])
                line, at = line + found[0].count("\n"), label.end()
                continue
            add(*delimiters[1:])
        line += found[0].count("\n")
        at = found.end()
    add_prose(source[at:])
    return tokens


def _reference(label: str) -> tuple[str, ...]:
    return r"\ref", "{", label, "}"


def _delimiters(found: re.Match[str]) -> tuple[str, ...]:
    kind, source = found.lastgroup, found.string
    if kind in ("environment", "latex"):
        return ()
    is_display = kind in ("display", "bracketed", "escaped_display")
    if kind == "display" and len(found[0]) < _SHORT and "\n" not in found[0]:
        # Jekyll writes every formula between `$$`, and a display is one that stands alone.
        before = source[max(found.start() - 8, 0) : found.start()].rpartition("\n")[2]
        after = source[found.end() : found.end() + 8].partition("\n")[0]
        is_display = before.strip()[-1:] in ":," and not after.strip()[:1].isalpha()
    return (r"\[", r"\]") if is_display else (r"\(", r"\)")


def _unescaped(formula: str, kind: str) -> str:
    """Undo the backslashes that keep Markdown's hands off a formula."""
    if kind.startswith("escaped"):
        return html.unescape(re.sub(r"\\([^A-Za-z0-9\s,;!])", r"\1", formula))
    formula = re.sub(r"&(?:lt|gt|amp);", lambda entity: html.unescape(entity[0]), formula)
    formula = re.sub(r"\(\\#(eq:[\w-]+)\)", r"\\label{\1}", formula)  # As bookdown has it.
    return formula.replace(r"\_", "_").replace(r"\*", "*")
