"""The cookbook's recipes and the examples of movies and batches, on our own data."""

import re
import shlex
import subprocess

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image
from trajectories import drifting, lines, probe

COOKBOOK = (ROOT / "docs/cookbook.md").read_text()
COMMANDS = [shlex.split(line, comments=True)[1:] for line in re.findall(r"^    orbray .*", COOKBOOK, re.M)]
NEEDS_MORE = {"--denoise", "--topology", "--assembly"}
RUNNABLE = [command for command in COMMANDS if not NEEDS_MORE & set(command)]
DRAFT = ["--size", "150x90", "--spp", 2]


def example_in(page):
    return re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]


@pytest.fixture
def data(orbray, dump):
    orbray.write("protein.pdb", (ROOT / "scenes/helix.pdb").read_text())
    head, rows = (orbray.folder / dump).read_text().split(" c_ke\n")
    orbray.write("run.dump", 2 * (head + " c_ke vx vy vz\n" + rows.replace("\n", " 1 2 3\n")))
    (orbray.folder / "scan.ply").write_bytes((ROOT / "scenes/sphereflake.ply").read_bytes())
    for seed, name in enumerate("abc"):
        np.save(orbray.folder / name, np.random.RandomState(seed).rand(200, 3))
    orbray.write("figure.yaml", example_in("cookbook.md"))


def covers_some(path):
    """Whether it has a subject, and room around it."""
    picture = np.asarray(Image.open(path).convert("RGBA")).astype(int)
    return 0.02 < (abs(picture - picture[0, 0]).max(-1) > 16).mean() < 0.9


def makes_many(arguments):
    return arguments[-1].endswith((".mp4", ".webm", ".gif")) or "%" in arguments[-1]


def first_picture(movie):
    subprocess.run(["ffmpeg", "-v", "error", "-i", movie, "-frames:v", "1", movie.with_suffix(".png")], check=True)
    return movie.with_suffix(".png")


@pytest.mark.parametrize("arguments", [c for c in RUNNABLE if not makes_many(c)], ids=" ".join)
def test_a_recipe_draws_something(orbray, data, arguments):
    orbray.run(*arguments[:-2], "--size", "150x90", "--set", "render.spp=2", "-o", "out.png")
    picture = np.asarray(Image.open(orbray.folder / "out.png")) / 255
    assert 0.02 < picture[..., 3].mean() < 0.9


@pytest.mark.parametrize(
    "arguments, count", list(zip(filter(makes_many, RUNNABLE), [2, 1, 5, 24], strict=True)), ids=str
)
def test_a_movie_recipe_has_all_its_pictures(orbray, data, arguments, count):
    outputs = [orbray.folder / line["output"] for line in lines(orbray.run(*arguments, *DRAFT, "--json"))]
    is_movie = outputs[0].suffix != ".png"
    assert len(outputs) == count and covers_some(first_picture(outputs[0]) if is_movie else outputs[0])
    assert not is_movie or int(probe(outputs[0])["nb_read_frames"]) == count


def test_the_example_of_keyframes(orbray):
    orbray.write("run.dump", drifting(6))
    orbray.run(orbray.write("a.yaml", example_in("movies.md")), *DRAFT, "-o", "f%d.png")
    assert len({(orbray.folder / f"f{frame}.png").read_bytes() for frame in range(6)}) == 6
    assert covers_some(orbray.folder / "f0.png")


def test_the_example_of_a_job_file(orbray, data):
    done = orbray.run("batch", orbray.write("jobs.yaml", example_in("batches.md")), *DRAFT)
    names = [f"out/{a}-{b}-{c}.png" for a in "abc" for b in ("top", "30,25") for c in ("matte", "gold")]
    assert [line["output"] for line in lines(done)] == 6 * ["out/turn.mp4"] + names
    assert probe(orbray.folder / "out/turn.mp4")["nb_read_frames"] == "6"
    assert all(covers_some(orbray.folder / name) for name in names)
