"""Draws tagged sentences from the phrase lists.

A list starts with `[name]`, and `|` or a new line parts its entries. In an entry:

    a/b        one of these words             word?    half of the time
    *word      names the action               ~word    asks for something that no manner covers
    @word      takes the sentence's tense     {list}   an entry of that list; {.list} is the action's own
    word=slow  asks for that manner, or for several, as in word=sideways+left

A slot takes options after colons: a tense (base, s, ing, past), `mute` for words that ask for nothing, and one of
`pairs.RELATIONS` for another motion. The first word of a verb phrase takes the tense, and names the action unless
another is starred.
"""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lemminflect import getInflection

from pairs import RELATIONS, Link

UNKNOWN = "unknown"
MANNERS = ("slow", "fast", "backward", "sideways", "left", "right", "high", "low")
TENSES = {"base": "VB", "s": "VBZ", "ing": "VBG", "past": "VBD"}
VERB_LISTS = (".verb", ".before", ".after", "odd_verb", "rare_verb", "unlike_verb")
COMMON = ("walk", "run", "idle", "jump", "die", "attack", "hit", "fly", "swim", "punch", "kick", "wave", "turn")
ITEM = re.compile(r"([*~@]*)([^=]+?)(?:=([a-z+]+))?(\??)")


class Word(NamedTuple):
    text: str
    action: str | None = None
    manners: tuple[str, ...] = ()
    is_extra: bool = False
    is_naming: bool = False  # part of the phrase that names an action, as all of "takes a swing" is
    motion: int = 0  # which of the sentence's motions it belongs to
    link: Link = Link.NONE  # that motion's


class Item(NamedTuple):
    marks: str
    choices: list[str]
    manners: tuple[str, ...]
    is_optional: bool
    is_naming: bool


class DeadEnd(Exception):
    """The sentence frame asks for a list that this action lacks, or for a second motion that does not suit it."""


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
def parse(list_name: str, entry: str) -> list[Item]:
    parts = [match.groups("") for match in map(ITEM.fullmatch, entry.split()) if match]
    names_action = list_name.endswith((".verb", ".name"))
    implied = ("@" if list_name.endswith(VERB_LISTS) else "") + ("*" if names_action and "*" not in entry else "")
    last_word = max((index for index, part in enumerate(parts) if not part[1].startswith("{")), default=-1)
    items = []
    for index, (marks, body, manners, optional) in enumerate(parts):
        marks += implied if index == 0 else ""
        is_naming = "*" in marks or (names_action and index <= last_word)
        items.append(Item(marks, body.split("/"), tuple(filter(None, manners.split("+"))), bool(optional), is_naming))
    return items


def weighted(list_name: str, entries: list[str]) -> list[str]:
    """An action's entries, repeated so that a word among many alternatives is still drawn often enough."""
    if "." not in list_name:
        return entries
    widest = [max(len(item.choices) for item in parse(list_name, entry)) for entry in entries]
    return [entry for entry, count in zip(entries, widest, strict=True) for _ in range(round(count**0.6))]


class Grammar:
    def __init__(self, lists: dict[str, list[str]], seed: int) -> None:
        self.lists = {name: weighted(name, entries) for name, entries in lists.items()}
        self.random = random.Random(seed)
        self.actions = sorted(name.removesuffix(".verb") for name in lists if name.endswith(".verb"))
        most_worded = ["walk", "walk", "idle", "attack", "die", "run"]
        self.weighted_actions = [*self.actions, *COMMON, *COMMON, *most_worded * 2, *[UNKNOWN] * 12]
        self.partners = {
            (relation, first): [second for second in self.weighted_actions if relation.allows(first, second)]
            for relation in RELATIONS.values()
            for first in self.actions
        }
        self.motions: list[str] = []  # the actions of the sentence being drawn

    def sentence(self) -> list[Word]:
        action = self.random.choice(self.weighted_actions)
        while True:
            tense = self.random.choice(("s", "s", "s", "s", "base", "base", "ing", "past"))
            self.motions = [action]
            try:
                return list(self.expand("sentence", action, tense))
            except DeadEnd:
                continue

    def expand(self, name: str, action: str, tense: str) -> Iterator[Word]:
        if name not in self.lists:
            if name.endswith(".tail"):
                return
            raise DeadEnd(name) if "." in name else KeyError(name)
        for item in parse(name, self.random.choice(self.lists[name])):
            if item.is_optional and self.random.random() < 0.5:
                continue
            text = self.random.choice(item.choices)
            if text.startswith("{"):
                words = self.fill(text.strip("{}"), action, tense)
            else:
                words = [Word(inflect(text, tense) if "@" in item.marks else text.lower())]
            if not (item.marks or item.manners or item.is_naming):
                yield from words
                continue
            for word in words:
                yield word._replace(
                    action=action if "*" in item.marks else word.action,
                    manners=word.manners + item.manners,
                    is_extra=word.is_extra or "~" in item.marks,
                    is_naming=word.is_naming or item.is_naming,
                )

    def fill(self, slot: str, action: str, tense: str) -> list[Word]:
        name, *options = slot.split(":")
        relation = next((RELATIONS[option] for option in options if option in RELATIONS), None)
        if relation:
            fitting = self.partners[relation, self.motions[-1]]
            if not fitting:
                raise DeadEnd(slot)
            action = self.random.choice(fitting)
            self.motions.append(action)
        motion = len(self.motions) - 1
        tense = next((option for option in options if option in TENSES), tense)
        words = self.expand(action + name if name.startswith(".") else name, action, tense)
        if "mute" in options:
            return [Word(word.text) for word in words]
        return [word._replace(motion=motion, link=relation.link) for word in words] if relation else list(words)
