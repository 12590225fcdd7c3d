"""Plain misspellings of the commonest action words, which the lexicon reads as the word that was meant."""

from collections import Counter
from collections.abc import Callable

from lemminflect import getAllInflections, getAllLemmas

VERBS = (
    "idle stand walk march sneak run sprint gallop jump leap attack punch kick wave die death collapse fly hover swim "
    "dance shake shoot sit crouch land crawl fall turn laugh flinch strafe slither"
)
KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "aeiou")  # a slip is to a neighbour, or to another vowel
SHORTEST = 4


def sure_slips(word: str) -> set[str]:
    """Two letters swapped, or a letter wrongly single or double. The first letter is taken to be right."""
    places = range(1, len(word))
    swapped = {word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :] for at in places}
    single = {word[:at] + word[at + 1 :] for at in places if word[at] == word[at - 1]}
    return swapped | single | {word[:at] + word[at] + word[at:] for at in places}


def loose_slips(word: str) -> set[str]:
    """A letter missing or wrong, in a word long enough for that to leave little doubt."""
    slips = set()
    for at in range(1, len(word) if len(word) > SHORTEST else 0):
        rows = [(row, row.find(word[at])) for row in KEYBOARD if word[at] in row]
        letters = "".join(row if row == KEYBOARD[-1] else row[max(place - 1, 0) : place + 2] for row, place in rows)
        slips |= {word[:at] + letter + word[at + 1 :] for letter in ("", *letters)}
    return slips


def corrections(words: set[str], is_name: Callable[[str], bool]) -> dict[str, str]:
    """Each safe misspelling, with its word. It is no word or name itself, and no other verb is as near."""
    verbs = [word for word in words if "VERB" in getAllLemmas(word)]
    sources = Counter(slip for verb in verbs for slip in sure_slips(verb) | loose_slips(verb))
    meant: dict[str, set[str]] = {}
    for verb in VERBS.split():
        forms = getAllInflections(verb, "VERB")
        for form in {verb, *(form for tense in forms.values() for form in tense)} & words:
            for slip in sure_slips(form) | {slip for slip in loose_slips(form) if sources[slip] <= 1}:
                meant.setdefault(slip, set()).add(form)
        for ending, tense in (("s", "VBZ"), ("ing", "VBG"), ("ed", "VBD")):
            meant.setdefault(verb + ending, set()).update(forms.get(tense, ())[:1])
    is_free = {slip for slip in meant if not (slip in words or is_name(slip) or getAllLemmas(slip))}
    return {slip: min(meant[slip]) for slip in is_free if len(slip) >= SHORTEST and len(meant[slip]) == 1}
