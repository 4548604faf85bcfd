import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

import farread
from farread.formats.icdar import read_icdar, write_icdar
from farread.report import wording
from farread.report.page import MAX_ROWS, render_report
from farread.run.folder import RunFolder
from farread.run.job import Skipped
from farread.run.plan import last_round

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def result(streets, learnt, tmp_path_factory):
    """A run with markup for the name of a video, of a bad file and of every word in one video."""
    folder = tmp_path_factory.mktemp("report")
    run = shutil.copytree(learnt.run, folder / "run")
    for path in farread.export(run, folder / "xml"):
        frames = read_icdar(path).items()
        write_icdar(
            path, ((n, [replace(b, text=b.text and f"{MARKUP}!") for b in f]) for n, f in frames)
        )
    farread.correct(run, folder / "xml/street_0.xml")
    (bad := folder / f"{MARKUP}?.mp4").touch()
    renamed = shutil.copy(next(iter(streets)), folder / f"{MARKUP}.mp4")
    return farread.learn([renamed, bad], run, progress=False)


@pytest.fixture(scope="module")
def page(result):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
        page.fetched = []
        page.on("request", lambda request: page.fetched.append(request.url))
        page.goto(result.report.as_uri())
        yield page


def test_the_first_screen_says_whether_it_worked_and_against_what(result, page):
    stock = result.verdict.stock
    assert result.verdict.reason in page.inner_text("h1")
    assert page.inner_text("#lead") == wording.lead(stock)
    assert "not against truth" in page.inner_text("#basis")
    row = page.locator("tr", has_text="far text found").first.locator("td").all_inner_texts()
    assert row[1:] == [f"{stock.teacher.far_recall:.0%}", f"{stock.student.far_recall:.0%}"]
    tables = page.locator(".pair").bounding_box()
    assert "text height" in page.inner_text(".pair")
    assert tables["y"] + tables["height"] <= 720


def test_it_needs_nothing_but_itself(result, page):
    widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
    assert len(widths) > 40
    assert all(widths)
    assert page.locator("img.chart").count() == 2
    assert [url for url in page.fetched if not url.startswith("data:")] == [result.report.as_uri()]


def test_each_held_out_strip_says_where_each_model_first_sees_and_reads(page):
    strips = page.locator("#held-out figure").all_inner_texts()
    assert len(strips) >= 3
    for strip in strips:
        for who in ("teacher", "student"):
            for deed in ("sees", "reads"):
                assert strip.count(f"{who} first {deed}") + strip.count(f"{who} never {deed}") == 1


def test_it_advises_on_little_footage_and_counts_bad_files(page):
    assert "learnt from only" in page.inner_text("#advice + ul")
    assert "1 file skipped" in page.inner_text("header")
    assert "the file is empty" in page.inner_text("#skipped")


def test_names_and_transcripts_stay_text(page):
    for ending in ("\t", "!", "?.mp4"):
        assert MARKUP + ending in page.inner_text("body")
    assert not page.locator("img[src=x]").count()


def test_it_stays_small_with_a_year_of_files(result):
    run = RunFolder(result.run)
    job, count, name = run.read_job(), 20 * MAX_ROWS, "<" * 1000
    last = last_round(job, run.store)
    inputs = tuple(replace(one, path=f"/{n}{name}") for n, one in enumerate(job.inputs * count))
    large = replace(job, inputs=inputs[:count], skipped=(Skipped(name, name),) * count)
    rows = [replace(result.inputs[0], name=name, damage=name)] * count
    assert len(render_report(large, run.store, last, rows, result.verdict).encode()) < 4e6


def test_the_student_folder_holds_no_pixels_transcripts_or_paths(streets, result):
    words = {word.text for truths in streets.values() for truth in truths for word in truth.labels}
    private = {MARKUP, "street_", str(result.run.parent), *(w for w in words if len(w) > 5)}
    files = [path for path in result.student.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".onnx", ".md", ".json"}
    for content in (path.read_bytes() for path in files):
        assert not [text for text in private if text.encode() in content]
        assert not [mark for mark in (b"\x89PNG", b"JFIF", b"base64") if mark in content]
