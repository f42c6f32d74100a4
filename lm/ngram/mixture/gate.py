"""The gate: a small network that decides, from the context alone, how far to trust each component.

    weights = softmax(prior + W2 · relu(W1 · clues + b1) + b2)        P(w) = Σ weights[k] · P_k(w)

Whatever the network does, the weights are positive and sum to 1, so the mixture is a distribution.
"""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Array

_HIDDEN = 32
_BATCH = 256
_EPOCHS = 8
_MOST_STEPS = 6000
_LEARNING_RATE = 0.01
_TOTAL_DECAY = 300.0  # Spread over the steps, so it is strongest where evidence is scarce.
_LEAST_SPREAD = 0.25  # A clue that hardly varied in training must not be magnified later.
_LIMIT = 30.0  # No component that has an opinion is ever silenced altogether.


@dataclass(frozen=True)
class Gate:
    centre: Array
    spread: Array
    layers: tuple[Array, Array, Array, Array]

    @classmethod
    def fit(cls, clues: Array, priors: Array, probabilities: Array) -> "Gate":
        """Maximise the likelihood of held-out events (one a row) with AdamW.

        Training starts from the priors and takes steps in proportion to the evidence, so with little
        held-out text, or none, the priors stand.
        """
        events, width = clues.shape
        random = np.random.default_rng(0)
        first = random.normal(0, width**-0.5, (width, _HIDDEN)).astype(np.float32)
        second = np.zeros((_HIDDEN, priors.shape[1]), np.float32)
        layers = (first, np.zeros_like(first[0]), second, np.zeros_like(second[0]))
        steps = min(_EPOCHS * (events // _BATCH), _MOST_STEPS)
        if not steps:
            return cls(np.zeros(width, np.float32), np.ones(width, np.float32), layers)

        gate = cls(clues.mean(axis=0), np.maximum(clues.std(axis=0), _LEAST_SPREAD), layers)
        means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        order = np.concatenate([random.permutation(events) for _ in range(steps * _BATCH // events + 1)])
        for step in range(steps):
            batch = order[step * _BATCH : (step + 1) * _BATCH]
            gradients = gate.gradients(clues[batch], priors[batch], probabilities[batch])
            rate = _LEARNING_RATE * (1 - step / steps)
            for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                layer *= 1 - rate * min(_TOTAL_DECAY / steps, 2)
                layer -= rate * mean / (np.sqrt(square / (1 - 0.99 ** (step + 1))) + 1e-8)
        return gate

    def weights(self, clues: Array, priors: Array) -> Array:
        """Each event's weights. A component whose prior is minus infinity gets none."""
        return self._forward(clues.astype(np.float64), priors)[2]

    def gradients(self, clues: Array, priors: Array, probabilities: Array) -> tuple[Array, ...]:
        """The gradient of the mean negative log likelihood, layer by layer."""
        inputs, hidden, weights = self._forward(clues, priors)
        shares = weights * probabilities
        shares /= shares.sum(axis=1, keepdims=True) + 1e-37
        error = (weights - shares) / len(clues)  # What was expected of each component, less what it gave.
        hidden_error = (error @ self.layers[2].T) * (hidden > 0)
        return inputs.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error, error.sum(axis=0)

    def _forward(self, clues: Array, priors: Array) -> tuple[Array, Array, Array]:
        first, first_bias, second, second_bias = self.layers
        inputs = (clues - self.centre) / self.spread
        hidden = np.maximum(inputs @ first + first_bias, 0)
        weights = np.exp(np.clip(hidden @ second + second_bias, -_LIMIT, _LIMIT) + priors)
        return inputs, hidden, weights / weights.sum(axis=1, keepdims=True)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.centre, self.spread, *self.layers))
