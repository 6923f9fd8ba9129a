"""Shows a picture under other lamps, in dust, and through worse optics."""

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture


def relight(picture: Picture, rng: np.random.Generator, strength: float) -> Picture:
    """Change colour, exposure and sharpness at random, by more as `strength` goes from 0 to 1."""
    saturation = 0 if rng.random() < 0.25 * strength else 1 + strength * rng.uniform(-0.7, 0.7)
    colours = (saturation * np.eye(3) + (1 - saturation) / 3) * rng.lognormal(0, 0.07 * strength, (3, 1))
    if rng.random() < 0.15 * strength:
        colours = rng.permutation(colours)
    curve = np.linspace(0, 1, 256) ** np.exp(strength * rng.uniform(-0.55, 0.5))
    exposure = np.exp(strength * rng.uniform(-0.7, 0.55)) * (0.4 if rng.random() < 0.15 * strength else 1)
    tones = np.clip(255 * curve * exposure, 0, 255).astype(np.uint8)
    light = cv2.LUT(cv2.transform(picture, colours), tones).astype(np.float32)
    if rng.random() < 0.4 * strength:
        light *= np.exp(0.7 * (_patches(picture, rng) - 0.5) * 2)
    if rng.random() < 0.25 * strength:
        dust = rng.uniform(0.1, 0.65) * (0.5 + 0.5 * _patches(picture, rng))
        light += dust * (np.float32(rng.uniform(70, 210)) - light)
    if rng.random() < 0.3 * strength:
        light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 1.4), sigmaY=rng.uniform(0.3, 1.4)).astype(np.float32)
    if rng.random() < 0.3 * strength:
        light += rng.uniform(1, 7) * rng.standard_normal((*light.shape[:2], 1), dtype=np.float32)
    picture = np.clip(light, 0, 255).astype(np.uint8)
    if rng.random() < 0.25 * strength:
        _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 85))])
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return picture


def _patches(picture: Picture, rng: np.random.Generator) -> Floats:
    """Return a smooth field between 0 and 1."""
    return np.asarray(cv2.resize(rng.random((3, 4), dtype=np.float32), picture.shape[1::-1]), np.float32)[..., None]
