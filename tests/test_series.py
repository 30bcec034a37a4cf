"""Several files as one trajectory, and the choice of a frame."""

import gzip
import json

import numpy as np
import pytest


def frame(number):
    """One atom at x = number."""
    return f"1\n\nC {number} 0 0\n"


def shown(orbray, *arguments):
    """The number of the frame that is drawn, from where its atom lands."""
    camera = "camera={position: [5, -50, 0], look_at: [5, 0, 0], orthographic: true, height: 1}"
    picture = orbray.picture(*arguments, "--set", camera, "--size", "110x10", "--radius", 0.2)
    return round((picture[..., 3].sum(0).argmax() - 5) / 10)


@pytest.fixture
def numbered(orbray):
    """Frames 0 to 5, in the order in which a shell lists their files."""
    orbray.write("run.0.xyz", frame(0))
    orbray.write("run.50.xyz", frame(1) + frame(2))
    (orbray.folder / "run.100.xyz").write_bytes(gzip.compress(frame(3).encode()))
    orbray.write("run.1000.xyz", frame(4) + frame(5))
    return sorted(path.name for path in orbray.folder.iterdir())


@pytest.mark.parametrize(("wanted", "number"), [(0, 0), (2, 2), (3, 3), (5, 5), (-1, 5), (-6, 0)])
def test_files_follow_their_numbers(orbray, numbered, wanted, number):
    assert shown(orbray, "run.*.xyz", "--frame", wanted) == number
    assert shown(orbray, *numbered, "--frame", wanted) == number
    assert "in the order of their numbers" in orbray.said


def test_an_order_given_on_purpose_is_kept(orbray, numbered):
    assert shown(orbray, "run.1000.xyz", "run.100.xyz", "run.0.xyz") == 4


@pytest.mark.parametrize("wanted", [6, -7])
def test_a_missing_frame_is_refused(orbray, numbered, wanted):
    assert "there are 6 frames" in orbray.run("run.*.xyz", "--frame", wanted, "-o", "a.png", status=1).stderr


@pytest.mark.parametrize("begun", ["", "2\n\nC 0 0 0\n"])
def test_only_the_last_file_may_be_unfinished(orbray, numbered, begun):
    orbray.write("run.2000.xyz", begun)
    done = orbray.run("info", "run.*.xyz", "--json")
    assert json.loads(done.stdout)["frames"] == 6
    assert "run.2000.xyz: the unfinished last file is dropped" in done.stderr
    orbray.write("run.3000.xyz", frame(6))
    assert "run.2000.xyz" in orbray.run("info", "run.*.xyz", status=1).stderr


def test_a_layer_of_one_frame_stands_still(orbray, numbered):
    scene = orbray.write("a.yaml", "frame: 4\nlayers: [{file: 'run.*.xyz'}, {files: [run.0.xyz], radius_scale: 0}]")
    assert shown(orbray, scene) == 4


def test_standard_input(orbray):
    frames = frame(0) + frame(7)
    assert json.loads(orbray.run("info", "-", "--json", input=frames).stdout)["frames"] == 2
    orbray.run("-", "--frame", 1, "--size", "8x8", "-o", "a.png", input=frames)
    assert "no file matches" in orbray.run("info", "none.*", status=1).stderr


def test_a_last_file_that_ends_in_its_header_is_dropped(orbray):
    np.save(orbray.folder / "1.npy", np.eye(3))
    (orbray.folder / "2.npy").write_bytes((orbray.folder / "1.npy").read_bytes()[:40])
    done = orbray.run("info", "*.npy", "--json")
    assert json.loads(done.stdout)["frames"] == 1 and "2.npy: the unfinished last file is dropped" in done.stderr


def test_the_topology_is_read_once_for_all_files(orbray, numbered):
    psf = "PSF\n\n1 !NATOM\n1 A 1 ALA CA CT1 0.0 12.011 0\n"
    done = orbray.run("info", "run.*.xyz", "--topology", "-", "--json", input=psf)
    assert json.loads(done.stdout)["frames"] == 6 and done.stderr.count("no !NBOND") == 1


def test_a_choice_is_announced_for_the_file_that_is_drawn(orbray):
    for number in range(3):
        orbray.write(f"{number}.txt", f"{number}.5 0 0 0.2\n")
    assert orbray.run("*.txt", "--frame", 2, "--size", "8x8", "-o", "a.png").stderr.count("--columns x,y,z,radius") == 1
