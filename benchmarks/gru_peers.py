"""The GRU's peers: PyTorch's training baseline, and one-stream samplers in JAX, ONNX Runtime and PyTorch."""

from collections.abc import Callable, Mapping

import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from lm.arrays import Array, Floats, Ids
from lm.gru.scoring import inputs_for
from lm.gru.weights import EMBEDDING
from lm.text import START

UNITS = 256
STEPS, LANES, WINDOW = 1200, 32, 64
THREADS = 2

Tensors = Mapping[str, Array]
Sampler = Callable[[], object]


class TorchGru(torch.nn.Module):
    def __init__(self, symbols: int, units: int = UNITS, layers: int = 1) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(symbols, EMBEDDING)
        self.gru = torch.nn.GRU(EMBEDDING, units, layers)
        self.output = torch.nn.Linear(units, symbols)

    def forward(self, inputs: torch.Tensor, state: torch.Tensor | None = None) -> tuple[torch.Tensor, ...]:
        states, state = self.gru(self.embedding(inputs), state)
        return self.output(states), state

    @torch.inference_mode()
    def probabilities(self, targets: Ids) -> Floats:
        """Of each symbol of one document."""
        logits, _ = self(torch.from_numpy(inputs_for(targets)).long())
        return logits.double().softmax(1).numpy()[np.arange(len(targets)), targets]


def train_baseline(text: Ids, symbols: int, steps: int = STEPS) -> TorchGru:
    """AdamW at 0.008 with 3% warm-up and a linear decay over the last 70%, carrying the state."""
    torch.manual_seed(0)
    torch.set_num_threads(THREADS)
    model = TorchGru(symbols)
    optimizer = torch.optim.AdamW(model.parameters(), 0.008, (0.9, 0.99), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.03 * steps), 1, (steps - step) / (0.7 * steps))
    )
    ids = torch.from_numpy(text).long()
    places = torch.arange(LANES) * len(ids) // LANES + torch.arange(WINDOW + 1)[:, None]
    state = None
    for step in range(steps):
        batch = ids[(places + step * WINDOW) % len(ids)]
        logits, state = model(batch[:-1], state)
        state = state.detach()
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), batch[1:].flatten()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
    return model


def torch_sampler(model: TorchGru, length: int, temperature: float) -> Sampler:
    cell = torch.nn.GRUCell(EMBEDDING, UNITS)
    cell.load_state_dict({name.removesuffix("_l0"): value for name, value in model.gru.state_dict().items()})

    @torch.inference_mode()
    def sample() -> list[int]:
        torch.set_num_threads(1)
        noise = -torch.empty(length, model.output.out_features).exponential_().log() * temperature
        state, ids = torch.zeros(UNITS), [START]
        for gumbel in noise:
            state = cell(model.embedding.weight[ids[-1]], state)
            ids.append(int((model.output(state) + gumbel).argmax()))
        return ids

    return sample


def jax_sampler(weights: Tensors, length: int, temperature: float) -> Sampler:
    """One compiled `scan`, with the input weights folded into a table and the noise drawn beforehand."""
    table = weights["embedding.weight"] @ weights["gru.weight_ih_l0"].T + weights["gru.bias_ih_l0"]
    table, recurrent, output = map(
        jnp.asarray, (table, weights["gru.weight_hh_l0"], weights["output.weight"])
    )

    def step(carried: tuple[jax.Array, jax.Array], gumbel: jax.Array) -> tuple[object, jax.Array]:
        state, symbol = carried
        x_r, x_z, x_n = jnp.split(table[symbol], 3)
        s_r, s_z, s_n = jnp.split(recurrent @ state + weights["gru.bias_hh_l0"], 3)
        candidate = jnp.tanh(x_n + jax.nn.sigmoid(x_r + s_r) * s_n)
        state = candidate + jax.nn.sigmoid(x_z + s_z) * (state - candidate)
        symbol = jnp.argmax((output @ state + weights["output.bias"]) / temperature + gumbel)
        return (state, symbol), symbol

    @jax.jit
    def sample(key: jax.Array) -> jax.Array:
        noise = jax.random.gumbel(key, (length, len(table)))
        return jax.lax.scan(step, (jnp.zeros(UNITS), jnp.int32(START)), noise)[1]

    return lambda: sample(jax.random.key(0)).block_until_ready()


def onnx_sampler(weights: Tensors, length: int, temperature: float) -> Sampler:
    """One run of a graph with ONNX's own GRU operator for each character."""

    def reordered(name: str) -> Array:
        reset, update, candidate = np.split(weights[f"gru.{name}_l0"], 3)
        return np.concatenate([update, reset, candidate])[None]

    constants = {
        "embedding": weights["embedding.weight"],
        "W": reordered("weight_ih"),
        "R": reordered("weight_hh"),
        "B": np.concatenate([reordered("bias_ih"), reordered("bias_hh")], axis=1),
        "output": weights["output.weight"].T / np.float32(temperature),
        "bias": weights["output.bias"] / np.float32(temperature),
    }
    nodes = [
        helper.make_node("Gather", ["embedding", "symbol"], ["x"]),
        helper.make_node(
            "GRU", ["x", "W", "R", "B", "", "state"], ["", "next"], hidden_size=UNITS, linear_before_reset=1
        ),
        helper.make_node("MatMul", ["next", "output"], ["product"]),
        helper.make_node("Sum", ["product", "bias", "gumbel"], ["scores"]),
        helper.make_node("ArgMax", ["scores"], ["chosen"], axis=2, keepdims=0),
    ]
    symbols, value = len(constants["bias"]), helper.make_tensor_value_info
    graph = helper.make_graph(
        nodes,
        "step",
        [
            value("symbol", TensorProto.INT64, [1, 1]),
            value("state", TensorProto.FLOAT, [1, 1, UNITS]),
            value("gumbel", TensorProto.FLOAT, [symbols]),
        ],
        [value("chosen", TensorProto.INT64, [1, 1]), value("next", TensorProto.FLOAT, [1, 1, UNITS])],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def sample() -> list[Array]:
        state, ids = np.zeros((1, 1, UNITS), np.float32), [np.array([[START]])]
        for gumbel in np.random.default_rng(0).gumbel(size=(length, symbols)).astype(np.float32):
            symbol, state = session.run(None, {"symbol": ids[-1], "state": state, "gumbel": gumbel})
            ids.append(symbol)
        return ids

    return sample
