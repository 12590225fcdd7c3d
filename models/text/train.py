"""Trains the prompt reader: python train.py CORPUS/clips.jsonl text.safetensors"""

import argparse
import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from safetensors.numpy import save_file

import labels
import network
from grammar import UNKNOWN, Grammar, Word, parse, read_lists, written_words
from labels import GAP, Row
from lexicon import Floats, Lexicon, build, parts_of_speech, split
from network import Batch, Weights

FORMAT_VERSION = "1"
HERE = Path(__file__).parent
ROWS, POSITIONS = 32, 32
CAPTION_SHARE = 0.03
TEACHER_SCALE = 6.0
# A verb that the teacher puts this near an action's verb may be its synonym, so it is not taught as unknown.
NEAR = 0.5


def key_words(lists: dict[str, list[str]]) -> dict[str, set[str]]:
    """The words that can name each action."""
    keys: dict[str, set[str]] = {}
    for name, entries in lists.items():
        action, _, kind = name.partition(".")
        if kind in ("verb", "name") and action != UNKNOWN:
            starred = [item.choices for entry in entries for item in parse(name, entry) if "*" in item.marks]
            keys.setdefault(action, set()).update(*starred)
    return keys


def manner_words(lists: dict[str, list[str]]) -> set[str]:
    """The words that can ask for a manner."""
    items = (item for name, entries in lists.items() for entry in entries for item in parse(name, entry))
    return {choice for item in items if item.manners for choice in item.choices}


def open_lists(lexicon: Lexicon, lists: dict[str, list[str]]) -> dict[str, list[str]]:
    """Filler from the whole lexicon, so that no noun or adjective comes to stand for an action."""
    keys, written = set().union(*key_words(lists).values()), written_words(lists)
    parts = {lemma: parts_of_speech(lemma) for lemma in lexicon.lemmas if lemma not in keys}
    verbs = [lexicon.look_up(key)[0] for key in sorted(keys) if "VERB" in parts_of_speech(key)]
    nearness = dict(zip(lexicon.lemmas, (lexicon.vectors @ lexicon.vectors[verbs].T).max(axis=1), strict=True))
    nouns = [lemma for lemma in parts if "NOUN" in parts[lemma] and not (lemma in written and len(parts[lemma]) > 1)]
    plurals = [f"{noun}s" for noun in nouns[::3] if f"{noun}s" in lexicon.entries]
    manners = manner_words(lists)
    nouns = [noun for noun in nouns if noun not in manners]
    adverbs = [lemma for lemma in parts if "ADV" in parts[lemma] and lemma.endswith("ly") and lemma not in written]
    return {
        "any_noun": nouns + plurals,
        "any_adjective": [lemma for lemma in parts if "ADJ" in parts[lemma] and lemma not in written],
        "any_adverb": adverbs,
        "rare_verb": [v for v in parts if "VERB" in parts[v] and v not in written and nearness[v] < NEAR],
        # Nonsense, which the lexicon reads as it does any word that it lacks.
        "oov": ["qq"] * 8 + ["qqs", "qqs", "qqing"],
    }


def tagged_captions(clips: list[tuple[str, str]], lexicon: Lexicon, lists: dict[str, list[str]]) -> list[list[Word]]:
    """The plainest captions, with their verb tagged: it is the name of their clip's action, and no word is a manner."""
    keys, manners = key_words(lists), manner_words(lists) | {"and", "while", "then", ","}
    sentences = []
    for action, caption in clips:
        words = split(caption)
        lemmas = [lexicon.lemmas[lexicon.look_up(word)[0]] for word in words]
        is_plain = not any(word in manners or word.endswith(("ly", "ing")) for word in words)
        if is_plain and [lemma for lemma in lemmas if lemma in keys] == [action]:
            verb = lemmas.index(action)
            sentences.append([Word(w, action, is_naming=True) if at == verb else Word(w) for at, w in enumerate(words)])
    return sentences


def sentences(grammar: Grammar, captions: list[list[Word]]) -> Iterator[list[Word]]:
    """An endless stream, without any prompt of the held-out and development sets."""
    lines = [line for path in HERE.glob("*.tsv") for line in path.read_text(encoding="utf-8").splitlines()[1:]]
    reserved = {tuple(split(line.split("\t")[1])) for line in lines}
    while True:
        words = grammar.random.choice(captions) if grammar.random.random() < CAPTION_SHARE else grammar.sentence()
        if 0 < len(words) < POSITIONS and tuple(word.text for word in words) not in reserved:
            yield words


