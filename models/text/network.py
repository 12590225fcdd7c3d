"""The tagger: word vectors, two bidirectional GRU layers, and for each word the scores of what `labels.Row` holds.

src/unimate/prompt/tagger.rs is its twin.
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from grammar import MANNERS
from labels import FLAGS, Row
from lexicon import WIDTH, Lexicon
from pairs import Link

STATE = 72
HIDDEN = 160
LAYERS = 2
DIRECTIONS = ("forward", "backward")
# How often a word is seen as the teacher alone gives it, so that words outside the phrase lists are read too.
OFFSET_DROPOUT = 0.15
DROPOUT = 0.1

Weights = dict[str, jax.Array]
# Sentences packed into rows, each field shaped (position, row), with a gap after every sentence.
Batch = Row[jax.Array]


def initial(lexicon: Lexicon, roles: int) -> Weights:
    random = np.random.default_rng(0)
    shapes = {"hidden": (HIDDEN, 2 * STATE + WIDTH), "scores": (roles + len(Link) + FLAGS + 1, HIDDEN)}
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
    weights["scores.bias"][-FLAGS - 1 : -1] = -4  # flags are rare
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
    ends = scores.shape[-1] - np.array([len(Link) + FLAGS + 1, FLAGS + 1, 1])
    roles, links, flags, ahead = jnp.split(scores, ends, -1)
    choice, either = optax.softmax_cross_entropy_with_integer_labels, optax.sigmoid_binary_cross_entropy
    bits = batch.flags[..., None] >> jnp.arange(FLAGS) & 1
    has_manner = bits[..., : len(MANNERS)].any(-1)
    # The manners count fully, and the flag that only chooses the words to quote counts least.
    flag_weights = jnp.array([1.0] * len(MANNERS) + [0.5, 0.15])
    losses = (
        choice(roles, batch.role)
        + choice(links, batch.link) * (batch.role > 0)
        + either(flags, bits) @ flag_weights
        + either(ahead[..., 0], batch.looks_ahead) * has_manner
    )
    return jnp.sum(losses * batch.is_word) / jnp.sum(batch.is_word)
