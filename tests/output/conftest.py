import shutil

import pytest

import bounds

HOSTILE = r"<script>alert(1)</script> \input{x} 100% a_b [red]x[/red] $ # & ~ ^ é ε 中"


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """The text, and a file in which it is the name and note of a claim of each verdict."""
    path = tmp_path_factory.mktemp("hostile") / "a_b%.toml"
    claims = (
        f"[[claim]]\nname = '{HOSTILE}'\nnote = '{HOSTILE}'\nshow = '{show}'\n"
        for show in ("x^2 >= 0", "x^2 > 0", "x <script>")
    )
    path.write_text("".join(claims), encoding="utf-8")
    return HOSTILE, path


@pytest.fixture(scope="session")
def everything(hostile, suite_results, tmp_path_factory):
    """The suite with its derivations, hostile text, and a claim too wide for a line."""
    names = [f"quantity_{number}" for number in range(25)]
    wide = bounds.prove(f"abs({' + '.join(names)})^2 + {' + '.join(f'{n}^2' for n in names)} >= 0")
    return [*suite_results, *bounds.derive(), *bounds.check(hostile[1]), wide]


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML offline, and fails the test on any request, dialog or script error."""
    incidents = []

    def open_page(html, **context):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **context)
        page.on("request", lambda r: r.url == path.as_uri() or incidents.append(r.url))
        page.on("dialog", lambda dialog: (incidents.append(dialog), dialog.dismiss()))
        page.on("pageerror", lambda error: incidents.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    assert not incidents
