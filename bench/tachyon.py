#!/usr/bin/env python3
"""Holds `orbray tachyon` against the tachyon program, on Tachyon or NFF scenes, which may be gzipped.

agree   gives both the same flags, and compares their pictures over blocks of 4x4 pixels.
speed   adds ambient occlusion, finds the samples at which orbray has no more noise than Tachyon, and times both
        whole commands. Noise is the RMS difference from the same program's picture with far more samples.
replay  takes the file that `speed --record` wrote, and times orbray alone, as on a GPU node with no tachyon.
"""

import argparse
import gzip
import json
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image  # type: ignore

OCCLUSION = "-fullshade -auto_skylight 0.7"
# Further rays a pixel, and skylight rays for each. The first is VMD's command with Tachyon's default, the second is
# VMD's own default, and the last spends Tachyon's rays far better than either.
SAMPLINGS = [(12, 128), (12, 12), (127, 2)]
REFERENCE_SAMPLING = (1023, 8)
LADDER = [4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024]
REFERENCE_SPP = 2048
LEAST_CORRELATION, MOST_DIFFERENCE = 0.95, 0.04


def unpack(file: Path, folder: Path) -> str:
    """Tachyon reads no compressed file."""
    if file.suffix != ".gz":
        return str(file)
    (folder / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    return str(folder / file.stem)


def render(command: list[str], folder: Path, runs: int = 1) -> tuple[np.ndarray, float, float]:
    """The picture, and the least wall and CPU seconds."""
    walls, cpus = [], []
    for _ in range(runs):
        (folder / "a.ppm").unlink(missing_ok=True)
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([*command, "-format", "PPM", "-o", str(folder / "a.ppm")], check=True, capture_output=True)
        walls.append(time.perf_counter() - started)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]))
    return np.asarray(Image.open(folder / "a.ppm")) / 255, min(walls), min(cpus)


def blocks(picture: np.ndarray) -> np.ndarray:
    rows, columns = picture.shape[0] // 4, picture.shape[1] // 4
    return picture[: 4 * rows, : 4 * columns].reshape(rows, 4, columns, 4, 3).mean((1, 3)).ravel()


def rms(picture: np.ndarray, reference: np.ndarray) -> float:
    return float(np.sqrt(((picture - reference) ** 2).mean()))


def agree(options: argparse.Namespace, folder: Path) -> bool:
    all_agree = True
    for file in options.files:
        arguments = [unpack(file, folder), *shlex.split(options.flags), "-numthreads", options.threads]
        theirs = render([options.tachyon, *arguments], folder)[0]
        ours = render([options.orbray, "tachyon", *arguments, "--device", options.device], folder)[0]
        correlation = np.corrcoef(blocks(theirs), blocks(ours))[0, 1]
        difference = abs(blocks(theirs) - blocks(ours)).mean()
        agrees = correlation >= LEAST_CORRELATION and difference < MOST_DIFFERENCE
        all_agree &= agrees
        print(f"{file.name:26} correlation {correlation:.4f}  difference {difference:.4f}{'' if agrees else '  FAILS'}")
        if options.pictures:
            pair = np.hstack([theirs, ours]) * 255
            Image.fromarray(pair.round().astype(np.uint8)).save(options.pictures / f"{file.name}.png")
    return all_agree


def equal_samples(command: list[str], reference: np.ndarray, noise: float, folder: Path) -> tuple[int, float]:
    for samples in LADDER:
        own = rms(render([*command, "--spp", str(samples)], folder)[0], reference)
        if own <= noise:
            return samples, own
    sys.exit(f"{LADDER[-1]} samples do not reach Tachyon's noise of {noise:.5f}")


def sampling_flags(sampling: tuple[int, int]) -> list[str]:
    return ["-aasamples", str(sampling[0]), "-skylight_samples", str(sampling[1])]


def speed(options: argparse.Namespace, folder: Path) -> bool:
    records = []
    for file in options.files:
        flags = shlex.split(f"{OCCLUSION} {options.flags}")
        arguments = [unpack(file, folder), *flags, "-numthreads", options.threads]
        theirs = [options.tachyon, *arguments]
        ours = [options.orbray, "tachyon", *arguments, "--device", options.device]
        their_reference = render([*theirs, *sampling_flags(REFERENCE_SAMPLING)], folder)[0]
        our_reference = render([*ours, "--spp", str(REFERENCE_SPP), "--seed", "1"], folder)[0]
        for sampling in map(sampling_flags, SAMPLINGS):
            picture, wall, cpu = render([*theirs, *sampling], folder, options.runs)
            noise = rms(picture, their_reference)
            samples, own = equal_samples(ours, our_reference, noise, folder)
            _, our_wall, our_cpu = render([*ours, "--spp", str(samples)], folder, options.runs)
            picture, _, plain_cpu = render([*ours, *sampling], folder)
            print(
                f"{file.name} {shlex.join(sampling)}\n"
                f"    tachyon:     noise {noise:.5f}, {cpu:.2f} CPU s, {wall:.2f} s\n"
                f"    same flags:  noise {rms(picture, our_reference):.5f}, {plain_cpu:.2f} CPU s\n"
                f"    equal noise: noise {own:.5f}, {our_cpu:.2f} CPU s, {our_wall:.2f} s, {samples} spp;"
                f" ratio {our_wall / wall:.3f}, of CPU time {our_cpu / cpu:.3f}",
                flush=True,
            )
            equal = [str(file), *flags, *sampling, "--spp", str(samples)]
            records.append({"arguments": equal, "seconds": wall, "cpu_seconds": cpu, "threads": options.threads})
    if options.record:
        options.record.write_text(json.dumps(records, indent=1) + "\n")
    return True


def replay(options: argparse.Namespace, folder: Path) -> bool:
    for record in (record for file in options.files for record in json.loads(file.read_text())):
        command = [options.orbray, "tachyon", *record["arguments"], "--device", options.device]
        wall = render(command, folder, options.runs)[1]
        print(
            f"{shlex.join(command)}\n    {wall:.2f} s; tachyon {record['seconds']:.2f} s and"
            f" {record['cpu_seconds']:.2f} CPU s on {record['threads']} threads; ratio {wall / record['seconds']:.3f}"
        )
    return True


def main() -> None:
    tasks = {"agree": agree, "speed": speed, "replay": replay}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--orbray", default="build/orbray")
    parser.add_argument("--tachyon", default="tachyon")
    parser.add_argument("--flags", default="", help="Tachyon's flags, for both: --flags='-res 300 300'")
    parser.add_argument("--threads", default="1")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--record", type=Path, help="where speed writes the commands of equal noise")
    parser.add_argument(
        "--pictures", type=Path, help="a folder where agree leaves each pair, with Tachyon's on the left"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not tasks[options.task](options, Path(scratch)))


if __name__ == "__main__":
    main()
