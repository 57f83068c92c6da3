"""The page as an operator uses it, in a real Chromium."""

import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.servers.program import Program
from tests.servers.waiting import wait_until
from tests.web.browser import CHROMIUM, DESKTOP, PHONE, chromium
from tests.web.site import QUICK, Site, yard

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
expect.set_options(timeout=30_000)

MARKUP = "<img src=x> & ?#/"
# Keeps the set of tones that are playing.
HEARING = """
window.tones = new Set();
for (const [method, change] of [["start", "add"], ["stop", "delete"]]) {
  const original = AudioBufferSourceNode.prototype[method];
  AudioBufferSourceNode.prototype[method] = function () {
    tones[change](this);
    original.call(this);
  };
}
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    errors, contexts = [], []

    def visit(url, device=DESKTOP):
        contexts.append(browser.new_context(**device, reduced_motion="reduce"))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(HEARING)
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="module")
def burning(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.write("hall", "yard")
        site.start()
        site.alarm = site.smoke("yard")
        yield site


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def until(page, expression):
    wait_until(lambda: page.evaluate(expression), expression)


def sticks_out(page):
    return page.evaluate(
        "[...document.querySelectorAll('html, main')].some((e) => e.scrollWidth > e.clientWidth)"
    )


def draw(page, corners, press):
    box = page.locator(".zones.editing").bounding_box()
    for x, y in [*corners, corners[0]]:
        press(box["x"] + x * box["width"], box["y"] + y * box["height"])


def test_an_alarm_comes_to_the_front_and_rings_until_it_is_acknowledged(site, visit):
    site.write("hall", MARKUP)
    site.start()
    page = visit(site.url)
    tiles = page.locator(".tile")
    expect(tiles.locator(".badge")).to_have_text(["Clear", "Clear"])
    expect(tiles.locator("canvas[data-picture]")).to_have_count(2)
    page.locator(".brand").click()  # browsers stay silent until then
    assert (page.title(), page.evaluate("tones.size")) == ("Smoke monitor", 0)

    alarm = site.smoke(MARKUP)
    expect(page).to_have_title(f"🔥 ALARM: {MARKUP}")
    expect(tiles.locator(".name")).to_have_text([MARKUP, "hall"])
    expect(tiles.first).to_contain_text(re.compile(r"Alarm.*[\d.]+% smoke"))
    assert page.evaluate("[...tones].map((tone) => tone.context.state)") == ["running"]
    assert page.locator("img[src=x]").count() == 0

    button(page.locator(".banner"), "Acknowledge").click()
    expect(page.locator(".banner")).to_contain_text("Smoke alarm (acknowledged)")
    assert page.evaluate("tones.size") == 0
    assert site.get(f"events/{alarm['id']}")["acknowledged"]
    tiles.first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)

    button(page, "Sound on").click()
    expect(button(page, "Silenced")).to_be_visible()
    page.locator(".event .open").first.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    site.smoke("hall")
    expect(page.get_by_role("dialog")).to_have_count(0)  # it would cover the new alarm
    assert page.evaluate("tones.size") == 1
    page.get_by_role("link", name="Live", exact=True).click()
    expect(tiles.locator(".name")).to_have_text(["hall", MARKUP])


def test_an_event_is_found_played_marked_and_exported(burning, visit):
    page = visit(f"{burning.url}#/events")
    expect(page.locator(".event").first).to_be_visible()
    page.get_by_label("Camera").select_option("hall")
    expect(page.get_by_text("No events match")).to_be_visible()
    page.get_by_label("Camera").select_option("yard")
    with page.expect_response(re.compile("acknowledged=false&type=alarm&type=fault")):
        page.get_by_label("Review").select_option("Not acknowledged")
    page.get_by_label("Review").select_option("Any")
    page.get_by_label("Type").select_option("alarm")
    expect(page.locator(".event")).to_have_count(1)

    page.locator(".event .open").click()
    dialog = page.get_by_role("dialog")
    until(page, "document.querySelector('dialog img').naturalWidth")
    button(dialog, "Play clip").click()
    until(page, "document.querySelector('video').getVideoPlaybackQuality().totalVideoFrames > 1")
    until(page, "document.querySelector('video').currentTime > 0.3")
    button(dialog, "Mark as false alarm").click()
    expect(button(dialog, "Not a false alarm")).to_be_visible()
    button(dialog, "Close").click()
    expect(page.locator(".event")).to_contain_text("False alarm")

    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_text("Clip list").click()
    assert ",clear,site,yard," in download.value.path().read_text()


def test_the_camera_view_charts_the_area_and_snoozes_visibly(burning, visit):
    page = visit(f"{burning.url}#/camera?name=yard", PHONE)
    expect(page.locator(".chart .named")).to_have_text(["warning 0.5%", "alarm 1%"])
    for span, seconds in (("1 week", 604800), ("1 min", 60)):
        with page.expect_response(re.compile(f"history.*seconds={seconds}&")):
            button(page, span).tap()
        expect(page.locator(".chart .curve").first).to_be_attached()
    button(page, "Overlay").tap()
    expect(page.locator("canvas")).to_have_attribute("data-picture", re.compile("-0$"))

    page.get_by_text("Snooze", exact=True).tap()
    assert not sticks_out(page)
    button(page, "15 minutes").tap()
    page.get_by_role("link", name="Live", exact=True).tap()
    expect(page.locator(".tile").first).to_contain_text("Snoozed to")
    expect(page.locator(".tally")).to_contain_text("1 snoozed")
    assert list(burning.monitor.outputs.snoozes()) == ["yard"]


def test_the_wall_fits_again_when_the_phone_is_turned(burning, visit):
    page = visit(burning.url, PHONE)
    expect(page.locator(".wall")).to_have_css("--columns", "1")
    page.set_viewport_size({"width": 844, "height": 390})
    expect(page.locator(".tile").last).to_be_in_viewport(ratio=0.99)


def test_moving_a_threshold_shows_what_it_would_have_done(burning, visit):
    page = visit(f"{burning.url}#/tune?name=yard")
    expect(page.locator(".what-if strong")).to_contain_text("1 alarm")
    page.get_by_label("Alarm at, slider").press("End")
    expect(page.locator(".what-if strong")).to_have_text("0 alarms and 0 warnings")
    expect(page.locator(".what-if")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator(".chart .named.alarm")).to_have_text("alarm 50%")
    button(page, "Discard").click()
    expect(page.get_by_label("Alarm at", exact=True)).to_have_value("1")


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["mouse", "touch"])
def test_a_drawn_zone_reaches_the_file_and_the_detector(site, visit, device):
    site.write("yard")
    site.path.write_text(f"# Our site\n{site.path.read_text()}")
    site.start()
    page = visit(f"{site.url}#/tune?name=yard", device)
    press = page.touchscreen.tap if device is PHONE else page.mouse.click
    watched, ignored = [(0.2, 0.2), (0.8, 0.2), (0.5, 0.9)], [(0.9, 0.6), (0.95, 0.9), (0.8, 0.9)]
    expect(page.get_by_text("As in site.yaml")).to_be_visible()
    button(page, "Watch zone").click()
    draw(page, watched, press)
    page.get_by_label("Zone name").fill(MARKUP)
    page.get_by_label("Alarm at", exact=True).fill("2.5")
    button(page, "Ignore zone").click()
    draw(page, ignored, press)
    assert not sticks_out(page)
    page.get_by_role("heading", name="Sensitivity").scroll_into_view_if_needed()
    expect(button(page, "Save")).to_be_in_viewport(ratio=1)
    button(page, "Save").click()
    expect(page.locator(".toast")).to_contain_text("Saved to site.yaml")

    saved = site.monitor.settings.cameras["yard"]
    assert saved.zones[MARKUP].polygon == [pytest.approx(point, abs=0.01) for point in watched]
    assert saved.ignore["ignore-1"] == [pytest.approx(point, abs=0.01) for point in ignored]
    assert list(site.monitor.statuses()["yard"].zones) == [MARKUP]
    text = site.path.read_text()
    assert text.startswith("# Our site\n") and "alarm_area: 2.5%" in text
    expect(page.locator(".zone-name").first).to_have_text(MARKUP)


def test_a_hung_or_dead_monitor_never_reads_as_clear_nor_ends_an_alarm(site, visit, tmp_path):
    with Program(tmp_path, QUICK | {"cameras": {"yard": site.camera("yard")}}) as program:
        page = visit(f"http://127.0.0.1:{program.port}/")
        state, process = page.locator(".tile .badge"), psutil.Process(program.process.pid)

        def expect_loss():
            expect(page.locator(".banner.lost")).to_contain_text("No connection to the monitor")
            expect(state).to_have_text("Unknown")
            assert "NO CONNECTION" in page.title()
            assert "clear" not in page.locator(".top").inner_text().lower()

        expect(state).to_have_text("Clear")
        process.suspend()
        expect_loss()
        process.resume()
        expect(state).to_have_text("Clear")
        expect(page.locator(".banner.lost")).to_have_count(0)

        site.cameras["yard"].show(yard(smoke=True))
        expect(state).to_have_text("Alarm")
        page.evaluate("window.alarmTone = [...tones][0]")
        program.kill()
        expect_loss()
        expect(page.locator(".banner.alarm")).to_have_text("Smoke alarm when contact was lost yard")
        assert "was in alarm: yard" in page.title()
        assert page.evaluate("tones.has(alarmTone)")

        site.cameras["yard"].down = True
        program.start()
        expect(state).to_have_text("Alarm")
        assert page.locator(".veil").inner_text()  # the picture is the last run's


def test_a_password_is_asked_for_and_a_fault_shows_its_cause(site, visit, monkeypatch):
    monkeypatch.setattr("monitor.live.camera.OUTAGE_GRACE_S", 0.1)
    site.write("yard", web={"password": "correct hörse"})
    site.start()
    site.cameras["yard"].password = "changed"
    site.cameras["yard"].down = True
    page = visit(site.url)
    page.get_by_label("Password").fill("mistyped")
    button(page, "Sign in").click()
    expect(page.get_by_text("Wrong password")).to_be_visible()
    assert "yard" not in page.content()
    page.get_by_label("Password").fill("correct hörse")
    button(page, "Sign in").click()
    expect(page.locator(".tile")).to_contain_text(re.compile("password.*Fault"))
    button(page, "Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
