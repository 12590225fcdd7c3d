"""Draws tagged sentences from the phrase lists.

A list starts with `[name]`, and `|` or a new line parts its entries. In an entry:

    a/b      one of these words             word?    half of the time
    *word    names the action               ~word    asks for a manner or a direction
    @word    takes the sentence's tense     {list}   an entry of that list; {.list} is the action's own

A slot takes options after colons: a tense (base, s, ing, past), `other` for another action, and `mute` for words
that ask for nothing. The first word of a verb phrase takes the tense, and names the action unless another is starred.
"""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lemminflect import getInflection

UNKNOWN = "unknown"
TENSES = {"base": "VB", "s": "VBZ", "ing": "VBG", "past": "VBD"}
VERB_LISTS = (".verb", ".before", ".after", "odd_verb", "rare_verb")
COMMON = ("walk", "run", "idle", "jump", "die", "attack", "hit", "gesture", "fly", "swim", "punch", "kick", "wave")
ITEM = re.compile(r"([*~@]*)(.+?)(\??)")


class Word(NamedTuple):
    text: str
    action: str | None = None
    is_manner: bool = False


class NoSuchList(Exception):
    """The sentence frame asks for a list that this action lacks."""


def read_lists(folder: Path) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                name = line.strip("[]")
            elif line and not line.startswith("#"):
                lists.setdefault(name, []).extend(entry.strip() for entry in line.split("|"))
    return lists


def written_words(lists: dict[str, list[str]]) -> set[str]:
    text = " ".join(entry for entries in lists.values() for entry in entries)
    return set(re.findall("[a-z]+", re.sub(r"\{.*?\}", " ", text).lower()))


@cache
def inflect(verb: str, tense: str) -> str:
    return str((getInflection(verb, TENSES[tense]) or (verb,))[0])


@cache
def parse(list_name: str, entry: str) -> list[tuple[str, list[str], bool]]:
    """Each item's marks, its alternatives and whether it is optional."""
    items = [match.groups() for match in map(ITEM.fullmatch, entry.split()) if match]
    implied = "@" if list_name.endswith(VERB_LISTS) else ""
    if list_name.endswith((".verb", ".name")) and "*" not in entry:
        implied += "*"
    return [
        (marks + (implied if index == 0 else ""), body.split("/"), bool(optional))
        for index, (marks, body, optional) in enumerate(items)
    ]


def weighted(list_name: str, entries: list[str]) -> list[str]:
    """An action's entries, repeated so that a word among many alternatives is still drawn often enough."""
    if "." not in list_name:
        return entries
    widest = [max(len(choices) for _, choices, _ in parse(list_name, entry)) for entry in entries]
    return [entry for entry, count in zip(entries, widest, strict=True) for _ in range(round(count**0.6))]


class Grammar:
    def __init__(self, lists: dict[str, list[str]], seed: int) -> None:
        self.lists = {name: weighted(name, entries) for name, entries in lists.items()}
        self.random = random.Random(seed)
        self.actions = sorted(name.removesuffix(".verb") for name in lists if name.endswith(".verb"))
        self.weighted_actions = [
            *self.actions,
            *COMMON,
            *COMMON,
            *["walk", "idle", "attack", "die"] * 3,
            *[UNKNOWN] * 10,
        ]

    def sentence(self) -> list[Word]:
        action = self.random.choice(self.weighted_actions)
        while True:
            tense = self.random.choice(("s", "s", "s", "s", "base", "ing", "past"))
            try:
                return list(self.expand("sentence", action, tense))
            except NoSuchList:
                continue

    def expand(self, name: str, action: str, tense: str) -> Iterator[Word]:
        if name not in self.lists:
            if name.endswith(".tail"):
                return
            raise NoSuchList(name) if "." in name else KeyError(name)
        for marks, choices, is_optional in parse(name, self.random.choice(self.lists[name])):
            if is_optional and self.random.random() < 0.5:
                continue
            text = self.random.choice(choices)
            if text.startswith("{"):
                words = self.fill(text.strip("{}"), action, tense)
            else:
                words = [Word(inflect(text, tense) if "@" in marks else text.lower())]
            for word in words:
                yield Word(word.text, action if "*" in marks else word.action, word.is_manner or "~" in marks)

    def fill(self, slot: str, action: str, tense: str) -> list[Word]:
        name, *options = slot.split(":")
        if "other" in options:
            action = self.random.choice([other for other in self.weighted_actions if other != action])
        tense = next((option for option in options if option in TENSES), tense)
        words = self.expand(action + name if name.startswith(".") else name, action, tense)
        return [Word(word.text) for word in words] if "mute" in options else list(words)
