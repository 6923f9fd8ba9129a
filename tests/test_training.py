import itertools
import shutil

import numpy as np
import pytest
import torch
from helpers import refusal, seamwatch
from hypothesis import given
from hypothesis import strategies as st

from seamwatch.errors import SeamwatchError
from seamwatch.model_info import ModelInfo
from seamwatch_cli.simulator.stills import write_stills
from seamwatch_detector.model_store import ModelStore
from seamwatch_training.augment_geometry import Labelled, mosaic, reframe
from seamwatch_training.datasets import read_dataset
from seamwatch_training.export import Deployed, export
from seamwatch_training.loss import detection_loss
from seamwatch_training.networks import RECIPES
from seamwatch_training.networks.detector import Guesses
from seamwatch_training.trainer import Plan, Trainer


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
    parts = [reframe(source, (320, 192), rng, boldly=True) for _ in range(4)]
    for scene in (parts[0], mosaic(parts, rng)):
        red = scene.picture[..., 0].astype(int) - scene.picture[..., 1] > 127
        for left, top, right, bottom in scene.boxes.round().astype(int):
            assert red[top:bottom, left:right].mean() > 0.3
    if len(parts[0].boxes) and parts[0].boxes.min() > 0 and (parts[0].boxes[0, 2:] < (320, 192)).all():
        rows, columns = np.nonzero(parts[0].picture[..., 0].astype(int) - parts[0].picture[..., 1] > 127)
        assert parts[0].boxes[0] == pytest.approx(
            [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=1.5
        )


def test_the_loss_leads_guesses_to_the_object():
    cells = torch.cartesian_prod(torch.arange(8.0), torch.arange(8.0)) * 8 + 4
    boxes = torch.cat([cells - 10, cells + 10], dim=1)[None].requires_grad_()
    logits = torch.full((1, 64, 2), -3.0, requires_grad=True)
    truth = torch.tensor([[[10.0, 18, 46, 40], [0, 0, 0, 0]]])
    optimiser = torch.optim.Adam([boxes, logits], lr=0.2)
    for _ in range(300):
        optimiser.zero_grad()
        detection_loss(Guesses(boxes, logits, cells), truth, torch.tensor([[1, 0]])).backward()
        optimiser.step()
    score, best = logits[0, :, 1].sigmoid().max(dim=0)
    assert score > 0.8 > 0.05 > logits[0, :, 0].sigmoid().max()
    assert boxes[0, best].tolist() == pytest.approx(truth[0, 0].tolist(), abs=1)


@pytest.mark.parametrize("arch", RECIPES)
def test_an_export_matches_pytorch_at_any_batch_and_shape(tmp_path, arch):
    torch.manual_seed(0)
    network = RECIPES[arch](2, False)
    for _ in range(30):  # Settles the batch norms.
        network(torch.randint(0, 255, (2, 64, 64, 3), dtype=torch.uint8))
    info = ModelInfo(arch=arch, labels=("a", "b"), input_size=(96, 64), threshold=0.4, training_data="none")
    export(network, info, tmp_path / "m.onnx")
    model = ModelStore(tmp_path, "cpu").get("m.onnx")
    pictures = torch.randint(0, 255, (3, 160, 96, 3), dtype=torch.uint8)
    assert model.infer(pictures.numpy()) == pytest.approx(Deployed(network).eval()(pictures).detach().numpy(), abs=1e-2)
    assert (model.labels, model.threshold) == (("a", "b"), 0.4)
    assert b".py" not in (tmp_path / "m.onnx").read_bytes()[:50_000]


def test_a_resumed_run_goes_on_unchanged(tmp_path, stills):
    dataset, plan = read_dataset(stills), Plan("swift", 2, (96, 64), pretrained=False)
    undisturbed = list(Trainer(dataset, plan, tmp_path / "a").steps())
    first_epoch = list(itertools.islice(Trainer(dataset, plan, tmp_path / "b").steps(), 2))
    assert first_epoch + list(Trainer(dataset, plan, tmp_path / "b").steps()) == pytest.approx(undisturbed, rel=1e-4)
    with pytest.raises(SeamwatchError, match="other settings or data"):
        Trainer(dataset, Plan("swift", 3, (96, 64)), tmp_path / "b")


def test_train_writes_a_model_that_the_detector_loads(tmp_path, stills):
    options = ["--epochs", 1, "--simulated", 2, "--no-pretrained", "--credit", "Pit 3"]
    assert "On val: AP50" in seamwatch("train", stills, "--out", tmp_path / "m.onnx", *options).stdout
    assert ModelStore(tmp_path, "cpu").get("m.onnx").labels == ("lump",)
    assert b"Pit 3: 32 pictures, and 2 simulated" in (tmp_path / "m.onnx").read_bytes()
    assert "data.yaml: No such file" in refusal("train", tmp_path, "--out", tmp_path / "m.onnx")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 0.5 0.5 0.1 0.1", "class 1 is not among"),
        ("0 320 180 50 50", "in fractions"),
        ("0 0,5 0,5 0,1 0,1", "expected"),
    ],
)
def test_a_bad_label_is_named_by_file_and_line(tmp_path, stills, line, message):
    shutil.copytree(stills, tmp_path / "set")
    (tmp_path / "set/labels/train/3.txt").write_text(f"\ufeff0 0.5 0.5 0.1 0.1\r\n{line}\r\n")
    with pytest.raises(SeamwatchError, match=f"3.txt, line 2: .*{message}"):
        read_dataset(tmp_path / "set")
