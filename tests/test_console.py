"""The console in a real browser, on one process with live cameras."""

import csv
import urllib.error
import urllib.request
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import yaml
from conftest import film
from control_rooms import JAM
from helpers import SEAMWATCH, read_events, write_site
from playwright.sync_api import expect, sync_playwright

from devtools.browser import launch
from devtools.process import Process, free_port, wait_until
from seamwatch.settings import CameraSettings
from seamwatch_cli.simulator.camera import looping_camera

READ, OPERATE = "read-0123456789abcdef", "operate-0123456789abcdef"
HOSTILE = "=1+1<img src=x onerror=\"document.title='run'\">"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("console"), free_port()
    with ExitStack() as running:
        url = running.enter_context(looping_camera(film(JAM, folder / "jam.mp4")))
        site = write_site(
            folder,
            {"id": HOSTILE, "source": url.replace("//", "//user:hunter2@")},
            {"id": "gone", "name": "三号皮带", "source": f"http://127.0.0.1:{free_port()}/"},
            time_zone="Asia/Shanghai",
            api={"listen": f"127.0.0.1:{free_port()}", "read_token": READ, "operate_token": OPERATE},
            console={"listen": f"127.0.0.1:{port}"},
        )
        run = running.enter_context(Process([SEAMWATCH, "run", site, "--out", folder], folder / "run.log", port))
        browser = launch(running.enter_context(sync_playwright()))
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}/", folder=folder, browser=browser, run=run)


@pytest.fixture
def page(console):
    with console.browser.new_context(locale="en-GB", viewport={"width": 1400, "height": 900}) as context:
        opened, faults = context.new_page(), []
        opened.on("pageerror", faults.append)
        opened.on(
            "request", lambda request: request.url.startswith((console.url, "data:", "blob:")) or faults.append(request)
        )
        opened.goto(console.url)
        yield opened
        assert faults == []


def log_in(page, token=OPERATE):
    page.get_by_label("Your name").fill("李 <b>Wei</b>")
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Log in").click()


def test_logging_in_and_out(console, page):
    log_in(page, "wrong-0123456789abcdef")
    expect(page.get_by_role("alert")).to_have_text("That token is wrong.")
    assert page.request.get(console.url + "api/cameras").status == 401
    log_in(page, READ)
    expect(page.locator("header")).to_contain_text("李 <b>Wei</b> (view only)")
    expect(page.get_by_role("button", name="Shelve").first).to_be_disabled()
    action = {"camera": "gone", "kind": "camera_offline"}
    assert (
        page.request.post(console.url + "api/alarms/Acknowledge", data=action, headers={"X-Seamwatch": "1"}).status
        == 403
    )
    assert "hunter2" not in page.request.get(console.url + "api/site").text()
    assert READ not in str(page.context.cookies())
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_watching_acknowledging_and_shelving(console, page):
    log_in(page)
    flowing, gone = page.locator(".tile").first, page.locator(".tile").last
    expect(flowing.locator("strong")).to_have_text(HOSTILE)
    expect(gone.locator(".doubt")).to_contain_text("Offline")
    expect(flowing.locator("canvas")).to_be_visible()
    pictures = set()
    wait_until(
        lambda: pictures.add(flowing.locator("canvas").evaluate("canvas => canvas.toDataURL()")) or len(pictures) > 2
    )

    jam = page.locator(".alarm", has_text="Blockage")
    expect(jam).to_contain_text("Active")
    expect(flowing).to_contain_class("needs-action")
    jam.get_by_role("button", name="Acknowledge").click()
    [action] = wait_until(lambda: [e for e in read_events(console.folder, "acknowledged") if e["alarm"] == "blockage"])
    assert action["who"] == "李 <b>Wei</b>"
    jam.get_by_alt_text("Evidence").click()
    expect(page.locator("dialog video")).to_be_visible()
    page.get_by_role("button", name="Close").click()

    offline = page.locator(".alarm", has_text="Camera offline")
    offline.get_by_role("button", name="Shelve").click()
    page.get_by_label("Why").fill("Cable <i>cut</i>")
    page.locator("dialog").get_by_role("button", name="Shelve").click()
    expect(offline).to_contain_text("Cable <i>cut</i>")
    expect(gone).not_to_contain_class("alarmed")
    assert page.title().endswith("Seamwatch")
    action = {"camera": "gone", "kind": "camera_offline"}
    assert page.request.post(console.url + "api/alarms/Unshelve", data=action).status == 403

    page.get_by_role("button", name="中文").click()
    expect(page.locator(".alarm", has_text="摄像机离线")).to_contain_text("三号皮带")


