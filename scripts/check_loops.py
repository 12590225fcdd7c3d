"""Loops walks and runs of a capture corpus, and counts the loops that have no `loop_seam` or `foot_slide` finding.

python scripts/check_loops.py RIGLINE CORPUS [TAKES [LEAST]]

The takes are those that `capture.jsonl` describes as just a walk or a run, evenly spread over the list.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def chosen(corpus: Path, count: int) -> list[tuple[Path, str]]:
    takes = [json.loads(line) for line in (corpus / "capture.jsonl").read_text().splitlines()]
    found: list[tuple[Path, str]] = []
    for words in (["walk"], ["run", "run/jog"]):
        kind = [take for take in takes if str(take["description"]).strip().lower() in words]
        spread = (kind[index * len(kind) // (count // 2)] for index in range(count // 2))
        found += [(corpus / take["file"], take["animation"]) for take in spread]
    return found


def faults(rigline: str, file: Path, clip: str, loop: Path) -> list[str]:
    edit = [rigline, "edit", str(file), "-o", str(loop), "--clip", clip, "--write-clip", clip, "--find-loop"]
    done = subprocess.run(edit, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return [done.stderr.strip()]
    report = subprocess.run([rigline, "check", "--json", str(loop)], capture_output=True, text=True, check=False)
    return [rule for rule in ("loop_seam", "foot_slide") if f'"{rule}"' in report.stdout]


def main(rigline: str, corpus: str, count: str = "20", least: str = "18") -> int:
    takes, clean = chosen(Path(corpus), int(count)), 0
    with tempfile.TemporaryDirectory() as scratch:
        for file, clip in takes:
            found = faults(rigline, file, clip, Path(scratch) / "loop.glb")
            clean += not found
            if found:
                print(f"{clip}: {', '.join(found)}")
    print(f"{clean} of {len(takes)} loops are clean")
    return int(clean < int(least))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
