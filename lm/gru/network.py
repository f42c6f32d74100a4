"""The whole network over a batch: embedding, GRU layers and softmax, forwards and backwards."""

from collections.abc import Sequence

import numpy as np

from lm.arrays import Ids
from lm.gru import cell
from lm.gru.activations import softmax
from lm.gru.matrix import Packed, Singles, sum_outer_products, zeros
from lm.gru.weights import Shape, Weights


class Network:
    """Weights laid out for multiplying. `paired` allows bfloat16 products; `learning` allows `backward`."""

    def __init__(self, weights: Weights, paired: bool = False, learning: bool = False) -> None:
        self.shape, self.paired = weights.shape, paired
        self.input = [Packed(layer.input.shape, paired, learning) for layer in weights.layers]
        self.state = [Packed(layer.state.shape, paired, learning) for layer in weights.layers]
        self.output = Packed(weights.output.shape, paired, learning)
        # The first layer's x depends on the character alone, so it is worked out once for each.
        self.table = zeros(self.shape.padded_symbols, 3 * self.shape.units)
        self.load(weights)

    def load(self, weights: Weights, state_masks: Sequence[Singles] = ()) -> None:
        """Take up new values. The masks drop recurrent connections (DropConnect, Merity et al. 2018)."""
        self.weights, self.state_masks = weights, state_masks
        for index, layer in enumerate(weights.layers):
            self.input[index].load(layer.input)
            self.state[index].load(layer.state * state_masks[index] if state_masks else layer.state)
        self.output.load(weights.output)
        self.output_bias = weights.prediction_bias()
        self.input[0].apply(weights.embedding, self.table)
        self.table += weights.layers[0].input_bias


class _Trace:
    """What one layer computed, in the names of `cell`."""

    def __init__(self, steps: int, lanes: int, units: int) -> None:
        self.state = zeros(lanes, units)
        self.x, self.s = zeros(steps, lanes, 3 * units), zeros(steps, lanes, 3 * units)
        self.before, self.after = zeros(steps, lanes, units), zeros(steps, lanes, units)


class Window:
    """The network unrolled over some steps of several lanes. Each `forward` goes on from the last."""

    def __init__(self, shape: Shape, steps: int, lanes: int) -> None:
        self.traces = [_Trace(steps, lanes, shape.units) for _ in range(shape.layers)]
        self.probabilities = zeros(steps * lanes, shape.padded_symbols)

    def forward(self, network: Network, inputs: Ids, masks: Sequence[Singles] = ()) -> Singles:
        """The distribution that follows each of `inputs.ravel()`. Masks drop each layer's outputs."""
        np.take(network.table, inputs, axis=0, out=self.traces[0].x, mode="clip")
        for index, (layer, trace) in enumerate(zip(network.weights.layers, self.traces, strict=True)):
            if index:
                network.input[index].apply(_rows(self.traces[index - 1].after), _rows(trace.x))
                trace.x += layer.input_bias
            panels = network.state[index].panels
            cell.forward(
                inputs, trace.x, panels, layer.state_bias, trace.state, trace.s, trace.before, trace.after
            )
            if masks:
                trace.after *= masks[index]
        network.output.apply(_rows(self.traces[-1].after), self.probabilities)
        softmax(self.probabilities, network.output_bias)
        return self.probabilities

    def learn(
        self, network: Network, inputs: Ids, targets: Ids, gradient: Weights, masks: Sequence[Singles] = ()
    ) -> float:
        """The summed loss, -ln P(target), whose gradient is written to `gradient`."""
        d_logits = self.forward(network, inputs, masks)
        chosen = np.arange(targets.size), targets.ravel()
        loss = -float(np.log(d_logits[chosen]).sum())
        d_logits[chosen] -= 1
        d_logits.sum(axis=0, out=gradient.output_bias)
        _through(network.output, _rows(self.traces[-1].after), d_logits, gradient.output)

        # From here on, each trace's `after` holds its own gradient.
        for index in reversed(range(len(self.traces))):
            trace, d_layer = self.traces[index], gradient.layers[index]
            if masks:
                trace.after *= masks[index]
            panels = network.state[index].transposed
            cell.backward(inputs, trace.x, panels, trace.s, trace.before, trace.after, d_layer.state_bias)
            sum_outer_products(_rows(trace.before), _rows(trace.s), d_layer.state, network.paired)
            if network.state_masks:
                np.multiply(d_layer.state, network.state_masks[index], out=d_layer.state)
            if index:
                below, d_x = _rows(self.traces[index - 1].after), _rows(trace.x)
            else:
                below, d_x = gradient.embedding, np.zeros_like(network.table)
                below[:] = network.weights.embedding
                cell.add_rows(_rows(trace.x), inputs.ravel(), d_x)
            d_x.sum(axis=0, out=d_layer.input_bias)
            _through(network.input[index], below, d_x, d_layer.input)
        return loss


def _through(matrix: Packed, inputs: Singles, d_outputs: Singles, d_matrix: Singles) -> None:
    """The chain rule through `outputs = inputs @ matrix`. `inputs` becomes its own gradient."""
    sum_outer_products(inputs, d_outputs, d_matrix, matrix.paired)
    matrix.apply_transposed(d_outputs, inputs)


def _rows(array: Singles) -> Singles:
    return array.reshape(-1, array.shape[-1])
