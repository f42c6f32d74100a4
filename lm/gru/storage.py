"""Weights as safetensors, under the names and layout of PyTorch's Embedding, GRU and Linear."""

import json
from dataclasses import asdict

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from lm.errors import Refusal
from lm.gru.material import MOST_SYMBOLS
from lm.gru.matrix import Singles
from lm.gru.report import Check, Report
from lm.gru.tile import COLUMNS
from lm.gru.weights import MOST_LAYERS, MOST_UNITS, Shape, Weights
from lm.text import Vocabulary

FORMAT = 1
_KEY = "chattergram.gru"
_HEADER_START = 8  # Bytes that hold the header's length.


def tensors(weights: Weights) -> dict[str, Singles]:
    """Views of the weights, without their padding."""
    symbols = weights.shape.symbols
    named = {
        "embedding.weight": weights.embedding[:symbols],
        "output.weight": weights.output.T[:symbols],
        "output.bias": weights.output_bias[:symbols],
    }
    for index, layer in enumerate(weights.layers):
        for name, array in zip(("weight_ih", "bias_ih", "weight_hh", "bias_hh"), layer, strict=True):
            named[f"gru.{name}_l{index}"] = array.T
    return named


def save(vocabulary: Vocabulary, weights: Weights, report: Report) -> bytes:
    description = {
        "format": FORMAT,
        "alphabet": "".join(vocabulary.words),
        "units": weights.shape.units,
        "layers": weights.shape.layers,
        "report": asdict(report),
    }
    arrays = {name: np.ascontiguousarray(view, np.float16) for name, view in tensors(weights).items()}
    return safetensors.numpy.save(arrays, {_KEY: json.dumps(description)})


def load(data: bytes) -> tuple[Vocabulary, Weights, Report]:
    try:
        arrays = safetensors.numpy.load(data)
        header = data[_HEADER_START : _HEADER_START + int.from_bytes(data[:_HEADER_START], "little")]
        description = json.loads(json.loads(header)["__metadata__"][_KEY])
        if description["format"] != FORMAT:
            raise Refusal(
                f"This GRU is stored in format {description['format']!r:.20}, and this version reads format "
                f"{FORMAT}. Upgrade Chattergram, or train it again."
            )
        vocabulary = _vocabulary(description["alphabet"])
        weights = _weights(Shape(len(vocabulary), description["units"], description["layers"]), arrays)
        return vocabulary, weights, _report(**description["report"])
    except Refusal:
        raise
    except (SafetensorError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise Refusal("This is not a stored GRU, or it is damaged. Train it again.") from error


def _vocabulary(alphabet: str) -> Vocabulary:
    alphabet.encode()  # Half a surrogate pair would make output invalid.
    vocabulary = Vocabulary(alphabet)
    if len(set(alphabet)) < len(alphabet) or len(vocabulary) > MOST_SYMBOLS:
        raise ValueError("bad alphabet")
    return vocabulary


def _weights(shape: Shape, arrays: dict[str, np.ndarray]) -> Weights:
    if shape.units not in range(COLUMNS, MOST_UNITS + 1, COLUMNS) or not 1 <= shape.layers <= MOST_LAYERS:
        raise ValueError("bad sizes")
    weights = Weights(shape)
    views = tensors(weights)
    if _shapes(arrays) != _shapes(views):
        raise ValueError("bad arrays")
    for name, view in views.items():
        view[:] = arrays[name]
    weights = weights.rounded()
    if not np.isfinite(weights.flat).all():
        raise ValueError("bad numbers")
    return weights


def _shapes(arrays: dict[str, np.ndarray]) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}


def _report(curve: list[list[float]], kept: list[float] | None, notes: list[str], **rest: object) -> Report:
    checks = tuple(Check(*check) for check in curve)
    return Report(checks, Check(*kept) if kept else None, notes=tuple(notes), **rest)  # type: ignore[arg-type]
