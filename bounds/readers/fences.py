"""Blanks the code of a Markdown file, and writes its other blocks as LaTeX, line for line."""

import re
from itertools import accumulate
from typing import NamedTuple

from bounds.readers import symbols
from bounds.readers.tokens import blank

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n.*?\n(?:\1|\.\.\.)\n", re.DOTALL)
_FENCE = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,}|:{3,})\s*(.*)")
_ADMONITION = re.compile(r"( *)(?:!!!|\?\?\?\+?|===) +([\w\"].*)")
# A fence with braces holds prose, unless it names a language.
_PROSE = re.compile(
    r"\{(?!\.|(?:r|python|julia|bash|sh|sql|stan|c|r?cpp|o?js|css|dot|mermaid|tikz|code|raw|eval"
    r"|literalinclude|jupyter|ipython\d?|=html)\b)",
    re.IGNORECASE,
)
_INCLUDE = re.compile(
    r"""\s*(?:\{\{< *include |`+\{include\}|`+\{r.*\bchild *=) *["']?([\w./-]+)"""
)
_KIND = re.compile(
    rf"\b(?:{symbols.BLOCKS}|algorithm|definition|assumption|solution)\b|"
    r"(?<=#)(?:thm|lem|prp|cor|ex[mr]|def|rem|alg)\b",
    re.IGNORECASE,
)
_LABEL = re.compile(r"""(?:#|:(?:label|name): *|\blabel *= *["']?)([\w:-]+)""")
_OPTION = re.compile(r"\s*:[\w-]+:")
_PAIR = re.compile(r""" *["']?(\\?[A-Za-z]+)["']? *: *\[? *["'](.*)["'](?:(?:, *\d *)?\])?[ ,]*""")


class _OpenBlock(NamedTuple):
    fence: str  # Nothing for an admonition, which ends with its indentation.
    closing: str | None  # The line that stands for its end. None for code.
    indent: int = 0


def without_code(source: str) -> str:
    source = _FRONT_MATTER.sub(lambda found: macros_in(found[0]), source)
    lines = _opened(source.split("\n"))
    in_display = [*accumulate(line.count("$$") for line in lines)]
    from markdown_it import MarkdownIt  # Slow to load, and LaTeX has no need of it.

    for block in MarkdownIt("commonmark").disable("inline").parse("\n".join(lines)):
        if block.type == "code_block" and block.map:
            first, end = block.map
            has_a_display = re.search(r"^\s*(\$\$|\\+\[|\\begin|\\end|&)", block.content, re.M)
            if not (in_display[first] % 2 or has_a_display):
                lines[first:end] = [""] * (end - first)
    is_quoted = False
    for number, line in enumerate(lines):
        # Inside a display that is not quoted, a line may well start with the relation `>`.
        if number == 0 or in_display[number - 1] % 2 == 0:
            is_quoted = line.lstrip().startswith(">")
        if is_quoted:
            lines[number] = re.sub(r"^\s*>( ?>)* ?", "", line)
    return "\n".join(lines)


def macros_in(settings: str) -> str:
    """What each line of YAML defines: itself, in a file of macros, or as a name and its value."""
    return re.sub(r".+", _definition, settings)


def _definition(found: re.Match[str]) -> str:
    line = found[0].replace("\\\\", "\\") if '"' in found[0] else found[0]
    if definition := re.search(rf"\\(?:{symbols.PREAMBLE})\b.*\}}", line):
        return definition[0]
    if header := re.search(r"(?:in.header:|file:|^ *-) *[\"']?([\w./-]+)\.tex\b", line):
        return rf"\input{{{header[1]}}}"
    if (pair := _PAIR.fullmatch(line)) and "\\" in line:
        arity = max(re.findall(r"#(\d)", pair[2]), default="0")
        return rf"\newcommand{{{pair[1]}}}[{arity}]{{{pair[2]}}}"
    return blank(line)


def _environment(title: str) -> tuple[str, str]:
    kind = found[0].lower() if (found := _KIND.search(title)) else "quote"
    return rf"\begin{{{kind}}}" + _label(title), rf"\end{{{kind}}}"


def _label(options: str) -> str:
    return "".join(rf"\label{{{label}}}" for label in _LABEL.findall(options)[:1])


def _opened(lines: list[str]) -> list[str]:
    done: list[str] = []
    blocks = [_OpenBlock("never", "")]
    is_first = False  # In its block, where options and a title stand.
    for line in lines:
        while line[: blocks[-1].indent].strip() and not blocks[-1].fence:
            done[-1] += blocks.pop().closing or ""
        top = blocks[-1]
        line = re.sub(rf"^ {{0,{top.indent}}}", "", line)
        fence, included, depth = _FENCE.match(line), _INCLUDE.match(line), len(blocks)
        if fence and not fence[2] and top.fence and _closes(fence[1], top.fence):
            line = blocks.pop().closing or ""
        elif top.closing is None or (is_first and (_OPTION.match(line) or line[:2] == "##")):
            is_an_option = top.closing is not None and _OPTION.match(line)
            line, included, depth = _label(line) if is_an_option else "", None, -1
        elif fence and re.match(r"\{?math\b", fence[2]):
            line = "> $$" if line.lstrip().startswith(">") else "$$"
            blocks.append(_OpenBlock(fence[1], line, top.indent))
        elif fence and (_PROSE.match(fence[2]) or (":" in fence[1] and "{code" not in fence[2])):
            line, closing = _environment(fence[2])
            blocks.append(_OpenBlock(fence[1], closing, top.indent))
        elif fence:
            line = ""
            blocks.append(_OpenBlock(fence[1], None, top.indent))
        elif admonition := _ADMONITION.match(line):
            line, closing = _environment(admonition[2])
            blocks.append(_OpenBlock("", closing, top.indent + len(admonition[1]) + 4))
        is_first = len(blocks) > depth
        done.append(rf"\input{{{included[1]}}}" if included else line)
    return done


def _closes(fence: str, opener: str) -> bool:
    return fence.startswith(opener) or fence[0] == opener[0] == ":"
