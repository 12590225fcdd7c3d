"""Records docs/images/review.gif: the real `rigline review` in a pseudo-terminal, on the fixtures.

    python scripts/record_review.py target/release/rigline

Motion plays in real time, and waits for the model are cut short.
It needs Pillow and the font DejaVu Sans Mono, and runs on Linux and macOS.
"""

import argparse
import base64
import fcntl
import functools
import io
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import tempfile
import termios
import time
import tty
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageColor, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 96, 28
CELL = (8, 16)
FRAME_SECONDS = 0.08
LONGEST_WAIT = 0.7
MOST_BYTES = 1_500_000
END_OF_FRAME = b"\x1b[?2026l"
CODE = re.compile(r"\x1b\[([?>\d;]*)([A-Za-z])|\x1b_G([^\x1b]*)\x1b\\|([^\x1b])")
# The device attributes, which end the wait for an answer.
ANSWER = b"\x1b[?62;c"
PAPER, INK = "#16181d", "#dcdfe4"
THEME = {1: "#f0717a", 2: "#98c379", 3: "#e5c07b", 6: "#56c8d8", 8: "#7b8290", 12: "#61afef"}

# The keys, the words to wait for, and the seconds to watch. A ! marks words that must be gone.
SETUP = [
    ("", [" assets "], 0.0),
    ("/human\r", ["humanoid.glb · rest"], 0.0),
    ("phe dances\r", ["of 4 ·", "!working", "!loading"], 0.0),
    ("/\x03gjjjj", ["take 1 of 4", "snake.glb", "!loading"], 0.0),
]
SHOW = [
    ("", [], 1.6),
    ("c", ["takes:", "!loading"], 1.8),
    ("2", [], 0.5),
    ("a", ["approved"], 0.6),
    ("c/quad\r/\x03", ["quadruped.glb · rest", "!loading"], 0.5),
    ("P", ["A path or"], 0.4),
    *((keys, [], 0.16) for keys in ["ll", "l", " ", "lk", "lk", " "]),
    ("\r", ["takes for"], 0.1),
    *((letter, [], 0.08) for letter in "a fox walks"),
    ("", [], 0.5),
    ("\r", ["of 4 ·", "!working", "!loading"], 0.0),
    ("o0", [], 2.6),
    (" 0>>>>oTijjjj", ["role"], 1.3),
    ("iTa", ["2 approved"], 0.5),
    ("e", ["Export will"], 1.2),
    ("\r", ["wrote"], 1.2),
]


class Cell(NamedTuple):
    symbol: str = " "
    colour: int | None = None
    # The numbers of the attributes that are on: 1 bold, 2 dim, 4 underlined and 7 reversed.
    attributes: frozenset[int] = frozenset()


class Picture(NamedTuple):
    row: int
    column: int
    size: tuple[int, int]
    png: str


class Frame(NamedTuple):
    cells: list[list[Cell]]
    pictures: list[Picture]


