"""COCO: a JSON file a split."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from seamwatch.errors import SeamwatchError
from seamwatch_training.datasets.folder import Folder, read_lines
from seamwatch_training.datasets.samples import Annotation, annotation, fractions

OTHER_TASKS = ("captions_", "person_keypoints_")


class _Image(BaseModel, coerce_numbers_to_str=True):
    id: str
    file_name: str
    width: float = 0
    height: float = 0


class _Object(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]
    iscrowd: bool = False


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: str
    name: str


class _File(BaseModel):
    images: list[_Image]
    annotations: list[_Object]
    categories: list[_Category]


def coco_files(folder: Folder) -> list[Path]:
    """A picture's own JSON file is another tool's."""
    return [p for p in folder.files(".json") if not folder.has_image(p.stem) and not p.name.startswith(OTHER_TASKS)]


def read_coco(folder: Folder, path: Path) -> list[Annotation]:
    try:
        content = _File.model_validate_json("\n".join(read_lines(path)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its text"
        raise SeamwatchError(f"{path} is not a COCO file of boxes: {place}: {first['msg']}") from None
    names = {category.id: category.name for category in content.categories}
    known = {image.id for image in content.images}
    if len(known) < len(content.images):
        raise SeamwatchError(f"{path}: two images have the same id")
    objects = defaultdict(list)
    for item in content.annotations:
        if item.image_id not in known or item.category_id not in names:
            raise SeamwatchError(f"{path}: image {item.image_id} or its category {item.category_id} is not listed")
        if not item.iscrowd:
            objects[item.image_id].append(item)
    annotations = []
    for entry in content.images:
        image, items = folder.image_for(path, entry.file_name), objects[entry.id]
        pixels = np.array([item.bbox for item in items]).reshape(-1, 2, 2).cumsum(axis=1)
        boxes = fractions(image, pixels, (entry.width, entry.height), path)
        annotations.append(annotation(image, boxes, [names[item.category_id] for item in items], path))
    return annotations
