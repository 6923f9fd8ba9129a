import json
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from helpers import decode, ingest, refusal, seamwatch, write_site
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from seamwatch.errors import SeamwatchError
from seamwatch.geometry import iou
from seamwatch.orientation import UPRIGHT
from seamwatch.suppression import best_boxes
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_cli.simulator.belt import Belt, Placed, View
from seamwatch_detector.batcher import Batcher
from seamwatch_detector.detector import Fitted, Job, complete, detect, prepare
from seamwatch_detector.engines import BoundEngine, Engine, agrees
from seamwatch_detector.half_precision import to_half_precision
from seamwatch_detector.model_store import BUNDLED, ModelStore
from seamwatch_detector.pixels import Pixels
from seamwatch_detector.runtime import open_on_cpu


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return ModelStore(tmp_path_factory.mktemp("models"), "cpu")


def scene(view, seed):
    belt = Belt(view, np.random.default_rng(seed))
    return belt.draw(0, [Placed(belt.new_lump(1.6), along, along / 3, 0.15) for along in (-0.35, 0.35)])


def strong_boxes(detections):
    boxes = np.reshape(detections.boxes, (-1, 4)) * ([detections.width, detections.height] * 2)
    return boxes[np.array(detections.scores) >= detections.threshold]


@pytest.mark.parametrize(
    "view",
    [
        View((641, 363)),
        View((359, 641), 90),
        View((1923, 1081), 200, 0.6),
        View((501, 499), 45, 0.55),
        View((320, 240), 0),
    ],
    ids=str,
)
def test_the_bundled_model_finds_lumps_at_any_angle_and_size(models, view):
    picture, truth = scene(view, seed=view.size[0])
    found = strong_boxes(detect([Fitted.still(picture, models.get("lumps"))])[0])
    assert len(found) == 2
    assert iou(truth, found).max(axis=1).min() > 0.6


def test_the_bundled_model_is_small_and_credits_its_data():
    path = BUNDLED / "lumps.onnx"
    [info] = [json.loads(entry.value) for entry in onnx.load(path).metadata_props if entry.key == "seamwatch"]
    assert path.stat().st_size < 6e6
    assert "FSFL-GW-yolo" in info["training_data"]
    assert b".py" not in path.read_bytes()[-200_000:] + path.read_bytes()[:50_000]


def test_a_batch_of_mixed_cameras_gives_each_its_own_boxes(models):
    views = [View(), View((360, 640), 90), View(heading=30), View((360, 640), 270)]
    pictures = [Fitted.still(scene(view, seed)[0], models.get("lumps")) for seed, view in enumerate(views)]
    for together, fitted in zip(detect(pictures), pictures):
        assert len(together.scores) >= 2
        assert together.boxes == pytest.approx(list(detect([fitted])[0].boxes), abs=1e-4)


def test_a_lump_looks_more_like_itself_than_like_another(models, flow_clip):
    frames = decode(ingest(flow_clip))
    jobs = [prepare(frames[index], models.for_settings) for index in (60, 64)]
    complete(jobs)
    looks = []
    for found in (job.observation.detections for job in jobs):
        two_best = np.frombuffer(found.appearance, np.int8).reshape(-1, 48)[:2].astype(float)
        looks.append(two_best[np.argsort(found.boxes[:8:4])])
    assert (looks[0] @ looks[1].T).argmax(axis=1).tolist() == [0, 1]


def write_ultralytics(path, output, batch=1, **metadata):
    """A graph in Ultralytics' form. Its output is `output` times the input's greatest red, which must be 1."""
    constants = {
        "fixed": np.array([output], np.float32),
        "red": np.array([0]),
        "axes": np.array([1, 2, 3]),
        "last": np.array([3]),
    }
    nodes = [
        helper.make_node("Gather", ["images", "red"], ["reds"], axis=1),
        helper.make_node("ReduceMax", ["reds", "axes"], ["peak"]),
        helper.make_node("Squeeze", ["peak", "last"], ["scale"]),
        helper.make_node("Mul", ["scale", "fixed"], ["output0"]),
    ]
    graph = helper.make_graph(
        nodes,
        "export",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [batch, 3, 192, 320])],
        [helper.make_tensor_value_info("output0", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])
    helper.set_model_props(
        model, {"task": "detect", "imgsz": "[192, 320]", "names": "{0: 'coal', 1: '矸石'}"} | metadata
    )
    onnx.save(model, path)
    return path


RAW = [[160], [96], [48], [96], [0.1], [0.8]]


@pytest.mark.parametrize(
    ("output", "options"),
    [(RAW, {}), (RAW, {"batch": 2}), (RAW, {"batch": "batch"}), ([[136, 48, 184, 144, 0.8, 1]], {"end2end": "True"})],
)
def test_ultralytics_exports_load_and_map_back_exactly(tmp_path, output, options):
    model = ModelStore(tmp_path, "cpu").get(write_ultralytics(tmp_path / "m.onnx", output, **options).name)
    red = np.full((333, 333, 3), (255, 0, 0), np.uint8)
    for found in detect([Fitted.still(red, model)] * 3):
        assert strong_boxes(found) == pytest.approx(np.array([[0.375, 0.25, 0.625, 0.75]]) * 333)
        assert found.labels[found.classes[0]] == "矸石"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, r"no such file, and no bundled model \(lumps"),
        (lambda path: path.touch(), "is not an ONNX model"),
        (lambda path: path.write_bytes((BUNDLED / "lumps.onnx").read_bytes()[:99_999]), "is cut off"),
        (lambda path: write_ultralytics(path, RAW, task="classify"), "is not a detector"),
        (lambda path: write_ultralytics(path, RAW[:3]), "does not take the pictures or give the boxes"),
        (lambda path: write_ultralytics(path, RAW, seamwatch='{"format": 2}'), "needs a later Seamwatch"),
    ],
)
def test_a_wrong_model_is_refused(tmp_path, make, message):
    make(tmp_path / "m.onnx")
    with pytest.raises(SeamwatchError, match=message):
        ModelStore(tmp_path, "cpu").get("m.onnx")


