"""Why a rule may not be working. Their order gives their numbers in Modbus, so a new one goes at the end."""

REASONS = {
    "no_picture": "the camera gives no usable picture",
    "new_view": "it has not yet seen enough of this view",
    "no_motion": "nothing has been seen to flow",
    "no_texture": "the belt shows too little texture to tell running from stopped",
    "no_landmarks": "too little of the picture is fixed",
    "too_few_frames": "there are too few frames a second for this speed",
    "model_sees_nothing": "objects pass that the model does not find",
    "no_material_class": "the model has no class that counts as material",
    "no_pixels": "recorded detections have no picture",
    "unsteady_view": "the whole picture moves, and not as a belt does",
}
