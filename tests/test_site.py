import pytest

from seamwatch.errors import SeamwatchError
from seamwatch.site import Camera, load_site, site_for

CLEAN = """\
cameras:
  - id: 五部皮带
    source: clips/a.mp4
    rules:
      retention: {}
      count: {line: [[0, 0.5], [1, 0.5]]}
"""


def load(tmp_path, text):
    (tmp_path / "site.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_site(tmp_path / "site.yaml")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("retention: {}", "retention:"),
        CLEAN.replace("0.5", '"0.5"'),
        CLEAN.replace("0.5", "5e-1"),
        "---\n# belts\n" + CLEAN.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (
            CLEAN.replace("retention", "retension"),
            "line 5: unknown key `retension`. The nearest known key is `retention`",
        ),
        (CLEAN.replace("source", "sorce"), "line 3: unknown key `sorce`. The nearest known key is `source`"),
        (CLEAN.replace("line:", "lines:"), "line 6: unknown key `lines`. The nearest known key is `line`"),
        (CLEAN.replace("cameras", "Cameras"), "line 1: unknown key `Cameras`. The nearest known key is `cameras`"),
        (CLEAN.replace("[1, 0.5]", "[1280, 360]"), "line 6: `line` should be a fraction of the picture"),
        (CLEAN.replace("[1, 0.5]", "[0, 0.5]"), "line 6: `line` needs two different points"),
        (CLEAN.replace(", [1, 0.5]", ""), "line 6: `line` has too few items"),
        (CLEAN.replace("{line: [[0, 0.5], [1, 0.5]]}", "{}"), "line 6: `line` is missing"),
        (CLEAN.replace("{}", "{seconds: .nan}"), "line 5: `seconds` should be a number"),
        (CLEAN + "    source: b.mp4\n", "line 7: `source` is given twice"),
        (CLEAN + "    zone: [[0, 0], [0.5, 0.5], [1, 1]]\n", "line 7: `zone` has no area"),
        (CLEAN + "    start_time: 2026-03-01 06:00:00\n", "line 7: `start_time` needs a time zone"),
        (CLEAN + "device: gpu\n", "line 7: `device` should be 'auto', 'cpu' or 'cuda'"),
        (CLEAN + CLEAN.split("\n", 1)[1], "gives the id '五部皮带' to 2 cameras"),
        (CLEAN.replace("    source", "\tsource"), "line 3: not valid YAML: a tab"),
        (CLEAN.replace("id: ", "id:\u00a0"), "has a no-break space"),
        (CLEAN.encode("gbk"), "save it as UTF-8"),
        ("", "is empty"),
        ("cameras: &a [*a]", "nested too deeply"),
        ("# padding\n" * 200_000, "over the limit of 1 MB"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)), "300,000 values"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_named_with_its_line(tmp_path, saved, message):
    with pytest.raises(SeamwatchError) as caught:
        load(tmp_path, saved)
    assert message in str(caught.value)


@pytest.mark.parametrize("written", ["010", "1.10", "no", "2026-01-01"])
def test_an_id_stays_as_it_was_typed(tmp_path, written):
    assert load(tmp_path, CLEAN.replace("五部皮带", written)).cameras[0].id == written


def test_cameras_can_share_settings_through_anchors(tmp_path):
    site = load(tmp_path, "cameras:\n- &belt {id: a, source: a.mp4, fps: 5}\n- {<<: *belt, id: b}\n")
    assert [(camera.id, camera.fps) for camera in site.cameras] == [("a", 5), ("b", 5)]


@pytest.mark.parametrize("source", ["clips/a.mp4", "clips\\a.mp4"])
def test_paths_start_at_the_site_file(tmp_path, source):
    site = load(tmp_path, CLEAN.replace("clips/a.mp4", source))
    assert site.locate(site.cameras[0]) == tmp_path / "clips" / "a.mp4"


def test_a_password_from_the_environment_is_escaped_and_a_whole_url_is_not(monkeypatch):
    monkeypatch.setenv("SECRET", "p@ss/w#rd")
    monkeypatch.setenv("ADDRESS", "rtsp://127.0.0.1/a?b=c")
    site = site_for("rtsp://viewer:${SECRET}@127.0.0.1/a")
    assert site.locate(site.cameras[0]) == "rtsp://viewer:p%40ss%2Fw%23rd@127.0.0.1/a"
    assert site.locate(Camera(id="b", source="${ADDRESS}")) == "rtsp://127.0.0.1/a?b=c"
    with pytest.raises(SeamwatchError, match="NOT_SET is not set"):
        site.locate(Camera(id="b", source="${NOT_SET}"))


@pytest.mark.parametrize(
    "line",
    ["source:rtsp://u:hunter2@127.0.0.1/a: b", "source: [rtsp://u:hunter2@127.0.0.1/a", "source: {rtsp://u:hunter2@h}"],
)
def test_a_mistake_does_not_quote_the_password(tmp_path, line):
    with pytest.raises(SeamwatchError) as caught:
        load(tmp_path, CLEAN.replace("source: clips/a.mp4", line))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "used"),
    [
        ("u:a#b/c@host/x", "u:a%23b%2Fc@host/x"),
        ("u:#a@host", "u:%23a@host"),
        ("u:a%23b@host:554/x", None),
        ("host/x@1", None),
    ],
)
def test_a_password_that_would_break_its_url_is_escaped(typed, used):
    site = site_for(f"rtsp://{typed}")
    assert site.locate(site.cameras[0]) == f"rtsp://{used or typed}"


def test_neither_the_stamped_settings_nor_a_repr_hold_the_source():
    camera = Camera(id="a", source="rtsp://u:hunter2@127.0.0.1/a")
    assert "hunter2" not in camera.settings_json() + repr(camera)


def test_file_names_stay_in_their_folder_and_apart():
    stems = [Camera(id=name, source="a").file_stem for name in ["belt-5", "Belt-5", "../x", "a/b", "a_b", "五部"]]
    assert len({stem.lower() for stem in stems}) == 6
    assert stems[0] == "belt-5"
    assert not any("/" in stem or "." in stem for stem in stems)
