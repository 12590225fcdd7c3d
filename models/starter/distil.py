"""Makes `text.safetensors`, a vector for each English word, from a sentence encoder.

Usage: python distil.py WORD_LIST OUT
"""

import re
import sys
from pathlib import Path

import snowballstemmer
import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

TEACHER = "sentence-transformers/all-mpnet-base-v2"
WIDTH = 192
# A stored byte is this many parts of a vector's root mean square. The reader normalises each vector.
STEPS = 28
NUMBERS = ["45", "90", "180", "270", "360", "720"]


def stems(words: list[str]) -> list[list[str]]:
    """For each stem, its shortest word, and its -ing form if it has one: that form shows the teacher a verb."""
    stemmer = snowballstemmer.stemmer("english")
    groups: dict[str, list[str]] = {}
    for word in dict.fromkeys(words):
        groups.setdefault(stemmer.stemWord(word), []).append(word)
    forms = [(min(group, key=len), [word for word in group if word.endswith("ing")]) for group in groups.values()]
    return [list(dict.fromkeys([shortest, *ing[:1]])) for shortest, ing in forms]


def teach(words: list[str]) -> dict[str, torch.Tensor]:
    torch.set_grad_enabled(False)
    tokenizer, model = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16)
    by_length: dict[int, list[tuple[str, list[int]]]] = {}
    for word, tokens in zip(words, tokenizer(words)["input_ids"], strict=True):
        by_length.setdefault(len(tokens), []).append((word, tokens))
    vectors: dict[str, torch.Tensor] = {}
    for group in by_length.values():
        for start in range(0, len(group), 256):
            batch = group[start : start + 256]
            means = model(torch.tensor([tokens for _, tokens in batch])).last_hidden_state.float().mean(1)
            vectors |= {word: mean / mean.norm() for (word, _), mean in zip(batch, means, strict=True)}
    return vectors


def main(word_list: Path, out: Path) -> None:
    own = [Path(__file__).with_name(name).read_text().lower() for name in ("wordings.txt", "subjects.txt")]
    ours = re.findall("[a-z]+", " ".join(own))
    listed = {word for word in word_list.read_text().split() if re.fullmatch("[a-z]+", word)}
    # The teacher numbers its tokens from the commonest, and a misspelt word is taken for the first that is near it.
    ranks = AutoTokenizer.from_pretrained(TEACHER).get_vocab()
    groups = stems(ours + NUMBERS + sorted(listed, key=lambda word: (ranks.get(word, len(ranks)), word)))
    taught = teach([word for group in groups for word in group])
    table = torch.stack([torch.stack([taught[word] for word in group]).mean(0) for group in groups])

    # The axes are those along which words for motion differ, and then the rest.
    weights = torch.ones(len(table), 1)
    weights[: len(stems(ours))] = 20
    table -= (table * weights).sum(0) / weights.sum()
    spreads, axes = torch.linalg.eigh(table.T @ (table * weights))
    table = table @ (axes[:, -WIDTH:] * spreads[-WIDTH:] ** -0.25)
    table /= table.square().mean(1, keepdim=True).sqrt()
    words = torch.tensor(list("\n".join(group[0] for group in groups).encode()), dtype=torch.uint8)
    save_file(
        {"words": words, "vectors": (table * STEPS).round().clamp(-127, 127).to(torch.int8)}, out, {"version": "2"}
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
