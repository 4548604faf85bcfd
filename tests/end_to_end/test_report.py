import shutil

from playwright.sync_api import sync_playwright

import farread

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_report_shows_the_verdict_and_film_strips_offline_and_keeps_names_as_text(
    streets, run_copy, tmp_path
):
    renamed = shutil.copy(next(iter(streets)), tmp_path / f"{MARKUP}.mp4")
    result = farread.learn(renamed, run_copy, progress=False)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(result.report.as_uri())
        assert result.verdict.reason in page.inner_text("h1")
        row = page.locator("tr", has_text="far text found").first.locator("td").all_inner_texts()
        stock = result.verdict.stock
        assert row[1:] == [f"{stock.teacher.far_recall:.0%}", f"{stock.student.far_recall:.0%}"]
        assert MARKUP in page.inner_text("body")
        widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
        assert len(widths) > 20
        assert all(widths)
        assert page.locator(".mark.teacher").count()
        assert [url for url in fetched if not url.startswith("data:")] == [result.report.as_uri()]
