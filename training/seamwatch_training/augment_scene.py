"""Changes what a picture shows: other objects, of other shades, among other things, under a camera's captions."""

import cv2
import numpy as np

from seamwatch.arrays import Floats, Ints, Picture
from seamwatch.geometry import areas, centres, intersections
from seamwatch_training.augment_geometry import Labelled

LEAST_SIDE = 8
CAPTION_LETTERS = list("0123456789012345:-/ ABCDEFGHKMPRSTW")


def transplant(donor: Labelled, target: Labelled, rng: np.random.Generator) -> Labelled:
    """Blend one of the donor's objects in beside one of the target's: a crowd, which real data seldom shows."""
    if not len(donor.boxes) or not len(target.boxes):
        return target
    index = rng.integers(len(donor.boxes))
    left, top, right, bottom = donor.boxes[index].astype(int)
    neighbour = target.boxes[rng.integers(len(target.boxes))][None]
    own = np.array([right - left, bottom - top])
    if own.min() < LEAST_SIDE:
        return target
    size = np.maximum(own * np.sqrt(areas(neighbour)[0] / own.prod()) * rng.uniform(0.7, 1.2), LEAST_SIDE).astype(int)
    direction = np.exp(2j * np.pi * rng.random()) * rng.uniform(0.8, 1.8) * size.mean()
    x, y = (centres(neighbour)[0] + (direction.real, direction.imag) - size / 2).astype(int)
    box = np.array([[x, y, x + size[0], y + size[1]]], float)
    hidden = intersections(box, target.boxes)[0] / areas(target.boxes)
    if min(x, y) < 0 or (box[0, 2:] > target.picture.shape[1::-1]).any() or hidden.max() > 0.3:
        return target
    patch, opacity = cv2.resize(donor.picture[top:bottom, left:right], size.tolist()), _blob(size, rng)
    picture = target.picture.copy()
    place = picture[y : y + size[1], x : x + size[0]]
    place[:] = place * (1 - opacity) + patch * opacity
    return Labelled(picture, np.vstack([target.boxes, box]), np.append(target.classes, donor.classes[index]))


def reshade(scene: Labelled, rng: np.random.Generator) -> Labelled:
    """Make objects lighter or darker against their surroundings, which is what differs most between seams."""
    picture = scene.picture.copy()
    for left, top, right, bottom in scene.boxes.astype(int).tolist():
        place = picture[top:bottom, left:right]
        if min(place.shape[:2]) >= LEAST_SIDE and rng.random() < 0.6:
            # Shadows are spared, so the change follows the object's own outline and not the box's.
            grey = place.mean(axis=2, keepdims=True, dtype=np.float32)
            lit = np.clip(0.7 + (grey - grey.mean()) / (grey.std() + 1), 0, 1)
            gain = np.exp(rng.uniform(-0.5, 1.2) * lit * _blob(np.array(place.shape[1::-1]), rng))
            place[:] = np.minimum(place * gain, 255)
    return Labelled(picture, scene.boxes, scene.classes)


def clutter(scene: Labelled, background: Picture, rng: np.random.Generator) -> Labelled:
    """Put another picture on the far side of a line that passes every object by."""
    size = np.array(scene.picture.shape[1::-1])
    normal = np.array([np.cos(angle := rng.uniform(0, 2 * np.pi)), np.sin(angle)])
    reach = (scene.boxes[:, [0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 2) @ normal).max(initial=size @ normal / 2)
    edge = (reach + rng.uniform(0.02, 0.2) * size.min()) * normal
    along, away = 2 * size.max() * normal[::-1] * (1, -1), 2 * size.max() * normal
    beyond = np.zeros(size[::-1], np.uint8)
    cv2.fillConvexPoly(
        beyond, np.array([edge - along, edge + along, edge + along + away, edge - along + away], np.int32), (1,)
    )
    other = cv2.resize(background, size.tolist())
    grey = rng.uniform(0.3, 1)  # Mines are drab, and colour alone must not give a background away.
    other = cv2.transform(other, ((1 - grey) * np.eye(3) + grey / 3) * rng.uniform(0.4, 1.1))
    return Labelled(np.asarray(cv2.copyTo(other, beyond, scene.picture.copy())), scene.boxes, scene.classes)


def caption(picture: Picture, rng: np.random.Generator) -> Picture:
    """Burn in a line of text, as a camera does its clock and name."""
    text, (height, width) = "".join(rng.choice(CAPTION_LETTERS, rng.integers(4, 22))), picture.shape[:2]
    place = int(rng.uniform(-0.05, 0.7) * width), int(rng.choice([0.1, 0.95, rng.random()]) * height)
    colour = [(255, 255, 255), (0, 0, 0), rng.integers(0, 256, 3).tolist()][rng.choice([0, 0, 1, 2])]
    scale = rng.uniform(0.7, 1.6) * height / 600
    return np.asarray(
        cv2.putText(picture.copy(), text, place, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, int(rng.integers(1, 3)))
    )


def _blob(size: Ints, rng: np.random.Generator) -> Floats:
    """Return a rounded patch that fills a box and fades out at its sides."""
    across, down = (np.abs(np.linspace(-1, 1, side, dtype=np.float32)) ** 3 for side in size)
    return np.clip((1.03 - np.cbrt(across + down[:, None])) * rng.uniform(4, 12), 0, 1)[..., None]
