import copy
import dataclasses
import itertools
import json

import numpy as np
import pytest
import torch
from helpers import read_events, refusal, seamwatch, write_site
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from seamwatch.enhancement import dehaze, enhanced, fuzzy_contrast
from seamwatch.errors import SeamwatchError
from seamwatch.images import jpeg, read_image
from seamwatch.letterbox import shrink
from seamwatch.model_info import ModelInfo
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_cli.simulator.stills import write_stills
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model_store import BUNDLED, ModelStore
from seamwatch_training.augment_geometry import Labelled, mosaic, reframe
from seamwatch_training.augment_scene import clutter, reshade
from seamwatch_training.batches import Batches
from seamwatch_training.datasets import Sample, read_dataset
from seamwatch_training.explanation import explain
from seamwatch_training.export import Deployed, export
from seamwatch_training.networks import RECIPES
from seamwatch_training.networks.anchor_free_head import AnchorFreeHead
from seamwatch_training.networks.anchor_head import AnchorHead, k_means_anchors
from seamwatch_training.networks.box_losses import ciou, eiou, giou, overlap
from seamwatch_training.networks.region_head import RegionHead
from seamwatch_training.plan import Plan
from seamwatch_training.pruning import prune
from seamwatch_training.scoring import score
from seamwatch_training.trainer import Trainer
from seamwatch_training.weights import load_matching, read_weights


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stills")
    write_stills(folder, 32)
    (folder / "data.yaml").write_text("train: images/train\nval: images/train\nnames: {0: lump}\n")
    return folder


