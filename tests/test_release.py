"""What earlier releases offered still works. tests/release/README.md says what each release's folder holds."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, is_sanitized
from PIL import Image
from release import record
from trajectories import lines

BUILD = Path(PROGRAM).parent
RELEASES = sorted(path.parent for path in ROOT.glob("tests/release/*/interface.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
each_picture = pytest.mark.parametrize(
    "release, name",
    [
        pytest.param(release, name, id=f"{release.name}-{name}")
        for release in RELEASES
        for name in record.commands(release)
    ],
)
needs_plain_library = pytest.mark.skipif(is_sanitized(), reason="only a sanitized program can load this library")


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def device(request):
    if request.param not in record.output_of(BUILD, PROGRAM, "devices").replace(":", " ").split():
        pytest.skip("needs a GPU")
    return request.param


def premultiplied(path):
    """In levels from 0 to 255. The colour of a nearly clear pixel counts for little."""
    pixels = np.asarray(Image.open(path).convert("RGBA")).astype(float)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def differences(orbray, release, arguments, pattern):
    """For each picture, its mean difference from the release's, and the worst in a block of 12 x 12 pixels."""
    outputs = sorted(line["output"] for line in lines(orbray.run(*arguments, "--json")))
    assert [release / output for output in outputs] == sorted(release.glob(f"pictures/{pattern}.png"))
    found = []
    for output in outputs:
        difference = premultiplied(orbray.folder / output) - premultiplied(release / output)
        blocks = difference.reshape(len(difference) // 12, 12, -1, 12, 4).mean((1, 3))
        found.append([abs(difference).mean(), abs(blocks).max()])
    return np.array(found)


def assert_draws_as_the_release(orbray, release, device, arguments, pattern):
    """A later release, or a GPU, may follow other paths than the release did on the CPU. So a picture agrees to
    within noise, which is measured as the difference that another seed makes."""
    shutil.copytree(release, orbray.folder, ignore=shutil.ignore_patterns("*.png"), dirs_exist_ok=True)
    reseeded = [*arguments, "--device", "cpu", "--seed", 1]
    allowed = np.array([0.15, 0.5]) + [1.1, 2] * differences(orbray, release, reseeded, pattern)
    found = differences(orbray, release, [*arguments, "--device", device], pattern)
    assert (found < allowed).all(), f"differs by {found.round(2).tolist()} levels"


@each_picture
def test_a_saved_scene_keeps_its_picture(orbray, release, name, device):
    arguments = [record.scene_of(name), "-o", f"pictures/{name}.png"]
    assert_draws_as_the_release(orbray, release, device, arguments, name.replace("%d", "*"))


@each_release
def test_a_job_file_keeps_its_pictures(orbray, release, device):
    assert_draws_as_the_release(orbray, release, device, ["batch", "jobs.yaml"], "job-*")


@each_picture
def test_a_command_still_runs(orbray, release, name):
    """Its picture may differ, since automatic choices can improve."""
    shutil.copytree(release / "data", orbray.folder / "data")
    drawn = lines(orbray.run(*record.commands(release)[name], "--spp", 1, "-o", f"{name}.png", "--json"))
    assert len(drawn) == len(list(release.glob(f"pictures/{name.replace('%d', '*')}.png")))


def offered(release, part):
    return json.loads((release / "interface.json").read_text())[part]


@each_release
def test_the_soname_and_the_symbols_stay(release):
    assert set(offered(release, "library")) <= set(record.library_names(BUILD))


@each_release
def test_the_flags_stay(release):
    assert set(offered(release, "flags")) <= set(record.flags(BUILD))


@needs_plain_library
@each_release
def test_the_scene_keys_stay_with_their_flags_and_words(release):
    assert set(offered(release, "keys")) <= set(record.keys(BUILD))


@each_release
def test_the_json_fields_stay_with_their_types(release):
    assert set(offered(release, "json")) <= set(record.json_fields(BUILD, release))


@needs_plain_library
@each_release
def test_a_program_written_for_the_release_prints_the_same(release):
    assert record.program_output(BUILD, release) == offered(release, "program")
