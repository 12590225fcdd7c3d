"""The tagger: word vectors, two bidirectional GRU layers, and for each word an action and a manner score.

src/unimate/prompt/tagger.rs is its twin.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from lexicon import WIDTH, Lexicon

STATE = 64
HIDDEN = 128
LAYERS = 2
DIRECTIONS = ("forward", "backward")
# How often a word is seen as the teacher alone gives it, so that words outside the phrase lists are read too.
OFFSET_DROPOUT = 0.15
DROPOUT = 0.1

Weights = dict[str, jax.Array]


class Batch(NamedTuple):
    """Sentences packed into rows, each field shaped (position, row), with a gap after every sentence."""

    lemma: jax.Array
    form: jax.Array
    tag: jax.Array
    is_manner: jax.Array
    is_word: jax.Array


def initial(lexicon: Lexicon, tags: int) -> Weights:
    random = np.random.default_rng(0)
    shapes = {"hidden": (HIDDEN, 2 * STATE + WIDTH), "scores": (tags + 1, HIDDEN)}
    for layer in range(LAYERS):
        for direction in DIRECTIONS:
            shapes[f"{direction}{layer}.input"] = (3 * STATE, 2 * STATE if layer else WIDTH)
            shapes[f"{direction}{layer}.state"] = (3 * STATE, STATE)
    weights: dict[str, np.ndarray] = {
        "offsets": np.zeros((lexicon.taught, WIDTH)),
        "forms": np.zeros((len(lexicon.forms), WIDTH)),
    }
    for name, (rows, columns) in shapes.items():
        weights[name] = random.normal(0, columns**-0.5, (rows, columns))
        weights[f"{name}.bias"] = np.zeros(rows)
    return {name: jnp.asarray(value, jnp.float32) for name, value in weights.items()}


def linear(weights: Weights, name: str, x: jax.Array) -> jax.Array:
    return x @ weights[name].T + weights[f"{name}.bias"]


def gru(weights: Weights, name: str, x: jax.Array, is_word: jax.Array) -> jax.Array:
    def step(state: jax.Array, inputs: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        new, old = jnp.split(inputs[0], 3, -1), jnp.split(linear(weights, f"{name}.state", state), 3, -1)
        reset, keep = jax.nn.sigmoid(new[0] + old[0]), jax.nn.sigmoid(new[1] + old[1])
        state = (keep * state + (1 - keep) * jnp.tanh(new[2] + reset * old[2])) * inputs[1][:, None]
        return state, state

    inputs = (linear(weights, f"{name}.input", x), is_word)
    return jax.lax.scan(step, jnp.zeros((x.shape[1], STATE)), inputs, reverse=name.startswith("backward"))[1]


def loss(weights: Weights, teacher: jax.Array, batch: Batch, key: jax.Array) -> jax.Array:
    offset_key, dropout_key = jax.random.split(key)
    has_offset = jax.random.bernoulli(offset_key, 1 - OFFSET_DROPOUT, (*batch.lemma.shape, 1))
    offsets = weights["offsets"].at[batch.lemma].get(mode="fill", fill_value=0)
    words = teacher[batch.lemma] + has_offset * offsets + weights["forms"][batch.form]
    words *= jax.random.bernoulli(dropout_key, 1 - DROPOUT, words.shape) / (1 - DROPOUT)
    x = words
    for layer in range(LAYERS):
        x = jnp.concatenate([gru(weights, f"{side}{layer}", x, batch.is_word) for side in DIRECTIONS], -1)
    scores = linear(weights, "scores", jax.nn.relu(linear(weights, "hidden", jnp.concatenate([x, words], -1))))
    tags = optax.softmax_cross_entropy_with_integer_labels(scores[..., :-1], batch.tag)
    manners = optax.sigmoid_binary_cross_entropy(scores[..., -1], batch.is_manner)
    return jnp.sum((tags + 0.5 * manners) * batch.is_word) / jnp.sum(batch.is_word)
