"""--resume keeps nothing stale, and no run loses an input or a finished picture."""

import ctypes
import os
import resource
import sys

import numpy as np
import pytest
from trajectories import SMALL, contents, drifting, dump_frame, lines

CORNERS = [(0, 0, 0), (2, 0, 0), (0, 2, 0), (0, 0, 2)]


def table(rows, head="x,y,z"):
    return head + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def is_rendered(orbray, *arguments):
    return bool(lines(orbray.run(*SMALL, *arguments, "--resume", "--json")))


def models(*frames):
    return "".join(dump_frame(step, [(i + 1, 1, *row) for i, row in enumerate(rows)]) for step, rows in frames)


# In each, the spheres that reach the tracer and the settings are the same before and after.
CHANGES = {
    "under a clip plane": (
        table(CORNERS),
        table((x, y - 0.25, z) for x, y, z in CORNERS),
        "--clip 0,-1,0,0.5",
    ),
    "rows": (table(CORNERS), table([(-1, 0, 0), *CORNERS]), "--passes index --select x>=0"),
    "depths": (
        table(((*row, 1) for row in CORNERS), "x,y,z,radius"),
        table(((2 * x, 2 * y, 2 * z, 2) for x, y, z in CORNERS), "x,y,z,radius"),
        "--passes depth",
    ),
    "a legend": (
        table(((*row, kind) for row, kind in zip(CORNERS, "aabb", strict=True)), "x,y,z,kind"),
        table(((*row, kind) for row, kind in zip(CORNERS, "aacc", strict=True)), "x,y,z,kind"),
        "--color-by kind --size 200x150",
    ),
    "a scale bar": (
        table(((*row, 1) for row in CORNERS), "x,y,z,radius"),
        table(((2 * x, 2 * y, 2 * z, 2) for x, y, z in CORNERS), "x,y,z,radius"),
        "--scale-length 1 --scale-bar --size 200x150",
    ),
}