class Terminal:
    """It knows the few codes that rigline sends, and shows pictures by kitty's protocol."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, COLUMNS * CELL[0], ROWS * CELL[1]))
        tty.setraw(slave)
        os.write(self.master, ANSWER)
        variables = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "USER": "ada", "RIGLINE_CACHE": f"{folder}/.cache"}
        variables["RIGLINE_GRAPHICS"] = "kitty"
        self.process = subprocess.Popen(
            command, cwd=folder, env=variables, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
        self.cells = [[Cell()] * COLUMNS for _ in range(ROWS)]
        self.pictures: dict[str, Picture] = {}
        self.arriving = ""
        self.pen, self.row, self.column, self.unread = Cell(), 0, 0, b""

    def play(self, steps: list[tuple[str, list[str], float]]) -> Iterator[Frame]:
        """What the screen shows at each tick."""
        for keys, words, seconds in steps:
            os.write(self.master, keys.encode())
            start = time.monotonic()
            while not all((word.lstrip("!") in self.text()) != word.startswith("!") for word in words):
                if time.monotonic() > start + 90:
                    raise SystemExit(f"waited in vain for {words}:\n{self.text()}")
                frame = self.tick()
                if time.monotonic() < start + LONGEST_WAIT:
                    yield frame
            yield from (self.tick() for _ in range(round(seconds / FRAME_SECONDS)))

    def text(self) -> str:
        return "\n".join("".join(cell.symbol for cell in row) for row in self.cells)

    def tick(self) -> Frame:
        end = (time.monotonic() // FRAME_SECONDS + 1) * FRAME_SECONDS
        while (left := end - time.monotonic()) > 0 and select.select([self.master], [], [], left)[0]:
            whole, _, self.unread = (self.unread + os.read(self.master, 1 << 16)).rpartition(END_OF_FRAME)
            self.take_in(whole.decode())
        return Frame([row.copy() for row in self.cells], list(self.pictures.values()))

    def take_in(self, output: str) -> None:
        for numbers, verb, graphics, symbol in CODE.findall(output):
            if graphics:
                self.take_picture(graphics)
            elif symbol:
                self.cells[self.row][self.column] = self.pen._replace(symbol=symbol)
                self.column += 1
            elif verb == "H":
                self.row, self.column = (int(number) - 1 for number in numbers.split(";"))
            elif verb == "m":
                self.set_pen(iter(int(number or 0) for number in numbers.split(";")))

    def take_picture(self, code: str) -> None:
        head, _, data = code.partition(";")
        keys = dict(pair.split("=") for pair in head.split(","))
        if keys.get("a") == "d":
            self.pictures.pop(keys["i"], None)
        elif keys.get("a") == "T":
            size = (int(keys["c"]) * CELL[0], int(keys["r"]) * CELL[1])
            self.arriving = keys["i"]
            self.pictures[self.arriving] = Picture(self.row, self.column, size, data)
        else:
            picture = self.pictures[self.arriving]
            self.pictures[self.arriving] = picture._replace(png=picture.png + data)

    def set_pen(self, codes: Iterator[int]) -> None:
        _, colour, attributes = self.pen
        for code in codes:
            if code == 38:
                _, colour = next(codes), next(codes)
            elif code in (0, 39):
                colour, attributes = None, attributes if code else frozenset()
            elif code < 20:
                attributes |= {code}
            elif code < 30:
                attributes -= {1, 2} if code == 22 else {code - 20}
        self.pen = Cell(" ", colour, attributes)


def rgb(colour: int | None) -> tuple[int, ...]:
    if colour is None or colour < 16:
        return tuple(ImageColor.getrgb(INK if colour is None else THEME.get(colour, INK)))
    if colour >= 232:
        return (8 + 10 * (colour - 232),) * 3
    return tuple(
        level and 55 + 40 * level for level in ((colour - 16) // 36, (colour - 16) // 6 % 6, (colour - 16) % 6)
    )


@functools.cache
def tile(cell: Cell) -> Image.Image:
    ink, paper = rgb(cell.colour), ImageColor.getrgb(PAPER)[:]
    if 2 in cell.attributes:
        ink = tuple((3 * a + 2 * b) // 5 for a, b in zip(ink, paper, strict=True))
    front, back = (tuple(paper), ink) if 7 in cell.attributes else (ink, tuple(paper))
    image = Image.new("RGB", CELL, back)
    draw, dots = ImageDraw.Draw(image), ord(cell.symbol) - 0x2800
    if 0 <= dots < 256:
        for bit, (x, y) in enumerate([(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]):
            if dots >> bit & 1:
                draw.rectangle((4 * x + 1, 4 * y + 1, 4 * x + 3, 4 * y + 3), front)
    else:
        is_bold = 1 in cell.attributes and cell.symbol.isascii()
        font = ImageFont.truetype(f"DejaVuSansMono{'-Bold' if is_bold else ''}.ttf", 13)
        draw.text((0, 12), cell.symbol, front, font, anchor="ls")
    if 4 in cell.attributes:
        draw.line((0, CELL[1] - 1, CELL[0], CELL[1] - 1), front)
    return image


def paint(frame: Frame) -> Image.Image:
    def corner(row: int, column: int) -> tuple[int, int]:
        return (column + 1) * CELL[0], row * CELL[1] + CELL[1] // 2

    image = Image.new("RGB", ((COLUMNS + 2) * CELL[0], (ROWS + 1) * CELL[1]), PAPER)
    for y, row in enumerate(frame.cells):
        for x, cell in enumerate(row):
            if cell != Cell():
                image.paste(tile(cell), corner(y, x))
    for y, x, size, png in frame.pictures:
        image.paste(Image.open(io.BytesIO(base64.b64decode(png))).resize(size), corner(y, x))
    return image


def save(frames: list[Frame], path: Path) -> None:
    # One palette for all frames, so that each holds only what has changed.
    images = [paint(frame) for frame in frames]
    samples, (width, height) = images[::8], images[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, image in enumerate(samples):
        sheet.paste(image, (0, height * index))
    # Half of it goes to the rare colours of the text, and half to the common shades of the floor.
    halves = (sheet.quantize(127, method) for method in (Image.Quantize.MAXCOVERAGE, Image.Quantize.MEDIANCUT))
    palette = Image.new("P", (1, 1))
    palette.putpalette([level for half in halves for level in (half.getpalette() or [])[: 3 * 127]])
    path.parent.mkdir(exist_ok=True)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(path, save_all=True, append_images=rest, duration=round(FRAME_SECONDS * 1000), loop=0, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigline", type=Path)
    parser.add_argument("--output", type=Path, default=ROOT / "docs/images/review.gif")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for fixture in (ROOT / "fixtures").glob("*.glb"):
            shutil.copy(fixture, folder)
        terminal = Terminal([str(arguments.rigline.resolve()), "review"], Path(folder))
        try:
            list(terminal.play(SETUP))
            frames = list(terminal.play(SHOW))
        finally:
            terminal.process.terminate()
            terminal.process.wait()
    save(frames, arguments.output)
    size = arguments.output.stat().st_size
    print(f"{arguments.output}: {len(frames) * FRAME_SECONDS:.1f} s, {size} bytes")
    if size > MOST_BYTES:
        raise SystemExit(f"that is over {MOST_BYTES} bytes")


if __name__ == "__main__":
    main()