def test_history_its_export_and_the_charts(console, page):
    wait_until(lambda: read_events(console.folder, "blockage") and read_events(console.folder, "count"))
    log_in(page)
    page.get_by_role("link", name="History").click()
    page.locator("select[name=kind]").select_option("blockage")
    expect(page.locator("tbody tr").last.locator("td").nth(1)).to_have_text(HOSTILE)
    first = read_events(console.folder, "blockage")[0]
    expect(page.locator("tbody tr").last).to_contain_text(
        f" {(int(first['time'][11:13]) + 8) % 24:02d}{first['time'][13:19]}"
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert ({(row["camera"], row["kind"]) for row in rows}, rows[0]["id"]) == (
        {("'" + HOSTILE, "blockage")},
        first["id"],
    )
    page.get_by_label("To", exact=True).fill("2020-01-01T00:00")
    expect(page.locator("main")).to_contain_text("Nothing in this period.")
    page.get_by_role("link", name="Charts").click()
    expect(page.get_by_role("img", name="Lumps over the line")).to_be_visible()


def test_drawing_gives_lines_that_the_site_file_takes(page):
    log_in(page)
    page.get_by_role("link", name="Draw").click()
    canvas = page.locator("canvas")
    expect(canvas).to_be_visible()

    def draw(shape, points):
        page.locator("select[name=shape]").select_option(shape)
        size = canvas.bounding_box()
        for x, y in points:
            canvas.click(position={"x": x * size["width"], "y": y * size["height"]})
        return page.locator("pre")

    line = draw("line", [(0.3, 0.003), (0.6, 0.9)]).text_content()
    corners = [(0.2, 0.8), (0.8, 0.8), (0.7, 0.3), (0.3, 0.3)]
    zone, calibration = draw("zone", corners).text_content(), draw("calibration", corners)
    page.get_by_label("Side 1 to 2").fill("1200")
    page.get_by_label("Side 2 to 3").fill("2000")
    settings = CameraSettings(**yaml.safe_load("\n".join([zone, calibration.text_content(), "    rules:", line])))
    assert sum(settings.rules.count.line, ()) == pytest.approx((0.3, 0, 0.6, 0.9), abs=0.01)
    assert (settings.calibration.points, settings.calibration.length_mm) == (settings.zone, 2000)


def test_a_lost_connection_is_never_shown_as_all_clear(console, page):
    log_in(page)
    expect(page.locator(".tile .doubt").first).to_be_hidden()
    expect(page.locator(".tile .facts").first).to_contain_text("In view")
    console.run.stop()
    expect(page.locator("#lost")).to_be_visible()
    expect(page.locator(".tile .doubt").first).to_contain_text("No data")
    expect(page.locator(".tile canvas").first).to_be_hidden()


def test_with_no_login_the_console_answers_only_as_localhost(tmp_path):
    port = free_port()
    site = write_site(
        tmp_path, {"source": "x"}, console={"listen": f"127.0.0.1:{port}"}, api={"listen": f"127.0.0.1:{free_port()}"}
    )
    with Process([SEAMWATCH, "serve", "console", site], tmp_path / "log", port):
        assert b'"belt"' in urllib.request.urlopen(f"http://127.0.0.1:{port}/api/site").read()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(
                urllib.request.Request(f"http://127.0.0.1:{port}/api/site", headers={"Host": "other.example"})
            )
