"""SigLIP's image tower from the hub's weights. keras-hub has the layers, but no loader for these files."""

from pathlib import Path
from typing import Any

import numpy as np
from keras_hub.models import SigLIPVisionEncoder
from safetensors import safe_open


def vision_tower(folder: Path, config: dict[str, Any], pretrained: bool) -> Any:
    size = config.get("image_size", 224)
    tower = SigLIPVisionEncoder(
        config.get("patch_size", 16),
        config.get("hidden_size", 768),
        config.get("num_hidden_layers", 12),
        config.get("num_attention_heads", 12),
        config.get("intermediate_size", 3072),
        image_shape=(size, size, 3),
    )
    if pretrained:
        with safe_open(folder / "model.safetensors", "np") as file:
            _load(tower, lambda name: file.get_tensor(f"vision_model.{name}"))
    return tower


def _load(tower: Any, tensor: Any) -> None:
    def pair(name: str) -> tuple[np.ndarray, np.ndarray]:
        return tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def put(layer: Any, weight: np.ndarray, bias: np.ndarray) -> None:
        """PyTorch keeps a matrix as (out, in), and Keras as (in, out), split by head."""
        for variable, value in zip(layer.weights, (weight.T, bias), strict=True):
            variable.assign(value.reshape(variable.shape))

    def attention(layer: Any, projections: list[tuple[np.ndarray, np.ndarray]]) -> None:
        parts = (layer.query_dense, layer.key_dense, layer.value_dense, layer.output_dense)
        for part, projection in zip(parts, projections, strict=True):
            put(part, *projection)

    def perceptron(layer: Any, name: str) -> None:
        put(layer.fc1, *pair(f"{name}.mlp.fc1"))
        put(layer.fc2, *pair(f"{name}.mlp.fc2"))

    kernel, bias = pair("embeddings.patch_embedding")
    tower.embedding.patch_embedding.set_weights([kernel.transpose(2, 3, 1, 0), bias])
    tower.embedding.position_embedding.set_weights([tensor("embeddings.position_embedding.weight")])
    for number, layer in enumerate(tower.encoder_layers):
        name = f"encoder.layers.{number}"
        attention(layer.self_attn, [pair(f"{name}.self_attn.{part}_proj") for part in ("q", "k", "v", "out")])
        put(layer.layer_norm1, *pair(f"{name}.layer_norm1"))
        put(layer.layer_norm2, *pair(f"{name}.layer_norm2"))
        perceptron(layer.mlp, name)
    put(tower.post_layer_norm, *pair("post_layernorm"))
    tower.head.probe.assign(tensor("head.probe"))
    packed = (np.split(tensor(f"head.attention.in_proj_{part}"), 3) for part in ("weight", "bias"))
    attention(tower.head.attention, [*zip(*packed, strict=True), pair("head.attention.out_proj")])
    put(tower.head.layer_norm, *pair("head.layernorm"))
    perceptron(tower.head.mlp, "head")
