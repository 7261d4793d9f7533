"""Rewrite OpenAI's Whisper checkpoint for CTranslate2, in 8 bits. CTranslate2's own converter needs PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file

from facetracks.networks.recogniser import WHISPER_CONFIG, WHISPER_TOKENS, WHISPER_WEIGHTS

_LAYERS, _HEADS = 6, 8  # Of the base model's encoder, and of its decoder.

_Weights = dict[str, np.ndarray]


def read_vocabulary(models: Path) -> list[str]:
    """The tokens, in order of their ids."""
    tokenizer = json.loads((models / WHISPER_TOKENS.name).read_bytes())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    return sorted(ids, key=ids.__getitem__)


def convert_whisper(models: Path, target: Path) -> None:
    """Write the model into the existing folder `target`."""
    weights = {name.removeprefix("model."): array for name, array in load_file(models / WHISPER_WEIGHTS.name).items()}
    spec = WhisperSpec(_LAYERS, _HEADS, _LAYERS, _HEADS)
    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        _set_norm(stack.layer_norm, weights, f"{name}.layer_norm")
        for number, layer in enumerate(stack.layer):
            _set_layer(layer, weights, f"{name}.layers.{number}")
    _set_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _set_linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    config = json.loads((models / WHISPER_CONFIG.name).read_bytes())
    spec.config.suppress_ids = config["suppress_tokens"]
    spec.config.suppress_ids_begin = config["begin_suppress_tokens"]
    spec.config.alignment_heads = config["alignment_heads"]
    spec.config.lang_ids = sorted(config["lang_to_id"].values())
    spec.register_vocabulary(read_vocabulary(models))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _set_layer(layer: Any, weights: _Weights, name: str) -> None:
    _set_attention(layer.self_attention, weights, f"{name}.self_attn", ["q", "k", "v"], ["out"])
    if hasattr(layer, "attention"):
        _set_attention(layer.attention, weights, f"{name}.encoder_attn", ["q"], ["k", "v"], ["out"])
    _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    _set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    _set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _set_attention(attention: Any, weights: _Weights, name: str, *fused_projections: list[str]) -> None:
    _set_norm(attention.layer_norm, weights, f"{name}_layer_norm")
    for linear, projections in zip(attention.linear, fused_projections, strict=True):
        _set_linear(linear, weights, *(f"{name}.{projection}_proj" for projection in projections))


def _set_linear(linear: Any, weights: _Weights, *names: str) -> None:
    """Several layers are stacked into one. The keys' projection has no bias."""
    linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    no_bias = np.zeros(len(linear.weight) // len(names), np.float32)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _set_norm(norm: Any, weights: _Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