@given(st.integers(0, 2**32))
def test_boxes_follow_their_objects_through_augmentation(seed):
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:180, :320] + 0.5
    picture = np.zeros((180, 320, 3), np.uint8)
    picture[((x - 150) / 40) ** 2 + ((y - 80) / 25) ** 2 < 1, 0] = 255
    source = Labelled(picture, np.array([[110.0, 55, 190, 105]]), np.array([0]))
    parts = [reframe(source, (320, 192), 1, rng, boldly=True) for _ in range(4)]
    for scene in (parts[0], mosaic(parts, rng)):
        red = scene.picture[..., 0].astype(int) - scene.picture[..., 1] > 127
        for left, top, right, bottom in scene.boxes.round().astype(int):
            assert red[top:bottom, left:right].mean() > 0.3
    if len(parts[0].boxes) and parts[0].boxes.min() > 0 and (parts[0].boxes[0, 2:] < (320, 192)).all():
        rows, columns = np.nonzero(parts[0].picture[..., 0].astype(int) - parts[0].picture[..., 1] > 127)
        assert parts[0].boxes[0] == pytest.approx(
            [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=1.5
        )


@given(st.integers(0, 2**32))
def test_clutter_hides_no_object_and_reshading_touches_nothing_else(seed):
    rng = np.random.default_rng(seed)
    near = rng.integers(0, (280, 140), (3, 2))
    scene = Labelled(rng.integers(100, 140, (180, 320, 3), np.uint8), np.hstack([near, near + 40.0]), np.zeros(3, int))
    before, on_object = scene.picture.copy(), np.zeros((180, 320), bool)
    for x, y in near:
        on_object[y : y + 40, x : x + 40] = True
    assert (clutter(scene, np.zeros((50, 70, 3), np.uint8), rng).picture == before)[on_object].all()
    assert (reshade(scene, rng).picture == before)[~on_object].all()
    assert (scene.picture == before).all()


def test_backgrounds_appear_in_training_and_add_no_step(tmp_path, stills):
    (tmp_path / "white.jpg").write_bytes(jpeg(np.full((90, 160, 3), 255, np.uint8)))
    plain, plan = read_dataset(stills), Plan("swift", 2, (96, 64))
    white = Sample(tmp_path / "white.jpg", np.empty((0, 4)), np.empty(0, int))
    without, mixed = Batches(plain, plan), Batches(dataclasses.replace(plain, backgrounds=[white]), plan)
    assert len(without) == len(mixed) == 4
    brightness = [np.mean([batches[step].pictures.float().mean() for step in range(4)]) for batches in (without, mixed)]
    assert brightness[1] > brightness[0] + 3


def heads():
    yield AnchorFreeHead(8, 2, stride=8), [(8, 8)]
    for loss in (giou, ciou, eiou):
        yield AnchorHead((8, 8, 8), 2, loss), [(8, 8), (8, 16), (8, 32)]
    head = RegionHead(2)
    head.roi_heads.box_head = nn.Sequential(nn.Flatten(), nn.Linear(256 * 49, 16), nn.Linear(16, 1024))  # For speed.
    yield head, [(256, 8), (256, 16), (256, 32)]


@pytest.mark.parametrize(("head", "shapes"), list(heads()), ids=["free", "giou", "ciou", "eiou", "regions"])
def test_each_heads_loss_leads_its_guesses_to_the_objects(head, shapes):
    torch.manual_seed(0)
    levels = [torch.randn(2, width, 64 // stride, 96 // stride, requires_grad=True) for width, stride in shapes]
    boxes = torch.tensor([[[10.0, 18, 46, 40], [60, 8, 90, 60]], [[0, 0, 0, 0], [0, 0, 0, 0]]])
    steps, rate = (60, 3e-4) if isinstance(head, RegionHead) else (200, 0.01)
    optimiser = torch.optim.Adam([{"params": levels, "lr": 0.05}, {"params": head.parameters()}], lr=rate)
    for _ in range(steps):
        optimiser.zero_grad()
        sum(head.losses(levels, boxes, torch.tensor([[1, 0], [0, 0]])).values()).backward()
        optimiser.step()
    guesses, scores = head.eval()(levels)
    for truth, label in zip(boxes[0], (1, 0)):
        assert overlap(guesses[0, scores[0, :, label].argmax()], truth) > 0.55
    assert scores[0].amax(dim=0).min() > 0.5 > scores[1].max()


def test_eiou_charges_for_each_sides_error():
    truth, wide = torch.tensor([[0.0, 0, 4, 4]]), torch.tensor([[-2.0, 0, 6, 4]])
    assert (eiou(truth, truth).item(), eiou(wide, truth).item()) == pytest.approx((0, 0.5 + 0.25), abs=1e-5)


def test_k_means_finds_the_sizes_in_the_data():
    sizes = torch.tensor([[80.0, 200], [10, 10], [60, 15]])
    assert k_means_anchors(sizes.repeat(9, 1), 3).numpy() == pytest.approx(sizes[[1, 2, 0]].numpy(), rel=0.05)


@pytest.mark.parametrize("arch", RECIPES)
def test_a_network_trains_exports_and_runs_in_the_detectors_batches(tmp_path, stills, arch):
    trainer = Trainer(read_dataset(stills), Plan(arch, 1, (96, 64), 4, pretrained=False), tmp_path / "checkpoint")
    before = copy.deepcopy(trainer.network.state_dict())
    assert list(itertools.islice(trainer.steps(), 3)) == [1, 2, 3]
    network = trainer.network
    unmoved = [name for name, weights in network.named_parameters() if torch.equal(weights, before[name])]
    assert len(unmoved) < 0.1 * len(before), unmoved
    pictures = trainer.batches[5].pictures[:3].repeat(1, 2, 1, 1)  # Neither the batch nor the shape of the export.
    torch.optim.swa_utils.update_bn(
        [trainer.batches[step].pictures.repeat(1, 2, 1, 1) for step in (3, 4, 5)], Levels(network)
    )
    info = ModelInfo(arch=arch, labels=("a",), input_size=(96, 64), threshold=0.4, training_data="none")
    export(network, info, tmp_path / "m.onnx")

    model = ModelStore(tmp_path, "cpu").get("m.onnx")
    output, expected = model.infer(pictures.numpy()), Deployed(network).eval()(pictures).detach().numpy()
    # Sorted, since Faster R-CNN orders its regions by scores that may tie.
    assert np.mean(np.isclose(np.sort(output), np.sort(expected), atol=0.02, rtol=5e-3)) > 0.98
    fitted = [Fitted.still(picture, model) for picture in pictures.numpy()]
    for together, alone in zip(detect(fitted, 0), (detect([each], 0)[0] for each in fitted)):
        assert together.scores[0] == pytest.approx(alone.scores[0], abs=1e-3)

    stored, weights = read_weights(tmp_path / "m.onnx")
    assert stored == info
    assert all(torch.equal(weights[name], value) for name, value in network.state_dict().items() if value.ndim)
    assert b".py" not in (tmp_path / "m.onnx").read_bytes()[:50_000]
    assert explain(network, pictures[0].numpy(), 0.4).grad_cam.shape == (128, 96)


class Levels(nn.Module):
    """All of a network that has batch norms, apart from an anchor-free head's."""

    def __init__(self, network):
        super().__init__()
        self.parts, self.forward = nn.ModuleList([network.backbone, network.neck]), network.levels


def test_a_pruned_model_still_finds_the_lumps_and_its_file_can_be_trained_further(tmp_path, stills):
    info, weights = read_weights(BUNDLED / "lumps.onnx")
    dataset, again = read_dataset(stills), RECIPES["swift"].build(1, False).eval()
    plan = Plan("swift", 2, info.input_size, pruned_share=0.15)
    narrow = Trainer(dataset, plan, tmp_path / "checkpoint", weights).average
    export(narrow, info, tmp_path / "narrow.onnx")
    assert (tmp_path / "narrow.onnx").stat().st_size < 0.9 * (BUNDLED / "lumps.onnx").stat().st_size
    models = [ModelStore(tmp_path, "cpu").get(name) for name in ("lumps", "narrow.onnx")]
    found = [detect([Fitted.still(read_image(s.image), model) for s in dataset.val], 0.01) for model in models]
    whole, pruned = (score(dataset.val, each, ("lump",))[0].ap50 for each in found)
    assert pruned > whole - 0.06 > 0.7
    load_matching(again, read_weights(tmp_path / "narrow.onnx")[1])
    pictures = torch.randint(0, 256, (2, 64, 96, 3), dtype=torch.uint8)
    assert torch.allclose(again.levels(pictures)[0], narrow.levels(pictures)[0], atol=1e-3)
    with pytest.raises(SeamwatchError, match="MobileNetV3"):
        prune(RECIPES["yolov5s"].build(1, False), 0.3, [pictures])


def test_faster_r_cnn_keeps_its_backbones_statistics_in_training():
    network = RECIPES["fasterrcnn-cbam"].build(1, False).train()
    network.levels(torch.zeros(2, 64, 64, 3, dtype=torch.uint8))
    variances = [layer.running_var for layer in network.backbone.modules() if isinstance(layer, nn.BatchNorm2d)]
    assert torch.cat(variances).unique().tolist() == [1]


def test_yolov5s_has_its_published_size():
    assert sum(weights.numel() for weights in RECIPES["yolov5s"].build(80, False).parameters()) == 7_276_605


def test_a_resumed_run_goes_on_unchanged(tmp_path, stills):
    dataset, plan = read_dataset(stills), Plan("swift", 2, (96, 64), pretrained=False)
    undisturbed, interrupted = (Trainer(dataset, plan, tmp_path / name) for name in "ab")
    assert list(undisturbed.steps()) == [1, 2, 3, 4]
    next(interrupted.steps())
    interrupted.save()
    resumed = Trainer(dataset, plan, tmp_path / "b")
    assert list(resumed.steps()) == [2, 3, 4]
    assert resumed.losses == [pytest.approx(losses, rel=1e-4) for losses in undisturbed.losses]
    with pytest.raises(SeamwatchError, match="other settings or data"):
        Trainer(dataset, Plan("swift", 3, (96, 64)), tmp_path / "b")


def test_scores_of_a_known_case():
    boxes = np.array([[0, 0, 0.2, 0.2], [0.5, 0.5, 0.9, 0.9], [0.3, 0, 0.4, 0.1]])
    found = Detections(boxes=[*boxes[0], 0.6, 0, 0.8, 0.2, *boxes[1]], scores=[0.9, 0.7, 0.3], classes=[0, 0, 0])
    overall, classes = score([Sample(None, boxes, np.array([0, 0, 1]))], [found], ("a", "b", "unused"))
    assert list(classes) == ["a", "b"]
    assert list(classes["a"].figures(0.5).values()) == pytest.approx([50, 50, 50, 50, 50, 83.5, 83.5])
    assert (classes["b"].ap50, overall.figures(0.2)["f1"], overall.best_threshold()) == (
        0,
        66.7,
        pytest.approx(0.22, abs=0.011),
    )
    assert score([Sample(None, boxes, np.array([0, 0, 1]))], [Detections()], ("a", "b"))[0].ap50 == 0


def test_dehazing_undoes_dust_and_enhancement_raises_contrast(stills):
    clear = read_image(stills / "images/train/4.jpg") * np.array([1, 1, 0], np.uint8)
    clear[:20] = 200
    dusty = (0.4 * clear + 0.6 * 200).astype(np.uint8)
    assert np.abs(dehaze(dusty) - clear.astype(int)).mean() < 0.45 * np.abs(dusty - clear.astype(int)).mean()
    assert fuzzy_contrast(dusty).std() > 1.3 * dusty.std()
    for level in (0, 255):
        flat = np.full((1, 3, 3), level, np.uint8)
        assert np.abs(enhanced(flat, ["dehaze", "enhance"]) - flat.astype(int)).max() <= 1


def test_the_road_from_footage_to_a_model(tmp_path, flow_clip, demo_clip, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    frames, model = tmp_path / "帧", tmp_path / "m.onnx"
    assert "model-labelled" in seamwatch("dataset", demo_clip, flow_clip, "--out", frames, "--frames", 24).stdout
    dataset = read_dataset(frames)
    assert [{s.image.name[:6] for s in split} for split in (dataset.train, dataset.val)] == [{"1-demo"}, {"2-flow"}]
    assert "could be overwritten" in refusal("dataset", flow_clip, "--out", frames)

    options = ["--from", "lumps", "--epochs", 2, "--dehaze", "--simulated", 2, "--credit", "Pit 3"]
    assert "On val: AP50" in seamwatch("train", frames, "--out", model, "--rename", "lump=大块", *options).stdout
    info, _ = read_weights(model)
    assert (info.labels, info.preprocessing) == (("大块",), ("dehaze", "letterbox"))
    assert info.training_data.startswith("Pit 3: 19 pictures, and 2 simulated. Before that: ")
    assert "training loss" in (tmp_path / "m.loss.svg").read_text()
    picture = read_image(dataset.val[0].image)
    fitted = Fitted.still(picture, ModelStore(tmp_path, "cpu").get("m.onnx"))
    assert np.array_equal(fitted.picture, fitted.letterbox.pad(dehaze(shrink(picture, fitted.letterbox.fitted))))

    assert "--rename lump=大块" in refusal("evaluate", frames, "--model", model)
    seamwatch("evaluate", frames, "--model", model, "--rename", "lump=大块", "--out", tmp_path)
    assert json.loads((tmp_path / "scores.json").read_text())["classes"]["大块"]["ap50"] > 70
    assert "大块: AP50" in (tmp_path / "curves.svg").read_text()
    seamwatch("explain", dataset.val[0].image, "--model", model, "--out", tmp_path / "maps")
    assert [read_image(sheet).shape for sheet in (tmp_path / "maps").iterdir()] == [(720, 1920, 3)]
    seamwatch("run", write_site(tmp_path, {"source": flow_clip, "model": "m.onnx"}), "--out", tmp_path / "run")
    assert [event["label"] for event in read_events(tmp_path / "run", "count")] == ["大块"] * 3


def test_grad_cam_is_hot_on_the_lumps(stills):
    info, weights = read_weights(BUNDLED / "lumps.onnx")
    load_matching(network := RECIPES["swift"].build(1, False), weights)
    sample = next(sample for sample in read_dataset(stills).train if len(sample.boxes) == 2)
    maps = explain(network, shrink(read_image(sample.image), (320, 192)), info.threshold)
    y, x = np.unravel_index(maps.grad_cam.argmax(), (192, 320))
    assert any(left < x / 320 < right and top < y / 192 < bottom for left, top, right, bottom in sample.boxes)
    assert list(maps.features) == [8, 16, 32]