@pytest.mark.parametrize("ending", ["png", "exr", "npy"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_in_the_data_gives_what_a_fresh_run_gives(orbray, change, ending):
    before, after, flags = CHANGES[change]
    arguments = [orbray.write("a.csv", before), *flags.split(), "-o"]
    for folder in ("old", "new"):
        (orbray.folder / folder).mkdir()
    assert is_rendered(orbray, *arguments, f"old/a.{ending}")
    assert not is_rendered(orbray, *arguments, f"old/a.{ending}")
    orbray.write("a.csv", after)
    assert is_rendered(orbray, *arguments, f"old/a.{ending}") and is_rendered(orbray, *arguments, f"new/a.{ending}")
    assert contents(orbray.folder / "old") == contents(orbray.folder / "new")


@pytest.mark.parametrize("name", ["a.png", "a.mp4"])
def test_every_exposure_of_a_blurred_picture_counts(orbray, name):
    """The last particle is selected only early in the exposure."""
    arguments = ["a.dump", "--frame", 0, "--select", "z < 5", "--radius", 1]
    arguments += ["--motion-blur=1", "--blur-steps", 4, "-o", name]
    arguments += ["--set", "camera={position: [5, -30, 5], look_at: [5, 5, 5]}", "--no-cell"]
    for x, is_new in [(1, True), (1, False), (1.5, True)]:
        orbray.write("a.dump", models((0, [*CORNERS, (x, 1, 4)]), (1, [*CORNERS, (2 - x, 1, 8)])))
        assert is_rendered(orbray, *arguments) == is_new


@pytest.mark.parametrize("name", ["a.png", "a.npy"])
@pytest.mark.parametrize("harm", ["emptied", "removed", "of another picture"])
def test_a_pass_must_be_as_it_was_written(orbray, ball, name, harm):
    arguments = [ball, "--passes", "depth,index", "-o", name]
    assert is_rendered(orbray, *arguments)
    expected = contents(orbray.folder)
    depth = orbray.folder / "a.depth.npy"
    if harm == "of another picture":
        np.save(depth, np.load(depth) + 1)
    else:
        depth.unlink() if harm == "removed" else depth.write_bytes(b"")
    assert is_rendered(orbray, *arguments) and contents(orbray.folder) == expected
    assert not is_rendered(orbray, *arguments)


def test_a_png_with_a_hole_is_not_kept(orbray, ball):
    assert is_rendered(orbray, ball, "-o", "a.png")
    whole = (orbray.folder / "a.png").read_bytes()
    (orbray.folder / "a.png").write_bytes(whole[:-200] + bytes(100) + whole[-100:])
    assert is_rendered(orbray, ball, "-o", "a.png")


def test_a_folder_is_listed_once_however_many_jobs_are_resumed(orbray, ball):
    (orbray.folder / "out").mkdir()
    orbray.write("jobs.yaml", f"jobs: [{{input: {ball}, output: 'out/{{seed}}.png', sweep: {{seed: {[*range(20)]}}}}}]")
    libc, opening, closing, of_folder = ctypes.CDLL(None), 0x20, 0x10, 0x40000000
    watch = libc.inotify_init1(os.O_NONBLOCK)
    assert libc.inotify_add_watch(watch, bytes(orbray.folder / "out"), opening | closing) > 0
    assert len(lines(orbray.run("batch", "jobs.yaml", "--resume"))) == 20
    events = os.read(watch, 1 << 20)
    os.close(watch)
    assert events.count((of_folder | opening).to_bytes(4, sys.byteorder)) == 1


@pytest.mark.parametrize("name, flags", [("b.npy", []), ("b.depth.npy", ["--passes", "depth"])])
def test_a_file_on_standard_input_is_not_overwritten(orbray, name, flags):
    np.save(orbray.folder / name, CORNERS)
    before = contents(orbray.folder)
    with open(orbray.folder / name) as data:
        assert "is an input" in orbray.run("-", *SMALL, *flags, "-o", "b.npy", stdin=data, status=2).stderr
    assert contents(orbray.folder) == before


def test_no_job_overwrites_what_another_reads_on_standard_input(orbray, ball):
    np.save(orbray.folder / "b.npy", CORNERS)
    orbray.write("jobs.yaml", f"jobs: [{{input: {ball}, output: b.npy}}, {{input: '-', output: a.png}}]")
    with open(orbray.folder / "b.npy") as data:
        assert "which the one on line 1 reads" in orbray.run("batch", "jobs.yaml", stdin=data, status=1).stderr


@pytest.mark.parametrize("obstacle", ["a folder", "a limit on size"])
def test_a_picture_is_finished_without_its_checkpoint(orbray, ball, obstacle):
    orbray.run(ball, "--device", "cpu", "-o", "plain.png")
    if obstacle == "a folder":
        (orbray.folder / "a.png.checkpoint").mkdir()
    limit = 20_000 if obstacle == "a limit on size" else resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    done = orbray.run(
        *(ball, "--device", "cpu", "-o", "a.png", "--checkpoint", 1e-9, "--resume"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.stderr.count("no checkpoint of a.png is saved") == 1
    assert (orbray.folder / "a.png").read_bytes() == (orbray.folder / "plain.png").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        "--color-by cold -o a.png",
        "--select cold>1 -o f%d.png",
        "--radius cold -o a.mp4",
        "--color-by cold --save-scene a.yaml",
        "--frame 9 -o a.png",
        "--sky gone.hdr -o a.png",
        "--caption {time} -o a.png",
        "-o gone/a.png",
        "-o run.dump/f%d.png",
        "-o folder.png",
        "-o a.png --save-scene gone/a.yaml",
        "-o a.png --save-scene a.txt",
        "--dpi 300 -o a.exr",
        "--passes depth -o a.mp4",
    ],
)
def test_a_dry_run_fails_where_a_real_one_does(orbray, flags):
    (orbray.folder / "folder.png").mkdir()
    arguments = [orbray.write("run.dump", drifting(3)), *SMALL, *flags.split()]
    dry = orbray.run(*arguments, "--dry-run", status=None)
    assert sorted(os.listdir(orbray.folder)) == ["folder.png", "run.dump"]
    real = orbray.run(*arguments, status=None)
    assert dry.returncode == real.returncode != 0 and dry.stdout == ""
    assert dry.stderr.split(": ")[-1] == real.stderr.split(": ")[-1]


def test_a_dry_run_passes_folders_that_would_be_made_and_leaves_a_pipe_unread(orbray):
    orbray.write("run.dump", drifting(2))
    assert orbray.run("run.dump", "-o", "a/b/%d.png", "--save-scene", "a/c.yaml", "--dry-run").stdout.split() == [
        "a/b/0.png",
        "a/b/1.png",
    ]
    with open(orbray.folder / "run.dump") as data:
        assert orbray.run("-", "-o", "a.mp4", "--dry-run", stdin=data).stdout == "a.mp4\n"
        assert os.lseek(data.fileno(), 0, os.SEEK_CUR) == 0
    assert os.listdir(orbray.folder) == ["run.dump"]
