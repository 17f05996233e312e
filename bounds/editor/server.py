"""The language server: alarms as diagnostics, verdicts on hover and repairs as quick fixes."""

from __future__ import annotations

import re
from pathlib import Path
from threading import Condition, Thread

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import TextDocument

from bounds.editor.checks import Change, Checker, is_checked, is_in
from bounds.editor.fixes import fix_for
from bounds.output.findings import alarm, plain
from bounds.results import Options, Result, Role, Verdict
from bounds.results.outcomes import Results, passes
from bounds.running.workers import internal_error

PAUSE = 0.15  # Seconds without a keystroke before a check starts.
_SEVERITIES = {
    Verdict.REFUTED: lsp.DiagnosticSeverity.Error,
    Verdict.INVALID: lsp.DiagnosticSeverity.Error,
    Verdict.SUSPECT: lsp.DiagnosticSeverity.Warning,
}


class Server(LanguageServer):
    """One thread checks, so that the protocol never waits for a proof."""

    def __init__(self, options: Options) -> None:
        super().__init__("bounds", "1")
        self.checker, self.changed = Checker(options), Condition()
        self.waiting: dict[Path, int] = {}  # The line last edited in each file, the latest last.
        self.results: dict[Path, list[Result]] = {}  # Of the text as it now stands.
        self.published: dict[Path, set[Path]] = {}  # The files that each root has diagnostics in.

    def documents(self) -> dict[Path, TextDocument]:
        opened = list(self.workspace.text_documents.values())
        return {path: x for x in opened if (path := _path(x.uri))}

    def change(self, path: Path, line: int) -> Change:
        return Change(path, line, {at: x.source for at, x in self.documents().items()})

    def edited(self, uri: str, line: int) -> None:
        if path := _path(uri):
            with self.changed:
                self.results.pop(path, None)
                self.waiting.pop(path, None)
                self.waiting[path] = line
                self.changed.notify()

    def keep_checking(self) -> None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.waiting)
                while self.changed.wait(PAUSE):
                    continue
                path, line = self.waiting.popitem()
            try:
                self.check(self.change(path, line))
            except Exception as error:  # One file's fault must not end the others' checks.
                message = lsp.LogMessageParams(lsp.MessageType.Error, str(internal_error(error)))
                self.window_log_message(message)

    def check(self, change: Change) -> None:
        def is_stale() -> bool:
            return self.change(change.path, change.line).drafts != change.drafts

        if is_checked(change.path, change.drafts):
            self.checker.check(change, is_stale, lambda results: self.publish(change, results))
            if is_stale():  # The edit may have been to another file, which goes first.
                with self.changed:
                    self.waiting = {change.path: change.line} | self.waiting

    def publish(self, change: Change, results: Results) -> None:
        root = self.checker.root_of(change.path)
        by_file: dict[Path, list[Result]] = {path: [] for path in self.published.get(root, ())}
        by_file[change.path] = []
        for result in results:
            if result.place:
                by_file.setdefault(Path(result.place.file).resolve(), []).append(result)
        self.published[root] = set(by_file)
        for path, own in by_file.items():
            self.results[path] = own
            document = self.document(path)
            found = [_diagnostic(x, document) for x in own if _is_flagged(x)]
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(document.uri, found, document.version)
            )

    def document(self, path: Path) -> TextDocument:
        opened = self.documents().get(path)
        return opened or self.workspace.get_text_document(from_fs_path(str(path)) or "")

    def at(self, uri: str, position: lsp.Position) -> list[Result]:
        """The results on that line, the nearest first."""
        path = _path(uri)
        own = self.results.get(path, []) if path else []
        document = self.workspace.get_text_document(uri)
        found = [x for x in own if _line_of(x, document) == position.line]
        return sorted(
            found, key=lambda x: abs(((x.place and x.place.column) or 0) - position.character)
        )


def _path(uri: str) -> Path | None:
    return Path(name).resolve() if (name := to_fs_path(uri)) else None


def _is_flagged(result: Result) -> bool:
    return result.verdict in _SEVERITIES or not (result.unfinished or passes(result))


def _line_of(result: Result, document: TextDocument) -> int:
    """Counted from 0. A claim is marked at its `show`."""
    line = result.place.line - 1 if result.place else 0
    if result.role is Role.STEP or not result.claim:
        return line
    later = enumerate(document.lines[line:], line)
    return next((number for number, text in later if re.match(r"\s*show\b", text)), line)


def _diagnostic(result: Result, document: TextDocument) -> lsp.Diagnostic:
    line = _line_of(result, document)
    text = "".join(document.lines[line : line + 1]).rstrip()
    ends = (text[: len(text) - len(text.lstrip())], text)
    start, end = (lsp.Position(line, document.position_codec.client_num_units(x)) for x in ends)
    severity = _SEVERITIES.get(result.verdict, lsp.DiagnosticSeverity.Information)
    return lsp.Diagnostic(lsp.Range(start, end), alarm(result), severity, source="bounds")


def serve(options: Options) -> None:
    server = Server(options)

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        server.edited(params.text_document.uri, 1)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: lsp.DidChangeTextDocumentParams) -> None:
        ranges = [getattr(change, "range", None) for change in params.content_changes]
        lines = [edited.start.line + 1 for edited in ranges if edited]
        server.edited(params.text_document.uri, lines[-1] if lines else 1)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        server.checker.roots.clear()  # It may now include other files.

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        server.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(params.text_document.uri, [])
        )

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        found = server.at(params.text_document.uri, params.position)
        return (
            lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, plain(found[0])))
            if found
            else None
        )

    @server.feature(
        lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
    )
    @server.thread()
    def quick_fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri, actions = params.text_document.uri, []
        for result in server.at(uri, params.range.start):
            if result.repair and (path := _path(uri)) and is_in(result, path):
                change = server.change(path, params.range.start.line + 1)
                if fix := fix_for(result, change, server.checker):
                    document = TextDocument(
                        uri, change.drafts[path], position_codec=server.workspace.position_codec
                    )
                    ends = map(document.client_position_at_offset, (fix.start, fix.end))
                    edit = lsp.WorkspaceEdit({uri: [lsp.TextEdit(lsp.Range(*ends), fix.text)]})
                    title = f"Repair: it {result.repair.change}"
                    actions.append(lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, edit=edit))
        return actions

    Thread(target=server.keep_checking, daemon=True).start()
    server.start_io()
