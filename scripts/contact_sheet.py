#!/usr/bin/env python3
"""Renders every file of some folders with orbray's default look, and lays the pictures out on one sheet.

Under each picture stand the file's name and the first thing that orbray said of it, apart from its choices.
A file that is refused gets its error in place of a picture. All that was said is printed.
"""

import argparse
import subprocess
import tempfile
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw  # type: ignore

ROOT = Path(__file__).resolve().parent.parent
LINE_HEIGHT = 12  # pixels, in Pillow's built-in font
LETTER_WIDTH = 6
CAPTION_LINES = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="files, or folders to search")
    parser.add_argument("-o", "--output", type=Path, default=Path("contact-sheet.png"))
    parser.add_argument("--program", default=str(ROOT / "build/orbray"))
    parser.add_argument("--width", type=int, default=320, help="of each picture, in pixels")
    parser.add_argument("--spp", type=int, default=8, help="samples for each pixel")
    parser.add_argument("--columns", type=int, default=6)
    return parser.parse_args()


def files_in(paths: list[Path]) -> list[Path]:
    found = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    return [file for file in found if not file.is_dir()]


def write(tile: Image.Image, text: str, top: int, color: str) -> None:
    """Wraps the text to the tile's width. The built-in font has only Latin-1."""
    plain = text.encode("latin-1", "replace").decode("latin-1")
    for number, line in enumerate(textwrap.wrap(plain, tile.width // LETTER_WIDTH - 1)):
        ImageDraw.Draw(tile).text((3, top + number * LINE_HEIGHT), line, fill=color)


def tile_of(file: Path, options: argparse.Namespace, scratch: Path) -> Image.Image:
    width, height = options.width, options.width * 3 // 4
    picture = scratch / "picture.png"
    flags = ["--size", f"{width}x{height}", "--spp", str(options.spp), "-o", str(picture)]
    done = subprocess.run(
        [options.program, str(file.absolute()), *flags], capture_output=True, text=True, errors="replace", check=False
    )
    print(file, textwrap.indent(done.stderr.rstrip(), "    "), sep="\n", flush=True)
    lines = [line.removeprefix("orbray: ").replace(str(file.absolute()), "") for line in done.stderr.splitlines()]
    said = [
        line.lstrip(": ")
        for line in lines
        if not line.startswith(("chose ", "rendering on ")) and str(picture) not in line
    ]

    tile = Image.new("RGB", (width, height + CAPTION_LINES * LINE_HEIGHT + 4), "white")
    write(tile, file.name, height, "black")
    if done.returncode == 0:
        with Image.open(picture) as drawn:
            tile.paste(drawn, (0, 0), drawn.convert("RGBA"))
        write(tile, said[0] if said else "", height + LINE_HEIGHT, "gray")
    else:
        write(tile, " ".join(said), height // 3, "firebrick")
    return tile


def main() -> None:
    options = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        tiles = [tile_of(file, options, Path(scratch)) for file in files_in(options.paths)]
    if not tiles:
        raise SystemExit("there are no files to render")
    columns = min(options.columns, len(tiles))
    rows = -(-len(tiles) // columns)
    width, height = tiles[0].width + 1, tiles[0].height + 1
    sheet = Image.new("RGB", (columns * width - 1, rows * height - 1), "lightgray")
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (number % columns * width, number // columns * height))
    sheet.save(options.output)


if __name__ == "__main__":
    main()
