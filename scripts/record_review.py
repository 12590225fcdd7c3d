"""Records docs/images/review.gif: the real `rigline review` in a pseudo-terminal, on the fixtures.

    python scripts/record_review.py target/release/rigline

Motion plays in real time, and waits for the model are cut short.
It needs Pillow and the font DejaVu Sans Mono, and runs on Linux and macOS.
"""

import argparse
import fcntl
import functools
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
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageColor, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 104, 28
CELL = (8, 16)
FRAME_SECONDS = 0.07
LONGEST_WAIT = 0.7
MOST_BYTES = 1_500_000
END_OF_FRAME = b"\x1b[?2026l"
CODE = re.compile(r"\x1b\[([?\d;]*)([A-Za-z])|([^\x1b])")
PAPER, INK = "#16181d", "#dcdfe4"
THEME = {1: "#f0717a", 2: "#98c379", 3: "#e5c07b", 6: "#56c8d8", 8: "#7b8290", 12: "#61afef"}

# The keys, the words to wait for, and the seconds to watch. A ! marks words that must be gone.
SETUP = [
    ("", ["7 assets "], 0.0),
    ("/human\r", ["humanoid.glb · rest"], 0.0),
    ("pa person walks\r", ["of 4 ·", "!working", "!loading"], 0.0),
    ("/\x03gjjjj", ["take 1 of 4", "snake.glb", "!loading"], 0.0),
]
SHOW = [
    ("", [], 2.2),
    ("c", ["takes:", "!loading"], 2.4),
    ("2", [], 0.6),
    ("a", ["approved"], 1.0),
    ("cJJJ", ["quadruped.glb · rest"], 0.4),
    *((letter, [], 0.05) for letter in "pa fox runs"),
    ("", [], 0.7),
    ("\r", ["of 4 ·", "!working", "!loading"], 1.8),
    ("s", [], 1.8),
    ("siCC", ["eigenvector"], 0.5),
    *(("j", [], 0.25) for _ in range(5)),
    ("iCCa", ["2 approved"], 0.6),
    ("e", ["Export will"], 1.4),
    ("\r", ["wrote"], 1.2),
]


class Cell(NamedTuple):
    symbol: str = " "
    colour: int | None = None
    # The numbers of the attributes that are on: 1 bold, 2 dim, 4 underlined and 7 reversed.
    attributes: frozenset[int] = frozenset()


Frame = list[list[Cell]]


class Terminal:
    """It knows the few codes that rigline sends."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        variables = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "USER": "ada", "RIGLINE_CACHE": f"{folder}/.cache"}
        variables["RIGLINE_GRAPHICS"] = "off"
        self.process = subprocess.Popen(
            command, cwd=folder, env=variables, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
        self.cells: Frame = [[Cell()] * COLUMNS for _ in range(ROWS)]
        self.pen, self.row, self.column, self.unread = Cell(), 0, 0, b""

    def play(self, steps: list[tuple[str, list[str], float]]) -> Iterator[Frame]:
        """What the screen shows at each tick."""
        for keys, words, seconds in steps:
            os.write(self.master, keys.encode())
            start = time.monotonic()
            while not all((word.lstrip("!") in self.text()) != word.startswith("!") for word in words):
                if time.monotonic() > start + 600:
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
        return [row.copy() for row in self.cells]

    def take_in(self, output: str) -> None:
        for numbers, verb, symbol in CODE.findall(output):
            if symbol:
                self.cells[self.row][self.column] = self.pen._replace(symbol=symbol)
                self.column += 1
            elif verb == "H":
                self.row, self.column = (int(number) - 1 for number in numbers.split(";"))
            elif verb == "m":
                self.set_pen(iter(int(number or 0) for number in numbers.split(";")))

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


def save(frames: list[Frame], path: Path) -> None:
    # One palette for all frames, so that each holds only what has changed.
    cells = sorted({cell for frame in frames for row in frame for cell in row}, key=repr)
    sheet = Image.new("RGB", (CELL[0], CELL[1] * len(cells)))
    for index, cell in enumerate(cells):
        sheet.paste(tile(cell), (0, CELL[1] * index))
    sheet = sheet.quantize(127, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    tiles = {cell: sheet.crop((0, CELL[1] * i, CELL[0], CELL[1] * (i + 1))) for i, cell in enumerate(cells)}

    def picture(frame: Frame) -> Image.Image:
        image = tiles[Cell()].resize(((COLUMNS + 2) * CELL[0], (ROWS + 1) * CELL[1]), Image.Resampling.NEAREST)
        for y, row in enumerate(frame):
            for x, cell in enumerate(row):
                if cell != Cell():
                    image.paste(tiles[cell], ((x + 1) * CELL[0], y * CELL[1] + CELL[1] // 2))
        return image

    path.parent.mkdir(exist_ok=True)
    first, *rest = map(picture, frames)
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
