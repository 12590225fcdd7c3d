"""Count the clips with errors and with warnings in the report of `rigline check --json`, read from stdin."""

import json
import sys
from collections import Counter


def main() -> None:
    report = json.load(sys.stdin)
    for severity in ("error", "warning"):
        found = [one for one in report["findings"] if one["severity"] == severity and one["clip"] is not None]
        clips = {(one["file"], one["clip"]) for one in found}
        rules = Counter(one["rule"] for one in found)
        print(f"{len(clips)} of {report['clips']} clips have {severity}s: {dict(rules)}")


if __name__ == "__main__":
    main()
