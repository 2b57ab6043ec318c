"""Image networks on Keras, from pixels between 0 and 255 to one vector an image."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from skewlab.base.files import read_json
from skewlab.data.images import open_image

BACKBONES = {
    "resnet18": "timm/resnet18.a1_in1k",
    "resnet50": "timm/resnet50.a1_in1k",
    "vgg16": "timm/vgg16.tv_in1k",
    "vit": "google/vit-base-patch16-224",
    "dinov2": "facebook/dinov2-small",
    "siglip": "google/siglip-base-patch16-224",
}
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
HALVES = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)


def pixels(sources: Any, size: int) -> np.ndarray:
    """From paths or arrays. Squeezed to a square and not cropped, since a title or a face may lie at the edge."""
    images = (Image.fromarray(each) if isinstance(each, np.ndarray) else open_image(each) for each in sources)
    return np.stack([np.asarray(image.resize((size, size), Image.Resampling.BICUBIC)) for image in images])


def family(folder: Path) -> str:
    return str(read_json(folder / "config.json").get("model_type", "timm"))


def image_network(folder: Path, size: int, pretrained: bool = True, largest: bool = False) -> Any:
    """TensorFlow must have been imported through `base.networks`. `largest` takes the maximum over the image."""
    import keras
    import keras_hub

    if family(folder) == "siglip":
        from skewlab.features.siglip import vision_tower

        backbone = vision_tower(folder, read_json(folder / "config.json")["vision_config"], pretrained)
    else:
        backbone = keras_hub.models.Backbone.from_preset(str(folder), pretrained, image_shape=(size, size, 3))
    mean, deviation = np.array(HALVES if family(folder) in ("vit", "siglip") else IMAGENET)
    images = keras.Input((size, size, 3))
    scaled = keras.layers.Rescaling((1 / 255 / deviation).tolist(), (-mean / deviation).tolist())(images)
    output = backbone({"images": scaled} if isinstance(backbone.input, dict) else scaled)
    if largest and len(output.shape) > 2:
        output = keras.ops.max(output, axis=tuple(range(1, len(output.shape) - 1)))
    elif len(output.shape) == 4:
        output = keras.layers.GlobalAveragePooling2D()(output)
    elif len(output.shape) == 3:
        output = output[:, 0]  # the class token
    return keras.Model(images, output)
