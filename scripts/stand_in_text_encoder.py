"""Writes a Hugging Face cache with a tiny stand-in for flan-t5-base, so that the paper's model runs with no download.

    python scripts/stand_in_text_encoder.py CACHE

It has no layers and knows a few words, so it serves only to check a device.
"""

import argparse
import json
import math
import struct
from pathlib import Path

SNAPSHOT = "models--google--flan-t5-base/snapshots/7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
WORDS = ["<unk>", "walks", "runs", "waves", "Left", "Right", "Spine"]
WIDTH = 768
BUCKETS = 32


def weights() -> bytes:
    shapes = {
        "shared.weight": [len(WORDS), WIDTH],
        "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight": [BUCKETS, 1],
        "encoder.final_layer_norm.weight": [WIDTH],
    }
    header, numbers = {}, b""
    for name, shape in shapes.items():
        start = len(numbers)
        numbers += b"".join(struct.pack("<f", math.sin(n * n)) for n in range(math.prod(shape)))
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(numbers)]}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    folder = parser.parse_args().cache / SNAPSHOT
    folder.mkdir(parents=True, exist_ok=True)
    model = {"type": "WordLevel", "vocab": {word: index for index, word in enumerate(WORDS)}, "unk_token": "<unk>"}
    (folder / "tokenizer.json").write_text(json.dumps({"pre_tokenizer": {"type": "Whitespace"}, "model": model}))
    config = {
        "d_model": WIDTH,
        "d_kv": 4,
        "d_ff": 4,
        "num_heads": 1,
        "num_layers": 0,
        "layer_norm_epsilon": 1e-6,
        "relative_attention_num_buckets": BUCKETS,
        "relative_attention_max_distance": 128,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes(weights())


if __name__ == "__main__":
    main()
