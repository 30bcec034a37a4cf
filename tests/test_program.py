"""The program: its command line, its files and its exit status."""

import json
import os
import pty
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from exr import read_exr
from PIL import Image

SCENES = sorted((Path(__file__).parent.parent / "scenes").glob("*.yaml"))


@pytest.mark.parametrize("scene", SCENES, ids=lambda path: path.stem)
def test_every_scene_renders(orbray, scene):
    picture = orbray.picture(scene, "--spp", 4)
    assert np.isfinite(picture).all()
    assert picture[..., :3].std() > 0.05


def test_json_reports_the_work(orbray, ball):
    name = 'a "quoted" \\ %s é.png'
    report = json.loads(orbray.run(ball, "-o", name, "--json", "--device", "cpu").stdout)
    assert (report["output"], report["device"], report["spheres"], report["spp"]) == (name, "cpu", 1, 8)
    assert report["rays"] > 40 * 30 * 8 > report["shadow_rays"] > 0
    assert all(report[key] > 0 for key in ("load_ms", "build_ms", "trace_ms", "write_ms", "total_ms", "device_bytes"))
    assert sorted(os.listdir(orbray.folder)) == [name, ball]


def test_png_is_srgb_with_straight_alpha(orbray, ball):
    orbray.run(ball, "-o", "a.PNG", "--color", "coral")
    orbray.run(ball, "-o", "a.npy", "--color", "coral")
    linear = np.load(orbray.folder / "a.npy")
    assert (linear.shape, linear.dtype) == ((30, 40, 4), np.float32)
    straight = np.clip(linear[..., :3] / np.maximum(linear[..., 3:], 1e-9), 0, 1)
    coded = np.where(straight < 0.0031308, 12.92 * straight, 1.055 * straight ** (1 / 2.4) - 0.055)
    png = np.asarray(Image.open(orbray.folder / "a.PNG"))
    assert np.abs(png - 255 * np.dstack([coded, linear[..., 3]])).max() < 0.55


def test_exr_holds_the_same_floats(orbray, ball):
    orbray.run(ball, "-o", "a.exr", "--color", "coral")
    orbray.run(ball, "-o", "a.npy", "--color", "coral")
    channels = read_exr(orbray.folder / "a.exr")
    assert np.array_equal(np.dstack([channels[name] for name in "RGBA"]), np.load(orbray.folder / "a.npy"))


@pytest.mark.parametrize("ending", ["png", "exr", "npy"])
def test_a_failed_write_harms_no_file(orbray, ball, ending):
    old = orbray.write(f"old.{ending}", "precious")
    done = orbray.run(
        ball, "-o", old, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))
    )
    assert f"{old}: cannot write: File too large" in done.stderr
    assert (orbray.folder / old).read_text() == "precious"
    assert sorted(os.listdir(orbray.folder)) == [ball, old]


def test_an_unwritable_path_is_found_before_the_scene_is_loaded(orbray):
    (orbray.folder / "folder.png").mkdir()
    assert "no/a.png: cannot write" in orbray.run("missing.ply", "-o", "no/a.png", status=1).stderr
    assert "is a folder" in orbray.run("missing.ply", "-o", "folder.png", status=1).stderr


def test_a_link_is_written_through(orbray, ball):
    (orbray.folder / "link.png").symlink_to(orbray.write("real.png", ""))
    orbray.run(ball, "-o", "link.png")
    assert Image.open(orbray.folder / "real.png").size == (40, 30)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "-o"),
        (["-o", "a.jpg"], ".png, .exr or .npy"),
        (["-o", "a.png", "--sise", "4x4"], "did you mean --size?"),
        (["-o", "a.png", "--size", "4"], "--size: size must be a width and a height"),
        (["-o", "a.png", "--spp"], "--spp needs a value"),
        (["-o", "a.png", "--spp=0"], "from 1 to"),
        (["-o", "a.png", "--threads", "2x"], "--threads must be"),
        (["-o", "a.png", "--device", "gpu"], "auto, cpu, cuda or cuda:N"),
        (["-o", "a.png", "--sphere-cache", "yes"], "auto, on or off"),
        (["-o", "a.png", "--set", "render.sp=3"], "did you mean 'spp'?"),
    ],
)
def test_wrong_usage_exits_2(orbray, ball, arguments, message):
    assert message in orbray.run(ball, *arguments, status=2).stderr


def test_bad_input_exits_1_with_its_line(orbray):
    orbray.write("bad.xyz", "2\n\nC 0 0 0\nC 1 oops 0\n")
    assert orbray.run("bad.xyz", "-o", "a.png", "--device", "cpu", status=1).stderr.startswith("bad.xyz:4:")
    assert os.listdir(orbray.folder) == ["bad.xyz"]


def test_auto_falls_back_and_cuda_does_not(orbray, ball):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    done = orbray.run(ball, "-o", "a.png", "--json", env=hidden)
    assert re.fullmatch(r"orbray: rendering on the CPU: .+\norbray: chose .+\n", done.stderr)
    assert json.loads(done.stdout)["device"] == "cpu"
    assert "insufficient" not in orbray.run(ball, "-o", "b.png", "--device", "cuda", status=1, env=hidden).stderr
    assert re.fullmatch(r"cpu +\d+ threads?, .+\n", orbray.run("devices", env=hidden).stdout)


def test_a_terminal_gets_a_progress_bar(orbray, ball):
    screen, terminal = pty.openpty()
    subprocess.run(
        [orbray.program, ball, "-o", "a.png", "--device", "cpu"], cwd=orbray.folder, stderr=terminal, check=True
    )
    assert re.search(r"\[#{30}\] 100% +0:00 left\x1b\[K\r\x1b\[K$", os.read(screen, 4096).decode())
    assert "%" not in orbray.run(ball, "-o", "a.png", "--device", "cpu").stderr


def test_the_manual_has_every_flag(orbray):
    manual = "".join(page.read_text() for page in (orbray.root / "docs").glob("*.md"))
    flags = set(re.findall(r"--[a-z][a-z-]*", orbray.run("--help").stdout))
    assert len(flags) > 20
    assert {flag for flag in flags if not re.search(rf"{flag}(?![a-z-])", manual)} == set()