def batches(stream: Iterator[list[Word]], lexicon: Lexicon, roles: dict[str | None, int]) -> Iterator[Batch]:
    while True:
        rows: list[list[Row[int]]] = [[] for _ in range(ROWS)]
        misfits = 0
        while misfits < 4:
            words, row = next(stream), min(rows, key=len)
            if len(row) + len(words) > POSITIONS:
                misfits += 1
                continue
            row += [*labels.rows(words, lexicon, roles), GAP]
        yield Row(*np.array([(row + [GAP] * POSITIONS)[:POSITIONS] for row in rows], np.int32).T)


def fit(lexicon: Lexicon, data: Iterator[Batch], roles: int, steps: int) -> dict[str, Floats]:
    teacher = jnp.asarray(lexicon.vectors * TEACHER_SCALE)
    weights = network.initial(lexicon, roles)
    rate = optax.warmup_cosine_decay_schedule(0, 5e-3, 50, steps, 1e-4)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(rate, b2=0.99, weight_decay=0.02))

    def step(weights: Weights, state: optax.OptState, batch: Batch, index: int) -> tuple[Weights, object, jax.Array]:
        loss, gradients = jax.value_and_grad(network.loss)(weights, teacher, batch, jax.random.key(index))
        updates, state = optimiser.update(gradients, state, weights)
        updates["offsets"] *= 2  # each row is seen seldom
        return optax.apply_updates(weights, updates), state, loss

    state, compiled, losses = optimiser.init(weights), jax.jit(step, donate_argnums=(0, 1)), []
    for index in range(1, steps + 1):
        weights, state, loss = compiled(weights, state, next(data), index)
        losses.append(float(loss))
        if index % 500 == 0:
            print(f"step {index}: loss {np.mean(losses[-500:]):.4f}", flush=True)
    weights["lemmas"] = teacher.at[: lexicon.taught].add(weights.pop("offsets"))
    return {name: np.asarray(value) for name, value in weights.items()}


def save(path: Path, weights: dict[str, Floats], lexicon: Lexicon, texts: dict[str, list[str]]) -> None:
    tensors: dict[str, np.ndarray] = {
        **{name: np.frombuffer("\n".join(lines).encode(), np.uint8) for name, lines in texts.items()},
        "words.lemma": np.array([lemma for lemma, _ in lexicon.entries.values()], np.uint16),
        "words.form": np.array([form for _, form in lexicon.entries.values()], np.uint16),
    }
    matrices = {name: value for name, value in weights.items() if value.ndim == 2}
    scales = {f"{name}.scale": np.abs(value).max(axis=1).clip(1e-6) / 127 for name, value in matrices.items()}
    levels = {name: np.rint(m / scales[f"{name}.scale"][:, None]).astype(np.int8) for name, m in matrices.items()}
    save_file({**weights, **scales, **levels, **tensors}, path, {"rigline_text_version": FORMAT_VERSION})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=5000)
    arguments = parser.parse_args()

    clips = [json.loads(line) for line in arguments.clips.read_text(encoding="utf-8").splitlines()]
    clips = [clip for clip in clips if clip["split"] == "train"]
    captions = sorted({(clip["action"], caption) for clip in clips for caption in clip["captions"]})
    lists = read_lists(HERE / "phrases")
    lists["corpus_noun"] = sorted({" ".join(split(clip["noun"])) for clip in clips})
    written = written_words(lists) | {word for _, caption in captions for word in split(caption)}
    lexicon = build(written)

    grammar = Grammar(lists | open_lists(lexicon, lists), seed=0)
    actions = [action for action in grammar.actions if action != UNKNOWN]
    roles = {role: index for index, role in enumerate([None, UNKNOWN, *actions])}
    data = batches(sentences(grammar, tagged_captions(captions, lexicon, lists)), lexicon, roles)
    # Drawing a batch costs as much as learning from it, so each is used twice.
    data = cycle(islice(data, arguments.steps // 2))
    texts = {"actions": actions, "words": list(lexicon.entries), "name_parts": sorted(lists["name_part"])}
    save(arguments.output, fit(lexicon, data, len(roles), arguments.steps), lexicon, texts)


if __name__ == "__main__":
    main()