def test_cuda_without_a_gpu_is_an_error(tmp_path, flow_clip, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "device is cuda, but" in refusal("run", flow_clip, "--device", "cuda", "--out", tmp_path)


def test_detect_writes_a_line_a_picture_and_names_the_bad_ones(tmp_path):
    picture, truth = scene(View((701, 399)), seed=1)
    Image.fromarray(picture).save(tmp_path / "皮带.png")
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    (tmp_path / "notes.jpg").write_text("no picture")
    complaints = seamwatch("detect", tmp_path, "--out", tmp_path / "boxes.jsonl", status=1).stderr
    [line] = map(json.loads, (tmp_path / "boxes.jsonl").read_text().splitlines())
    assert "huge.png is over the limit" in complaints
    assert "notes.jpg is not a picture" in complaints
    assert (line["image"], line["width"], line["height"]) == ("皮带.png", 701, 399)
    assert [box["label"] for box in line["boxes"]] == ["lump", "lump"]
    assert iou(truth, np.array([box["xyxy"] for box in line["boxes"]])).max(axis=1).min() > 0.6


def job(frame, gap=""):
    return Job(Observation(time_us=frame * 40_000, gap=gap), None)


def test_a_batch_takes_from_each_camera_in_turn():
    batcher = Batcher(batch_size=4)
    for camera, frames in [("a", 4), ("b", 1), ("c", 2)]:
        for frame in range(frames):
            batcher.put(camera, job(frame))
    assert ["".join(camera for camera, _ in batcher.take(0)) for _ in range(3)] == ["abca", "caa", ""]


def test_a_recording_waits_for_room_and_loses_nothing():
    batcher, taken = Batcher(batch_size=2), []
    threading.Thread(target=lambda: [batcher.put("a", job(frame)) for frame in range(50)], daemon=True).start()
    while len(taken) < 50:
        taken += [taken_job.observation.time_us // 40_000 for _, taken_job in batcher.take(5)]
    assert taken == list(range(50))


def test_a_live_camera_is_thinned_to_half_a_second_and_keeps_its_gap():
    batcher = Batcher(batch_size=99)
    thinned = sum(batcher.put_thinning("a", job(frame, gap="bad_packet" * (frame == 3))) for frame in range(40))
    kept = [kept_job.observation for _, kept_job in batcher.take(0)]
    assert (thinned, len(kept), kept[0].gap) == (27, 13, "bad_packet")


def test_the_gpus_way_of_running_gives_the_same_on_the_cpu():
    graph = (BUNDLED / "lumps.onnx").read_bytes()
    plain, bound = Engine(open_on_cpu(graph, 1)), BoundEngine(open_on_cpu(graph, 1), "cpu", batch_size=6)
    assert bound.sizes == [1, 2, 4, 6]
    pictures = np.random.default_rng(0).integers(0, 256, (9, 64, 96, 3), np.uint8)
    batches = [pictures[:3], pictures[3:6], pictures, pictures[:1, :32]]
    for found, batch in zip([bound.run(batch) for batch in batches], batches):
        assert found == pytest.approx(plain.run(batch), abs=1e-3)


def test_half_precision_finds_the_same_lumps_and_a_graph_that_differs_is_noticed(models):
    graph = (BUNDLED / "lumps.onnx").read_bytes()
    half = to_half_precision(graph)
    plain, halved = (Engine(open_on_cpu(each, 1)) for each in (graph, half))
    assert len(half) < 0.6 * len(graph)
    picture = Fitted.still(scene(View(), 3)[0], models.get("lumps")).picture[None]
    wanted, found = (best_boxes(engine.run(picture)[0], 0.4, 99)[0] for engine in (plain, halved))
    assert len(wanted) > 0
    assert found == pytest.approx(wanted, abs=0.5)
    overflowing = SimpleNamespace(run=lambda batch: plain.run(batch) * np.nan)
    assert (agrees(halved, plain), agrees(overflowing, plain)) == (True, False)


def test_nvdecs_pixel_format_reads_like_the_cpus_and_its_absence_is_said(tmp_path, flow_clip):
    frame = decode(ingest(flow_clip))[60].frame
    wanted, found = (Pixels(each, UPRIGHT).rgb((320, 180)) for each in (frame, frame.reformat(format="nv12")))
    assert np.abs(found - wanted.astype(int)).max() <= 1
    if not shutil.which("nvidia-smi"):
        site = write_site(tmp_path, {"source": flow_clip}, decoder="nvdec")
        assert "no video decoder" in refusal("run", site, "--out", tmp_path)
