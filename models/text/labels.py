"""Turns a tagged sentence into the numbers that the network learns, a row for each word."""

from typing import Generic, NamedTuple, TypeVar

from grammar import MANNERS, Word
from lexicon import Lexicon
from pairs import Link

T = TypeVar("T")


class Row(NamedTuple, Generic[T]):
    lemma: T
    form: T
    role: T  # no action, an unknown one or a known one
    link: T  # of a word that names an action
    flags: T  # a bit for each manner, then one each for `is_extra` and `is_naming`
    looks_ahead: T  # a manner's action is the next one in the sentence, not the last
    is_word: T


GAP = Row(0, 0, 0, 0, 0, 0, 0)
FLAGS = len(MANNERS) + 2


def rows(words: list[Word], lexicon: Lexicon, roles: dict[str | None, int]) -> list[Row[int]]:
    result, last_motion = [], None
    for word in words:
        # Only the first word that names a motion opens it.
        link = word.link if word.motion != last_motion or word.link == Link.DURING else Link.NONE
        last_motion = word.motion if word.action else last_motion
        flags = sum(1 << MANNERS.index(manner) for manner in set(word.manners))
        flags |= (word.is_extra | word.is_naming << 1) << len(MANNERS)
        looks_ahead = word.motion != last_motion
        result.append(Row(*lexicon.look_up(word.text), roles[word.action], int(link), flags, int(looks_ahead), 1))
    return result
