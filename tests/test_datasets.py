"""Labelled folders as their tools really leave them."""

import json

import numpy as np
import pytest
from PIL import Image

from seamwatch.errors import SeamwatchError
from seamwatch.images import read_image
from seamwatch_training.datasets import read_dataset

BOX = [0.1, 0.2, 0.5, 0.6]
YOLO = "0 0.3 0.4 0.4 0.4\n"


def voc(size=(100, 50), box=(10, 10, 50, 30), name="煤", filename="elsewhere.png"):
    sides = "".join(f"<{tag}>{value}</{tag}>" for tag, value in zip(("xmin", "ymin", "xmax", "ymax"), box))
    return (
        f"<annotation><filename>{filename}</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>"
        f"<object><name>{name}</name><bndbox>{sides}</bndbox></object></annotation>"
    )


def coco(file_name, **changes):
    image = {"id": 7, "file_name": file_name, "width": 100, "height": 50}
    found = {"image_id": 7, "category_id": 3, "bbox": [10, 10, 40, 20], **changes}
    categories = [{"id": 0, "name": "unused parent"}, {"id": 3, "name": "煤"}]
    return json.dumps({"images": [image], "annotations": [found], "categories": categories})


def write(folder, files, orientation=1):
    """None stands for a 100x50 JPEG that is white within `BOX`."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            picture, exif = Image.new("L", (100, 50)), Image.Exif()
            picture.paste(255, (10, 10, 50, 30))
            exif[274] = orientation
            picture.save(path, "JPEG", exif=exif)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def both(*files):
    return {name.format(split): text for split in ("train", "val") for name, text in files}


PICTURES = both(("images/{}/皮带 1.jpg", None))
LABELS = both(("labels/{}/皮带 1.txt", YOLO))
LAYOUTS = {
    "data.yaml": {**PICTURES, **LABELS, "data.yaml": "\ufefftrain: images/train\r\nval: images/val\r\nnames: [煤]"},
    "paths of another computer": {
        **PICTURES,
        **LABELS,
        "data.yaml": "train: D:\\sets\\images\\train\nval: /home/me/images/val\nnames: {0: 煤}",
        "labels/train/classes.txt": "stale",
    },
    "Roboflow YOLO": {
        **both(("{}/images/a.rf.1.jpg", None), ("{}/labels/a.rf.1.txt", YOLO)),
        "data.yaml": "train: ../train/images\nval: ../val/images\ntest: ../test/images\nnames: [煤]",
        "README.roboflow.txt": "Exported",
    },
    "lists": {
        **PICTURES,
        **LABELS,
        "train.txt": "./images/train/皮带 1.jpg",
        "val.txt": "./images/val/皮带 1.jpg",
        "data.yaml": "train: train.txt\nval: val.txt\nnames: [煤]",
    },
    "outlines": {**PICTURES, **both(("labels/{}/皮带 1.txt", "0 .1 .2 .5 .3 .2 .6")), "classes.txt": "煤"},
    "LabelImg's default classes": both(
        ("{}/a.JPG", None), ("{}/a.txt", "2" + YOLO[1:]), ("{}/classes.txt", "dog\r\ncat\r\n煤\r\n")
    ),
    "LabelImg VOC with no split": {"1.jpg": None, "1.xml": voc(), "2.jpg": None, "2.xml": voc(), "._1.xml": "\0"},
    "a size of 0 and a wrong extension": both(("{}/煤.png", None), ("{}/煤.xml", voc(size=(0, 0)))),
    "pictures halved after labelling": both(("{}/a.jpg", None), ("{}/a.xml", voc((200, 100), (20, 20, 100, 60)))),
    "VOC": {
        **both(("JPEGImages/{}1.jpg", None), ("Annotations/{}1.xml", voc())),
        "ImageSets/Main/train.txt": "train1\r\n",
        "ImageSets/Main/val.txt": "val1\n\n",
    },
    "COCO": {
        **both(("{}2017/a.jpg", None), ("annotations/instances_{}2017.json", coco("a.jpg"))),
        "annotations/captions_val2017.json": "{}",
    },
    "Roboflow COCO": both(("{}/a.jpg", None), ("{}/_annotations.coco.json", coco("C:\\export\\a.png"))),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_alike(tmp_path, layout):
    dataset = read_dataset(write(tmp_path / "test sets", LAYOUTS[layout]))
    [train], [val] = dataset.train, dataset.val
    assert (dataset.labels, train.classes.tolist(), dataset.test) == (("煤",), [0], [])
    assert train.image != val.image
    assert np.vstack([train.boxes, val.boxes]) == pytest.approx(np.array([BOX, BOX]))


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("tool_turns_it", [False, True])
def test_a_box_stays_on_its_object_in_a_turned_photograph(tmp_path, orientation, tool_turns_it):
    write(tmp_path, {"a.jpg": None}, orientation)
    rows, columns = np.nonzero(read_image(tmp_path / "a.jpg")[..., 0] > 127)
    upright = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    [sample] = read_dataset(write(tmp_path, {"a.xml": voc((50, 100), upright) if tool_turns_it else voc()})).train
    assert sample.boxes[0] * (50, 100, 50, 100) == pytest.approx(upright)


def test_what_is_mended_or_assumed_is_said(tmp_path):
    files = {f"{n}.jpg": None for n in range(1, 6)} | {"classes.txt": "coal", "2.txt": "", "5.txt": YOLO}
    dataset = read_dataset(write(tmp_path, files | {"1.txt": "0 0.9 0.5 0.4 0.4\n1 0.5 0.5 0.2 0.2\n0 0.5 0.5 0 0"}))
    assert dataset.labels == ("class_1", "coal")
    assert [len(sample.boxes) for sample in dataset.train + dataset.val] == [2, 0, 0, 0, 1]
    assert dataset.train[0].boxes[0] == pytest.approx([0.7, 0.3, 1, 0.7])
    assert [note[:25] for note in dataset.notes] == [
        "2 pictures have no label ",
        "classes.txt lacks a name ",
        "there is no val split, so",
    ]
    assert read_dataset(tmp_path, {"class_1": "coal"}, known=("rock", "coal")).train[0].classes.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": YOLO + "0 320 180 50 50"}, "a.txt, line 2: a box must be in fractions"),
        ({"a.txt": "0 0,5 0,5 0,1 0,1"}, "a.txt, line 1: expected"),
        ({"a.txt": "0 nan 0.5 0.1 0.1"}, "a.txt, line 1: a box must be"),
        ({"a.txt": "1" + YOLO[1:], "data.yaml": "train: .\nnames: [x]"}, "a.txt, line 1: class 1 is not among"),
        ({"a.txt": YOLO, "data.yaml": "train: .\nnc: 1"}, "data.yaml: `names` is missing"),
        ({"a.txt": YOLO, "data.yaml": "train: gone\nnames: [x]"}, "data.yaml names gone"),
        ({"a.txt": YOLO, "classes.txt": "矸石".encode("gbk")}, "classes.txt is not UTF-8"),
        ({"a.txt": YOLO, "a.xml": voc()}, "a.txt both label a.jpg"),
        ({"a.xml": voc()[:-9]}, "a.xml is not well-formed"),
        ({"a.xml": voc(box=(1, 2, "", 4))}, "a.xml: the size and each object's"),
        ({"a.xml": voc(box=(200, 2, 300, 4))}, "a.xml: a box lies wholly outside"),
        ({"a.xml": voc(size=(64, 64))}, "a.xml labels a 64x64 picture"),
        ({"b.xml": voc()}, "b.xml labels elsewhere.png, but"),
        ({"a.xml": voc(), "a.jpg": "<html>"}, "a.jpg is not a picture"),
        ({"train.json": coco("a.jpg", category_id=9)}, "train.json: image 7 or its category 9"),
        ({"train.json": coco("a.jpg", bbox=[1])}, "train.json is not a COCO file of boxes: annotations.0.bbox"),
        ({"a.xml": voc(name=" ")}, "a.xml: the class name '' is empty"),
        ({"a.xml": voc(box=(1, 2, "nan", 4))}, "not a number"),
        ({}, "labels no object"),
    ],
)
def test_any_other_damage_is_named_by_file(tmp_path, files, message):
    with pytest.raises(SeamwatchError, match=message):
        read_dataset(write(tmp_path, {"a.jpg": None, **files}))
