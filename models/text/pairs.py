"""How a second motion in a sentence can stand to the one written before it, and which actions suit each way."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple


class Link(IntEnum):
    """src/unimate/prompt/tagger.rs has its twin."""

    NONE = 0
    LATER = 1
    EARLIER = 2
    DURING = 3


class Relation(NamedTuple):
    link: Link
    allows: Callable[[str, str], bool]


def pairs(firsts: str, seconds: str) -> set[tuple[str, str]]:
    return {(first, second) for first in firsts.split() for second in seconds.split()}


# One motion, whatever joins the two words.
WHOLES = pairs("jump", "land fall") | pairs("fall lie", "die") | pairs("die", "fall lie idle land roll")
# One motion if a bare "and" joins them. The lists `.before` and `.after` teach those.
LOOSE_WHOLES = (
    pairs("hit", "die fall")
    | pairs("crouch", "jump pick_up eat")
    | pairs("walk run", "turn")
    | pairs("jump run attack", "attack punch kick")
) - pairs("run", "punch kick")
# "Walks and talks" are done at once.
TOGETHER = pairs(
    "walk run dance fly swim sit crouch crawl work", "wave nod shake_head gesture eat shoot look roar cheer"
)


def can_follow(first: str, second: str) -> bool:
    return first != second and (first, second) not in WHOLES


def follows_bare_and(first: str, second: str) -> bool:
    pair = (first, second)
    return can_follow(*pair) and pair not in LOOSE_WHOLES and pair not in TOGETHER and "idle" not in pair


RELATIONS = {
    "other": Relation(Link.NONE, lambda first, second: first != second),
    "then": Relation(Link.LATER, can_follow),
    "and": Relation(Link.LATER, follows_bare_and),
    "again": Relation(Link.LATER, lambda first, second: first == second != "die"),
    "earlier": Relation(Link.EARLIER, lambda first, second: can_follow(second, first)),
    "during": Relation(Link.DURING, lambda first, second: first != second != "idle"),
    "also": Relation(Link.DURING, lambda first, second: (first, second) in TOGETHER),
}
