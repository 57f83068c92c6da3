import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from monitor.demo import SAMPLE
from monitor.replay import report
from monitor.replay.course import Course, Point
from tests.capture.media import drifting, write_video
from tests.web.browser import CHROMIUM, chromium

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
def test_the_report_plays_by_itself_in_a_browser(cli, tmp_path):
    config = tmp_path / "site.yaml"
    config.write_text(f"zones: {{'{MARKUP}': {{polygon: [[0, 0], [1, 0], [1, 1], [0, 1]]}}}}")
    events = cli("replay", SAMPLE, "--json", "--config", config, "--out", tmp_path / "out").events
    alone = (tmp_path / "out/yard/report.html").rename(tmp_path / "report.html")
    shutil.rmtree(tmp_path / "out")

    with chromium() as browser:
        page = browser.new_page()
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("requestfailed", lambda request: trouble.append(request.url[:40]))
        page.goto(alone.as_uri())
        page.wait_for_function("document.querySelector('video').readyState >= 2")
        video = page.locator("video")
        assert video.evaluate("v => [v.videoWidth, v.duration]") == [640, 25]
        assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [640]
        expect(page.locator(".event").last).to_contain_text(MARKUP)

        timeline = page.locator("#timeline")
        timeline.click(position={"x": timeline.bounding_box()["width"] * 0.8, "y": 40})
        assert video.evaluate("v => v.currentTime") == pytest.approx(20, abs=0.2)
        page.locator(".event").first.click()
        assert video.evaluate("v => v.currentTime") == pytest.approx(events[0]["time_s"], abs=0.1)
        assert [each for each in trouble if not str(each).startswith("data:")] == []


def test_a_video_too_large_to_embed_is_linked(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_EMBEDDED_VIDEO_BYTES", 100)
    cli("replay", write_video(tmp_path / "a.mp4", drifting(5)), "--out", tmp_path)
    page = (tmp_path / "a/report.html").read_text(encoding="utf-8")
    assert 'src="overlay.mp4"' in page
    assert "keep overlay.mp4 beside it" in page


@given(st.integers(1, 30_000), st.floats(0, 1, exclude_max=True))
def test_the_timeline_stays_small_and_keeps_the_briefest_peak(count, where):
    course, peak = Course(), int(where * count)
    for index in range(count):
        course.add(Point(index, index, float(index == peak)))
    assert min(count, 1000) <= len(course.points) <= 2000
    assert Point(peak, peak, 1.0) in course.points
    assert course.points == sorted(course.points)
