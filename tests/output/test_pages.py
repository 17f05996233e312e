import pytest

import bounds

PHONE = {"viewport": {"width": 360, "height": 740}}
CLASHING_LABELS = """[...document.querySelectorAll('.chart')].flatMap(chart => {
  const labels = [...chart.querySelectorAll('svg text')];
  const boxes = labels.map(label => label.getBoundingClientRect());
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return labels
    .filter((_, i) => boxes[i].left < 0 || boxes[i].right > innerWidth
                      || boxes.slice(0, i).some(box => meet(box, boxes[i])))
    .map(label => label.textContent);
})"""


@pytest.fixture(scope="module")
def report(everything):
    return bounds.report(everything, "bounds check --seed 0")


def test_the_report_shows_each_claim_with_its_evidence(visit, report, suite_results):
    page = visit(report)
    assert "proved" in page.inner_text("#summary")
    page.click("a:text-is('markov')")
    card = page.locator("article:target")
    examples = suite_results.named("markov").evidence.examples
    for expected in ("proved", f"{examples} settings", "Ranges", "Tightest", "--only=markov"):
        assert expected in card.inner_text()
    assert card.locator(".display mfrac").first.bounding_box()["height"] > 20
    assert not page.locator("math", has_text="\\").count()


@pytest.mark.parametrize(
    ("show", "given", "legend"),
    [
        ("log(1 + x) <= x", ["x > 0"], "log"),
        ("P(X >= t) <= exp(-t^2/2)", ["X ~ Normal(0, 1)", "t >= 0"], "X"),
        ("P(abs(X) >= t) <= exp(-t^2)", ["X ~ Normal(0, 1)", "t >= 0"], "X"),
    ],
)
def test_a_plot_follows_both_sides_along_a_parameter(visit, show, given, legend):
    result = bounds.prove(show, given, test_proved=True, plots=True)
    is_held = all(x.estimate.low <= x.bound for x in result.profile.samples)
    assert is_held == (result.verdict == "proved")
    page = visit(bounds.report([result]), **PHONE)
    assert legend in page.text_content(".key.measured")
    assert page.text_content(".axis.across") == result.profile.parameter
    assert page.locator("polyline.mean").bounding_box()["width"] > 150
    assert page.evaluate(CLASHING_LABELS) == []


def test_users_text_stays_text(visit, report, hostile):
    page = visit(report)
    assert page.locator("h3", has_text=hostile[0]).count() == 3
    assert not page.locator("script").count()


def test_the_report_fits_a_phone_and_follows_dark_mode(visit, report):
    page = visit(report, color_scheme="dark", **PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(255, 255, 255)"


def test_the_comparisons_sliders_move_curves_and_bounds(visit):
    page = visit(bounds.compare(samples=100), **PHONE)

    def drawn():
        lines = (f"#{policy} .{line}" for policy in ("ETC", "UCB") for line in ("mean", "bound"))
        figures = page.locator("td").all_inner_texts()
        return [page.get_attribute(line, "d") for line in lines], figures

    # At gap 1/2, n = 1000 and m = 25 the bound is 12.5 + 475*exp(-25/16).
    assert float(page.inner_text("#ETC-bound")) == pytest.approx(112.07, rel=1e-3)
    assert float(page.inner_text("#UCB-mean")) == pytest.approx(31.2, rel=0.15)
    for slider, moved in [("gap", "1111"), ("horizon", "1111"), ("m", "1100"), ("delta", "0011")]:
        paths, figures = drawn()
        page.press(f"#{slider}", "ArrowLeft")
        new_paths, new_figures = drawn()
        assert "".join(str(int(a != b)) for a, b in zip(figures, new_figures, strict=True)) == moved
        assert new_paths != paths
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
