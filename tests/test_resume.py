"""Runs that are shared out, stopped, killed or starved of disk give the bytes of one plain run."""

import ctypes
import fcntl
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from trajectories import SMALL, contents, drifting, dump_frame, lines, probe, wait_for

SLOWER = ["--size", "96x72", "--spp", "24"]


@pytest.fixture
def run(orbray):
    return orbray.write("run.dump", drifting(12))


def plain(orbray, name, *arguments):
    (orbray.folder / "plain").mkdir()
    (orbray.folder / "out").mkdir(exist_ok=True)
    orbray.run(*arguments, "-o", f"plain/{name}")
    return contents(orbray.folder / "plain")


def start(orbray, *arguments, before=lambda: None, **options):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell has a job in the background ignore it.
        before()

    command = [orbray.program, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=orbray.folder, stderr=subprocess.PIPE, text=True, preexec_fn=prepare, **options
    )


def signalled_at_first_file(orbray, number, *arguments):
    """Has the system send the signal when a file in `out` gets its final name, however slow this process is."""
    libc, moved_to = ctypes.CDLL(None), 0x80
    watch = libc.inotify_init1(0)
    assert libc.inotify_add_watch(watch, bytes(orbray.folder / "out"), moved_to) > 0

    def arm():
        fcntl.fcntl(watch, fcntl.F_SETFL, os.O_ASYNC)
        fcntl.fcntl(watch, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(watch, fcntl.F_SETSIG, number)

    process = start(orbray, *arguments, before=arm, pass_fds=[watch])
    os.close(watch)
    return process


def with_ffmpeg(orbray, script):
    """The environment in which that script stands in for ffmpeg."""
    (orbray.folder / "bin").mkdir(exist_ok=True)
    (orbray.folder / orbray.write("bin/ffmpeg", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    return {**os.environ, "PATH": f"{orbray.folder}/bin:{os.environ['PATH']}"}


def fed_in_part(orbray, *arguments, **options):
    """A run that has had all but the end of its frames on a pipe, and so cannot finish."""
    process = start(orbray, "-", *arguments, stdin=subprocess.PIPE, **options)
    process.stdin.write(LONG[: len(LONG) * 9 // 10])
    process.stdin.flush()
    return process


def feed_the_rest(process):
    said = process.communicate(LONG[len(LONG) * 9 // 10 :], timeout=300)[1]
    return process.returncode, said


LONG = "".join(
    dump_frame(k, [(i + 1, 1, i % 97, i % 89 + k, i % 83) for i in range(40000)], side=99) for k in range(14)
)
TINY = ["--size", "32x24", "--spp", "1"]


@pytest.mark.parametrize("name", ["f%03d.png", "f%03d.npy", "f%03d.exr", "a.mp4"])
@pytest.mark.parametrize("motion", [[], ["--between", 2, "--motion-blur", "--blur-steps", 2, "--turntable", 9]])
def test_shards_give_the_bytes_of_a_plain_run(orbray, run, name, motion):
    arguments = [run, *SMALL, "--color-by", "heat", "--floor", "shadow", "--frames", "1::2", *motion]
    expected = plain(orbray, name, *arguments)
    for shard in range(3):
        orbray.run(*arguments, "-o", f"out/{name}", "--shard", f"{shard}/3", "--threads", shard + 1)
    assert lines(orbray.run(*arguments, "-o", f"out/{name}", "--resume", "--json")) == []
    assert contents(orbray.folder / "out") == expected


def test_shards_of_a_turntable_give_the_bytes_of_a_plain_run(orbray, run):
    arguments = [run, *SMALL, "--turntable", 5, "--motion-blur", "--caption", "{step}"]
    expected = plain(orbray, "f%d.png", *arguments)
    for shard in range(2):
        orbray.run(*arguments, "-o", "out/f%d.png", "--shard", f"{shard}/2")
    assert contents(orbray.folder / "out") == expected
    orbray.write(run, drifting(1, seed=2))
    assert len(lines(orbray.run(*arguments, "-o", "out/f%d.png", "--resume", "--json"))) == 5


def test_a_slurm_array_can_start_anywhere_and_take_any_step(orbray, run):
    def listed(status=0, **numbers):
        variables = {name: value for name, value in os.environ.items() if "SLURM" not in name}
        variables |= {f"SLURM_ARRAY_TASK_{key}": str(value) for key, value in numbers.items()}
        done = orbray.run(run, "-o", "%d.png", "--shard", "slurm", "--dry-run", env=variables, status=status)
        return done.stdout.split() or done.stderr

    assert listed(ID=7, MIN=3, MAX=11, STEP=2, COUNT=5) == ["2.png", "7.png"]
    assert "evenly spaced" in listed(2, ID=2, MIN=1, MAX=7, STEP=1, COUNT=3)
    assert "needs a job array" in listed(2)


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"])
def test_threads_respect_slurm(orbray, variable):
    assert "1 thread," in orbray.run("devices", env={**os.environ, variable: "1"}).stdout


@pytest.mark.parametrize("name", ["f%d.png", "f%d.npy", "f%d.exr"])
def test_resume_keeps_only_what_is_the_same(orbray, run, name):
    def rendered(*more):
        done = orbray.run(run, *SMALL, "--frames", ":5", "-o", name, "--json", "--resume", *more)
        return [line["frame"] for line in lines(done)]

    assert rendered() == [0, 1, 2, 3, 4]
    assert rendered("--threads", 1, "--sphere-cache", "off") == []
    (orbray.folder / (name % 1)).unlink()
    cut = orbray.folder / (name % 3)
    cut.write_bytes(cut.read_bytes()[:-20])
    assert rendered() == [1, 3]
    text = (orbray.folder / run).read_text().split("ITEM: TIMESTEP")
    text[2] = text[2].replace(" 4.", " 5.", 1)
    orbray.write(run, "ITEM: TIMESTEP".join(text))
    assert rendered() == [1]
    assert rendered("--seed", 1) == [0, 1, 2, 3, 4]
    assert rendered("--seed", 1, "--sky-strength", 2) == [0, 1, 2, 3, 4]


def test_resume_keeps_a_finished_movie(orbray, run):
    arguments = [run, *SMALL, "-o", "a.mp4", "--json"]
    orbray.run(*arguments)
    assert (
        lines(orbray.run(*arguments, "--resume")) == lines(orbray.run(*arguments, "--resume", "--shard", "1/2")) == []
    )
    for change in (["--fps", 5], ["--frames", ":11"], ["--seed", 2]):
        assert lines(orbray.run(*arguments, "--resume", *change))
    assert probe(orbray.folder / "a.mp4")["nb_read_frames"] == "12"


def test_a_long_movie_is_never_held_in_memory(orbray, run):
    def peak_kilobytes(size):
        variables = with_ffmpeg(orbray, f'cat >/dev/null\nfor last; do :; done\ntruncate -s {size} "${{last#file:}}"')
        _, status, usage = os.wait4(start(orbray, run, *TINY, "-o", "a.mp4", env=variables).pid, 0)
        assert status == 0 and (orbray.folder / "a.mp4").stat().st_size == size
        return usage.ru_maxrss

    assert peak_kilobytes(600_000_000) < peak_kilobytes(1) + 50_000


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("name, first", [("f%02d.png", "f01.png"), ("a.mp4", "a.mp4.frames/000001.png")])
def test_a_killed_run_carries_on_to_the_same_bytes(orbray, number, name, first):
    (orbray.folder / "plain").mkdir()
    (orbray.folder / "out").mkdir()
    orbray.run("-", *TINY, "-o", f"plain/{name}", input=LONG)
    expected = contents(orbray.folder / "plain")
    process = fed_in_part(orbray, *TINY, "-o", f"out/{name}")
    wait_for((orbray.folder / "out" / first).exists, process)
    process.send_signal(number)
    assert process.wait(300) == -number
    left = contents(orbray.folder / "out")
    assert "a.mp4" not in left and all(left[key] == expected[key] for key in left.keys() & expected.keys())
    assert number == signal.SIGKILL or all(key.endswith(".png") for key in left)
    done = orbray.run("-", *TINY, "-o", f"out/{name}", "--resume", "--json", input=LONG)
    assert 0 < len(lines(done)) <= 13
    assert contents(orbray.folder / "out") == expected


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "samples", [["--spp", 1500], ["--noise", 0.0012, "--grid", "2x1"], ["--noise", 0.0012, "--no-denoise"]]
)
def test_a_checkpoint_is_continued_to_the_same_bytes(orbray, run, number, samples):
    inputs = [run] * (2 if "--grid" in samples else 1)
    arguments = [*inputs, "--size", "80x50", "--device", "cpu", "--radius", 1, "--no-legend", *samples]
    expected = plain(orbray, "a.png", *arguments)
    process = signalled_at_first_file(
        orbray, number, *arguments, "--threads", 1, "-o", "out/a.png", "--checkpoint", 1e-9
    )
    assert process.wait(300) == -number
    shutil.copy(orbray.folder / "out/a.png.checkpoint", orbray.folder / "b.png.checkpoint")
    assert "carrying on from" in orbray.run(*arguments, "-o", "out/a.png", "--resume").stderr
    assert contents(orbray.folder / "out") == expected
    assert "is not used" in orbray.run(*arguments, "--size", "40x30", "-o", "b.png", "--resume").stderr


def test_ffmpeg_ends_with_a_killed_run(orbray):
    variables = with_ffmpeg(orbray, "echo $$ >new; mv new pid; exec sleep 1000")
    process = fed_in_part(orbray, *TINY, "-o", "a.mp4", env=variables)
    wait_for((orbray.folder / "pid").exists, process)
    status = Path(f"/proc/{int((orbray.folder / 'pid').read_text())}/stat")

    def has_ended():
        try:
            return status.read_text().split()[2] == "Z"
        except OSError:
            return True

    assert not has_ended()
    process.kill()
    process.communicate()
    wait_for(has_ended)


@pytest.mark.parametrize("first, second", [([], []), ([], ["--shard", "1/2"]), (["--shard", "0/2"], ["--resume"])])
def test_a_second_run_of_one_movie_is_refused(orbray, run, first, second):
    (orbray.folder / "plain").mkdir()
    orbray.run("-", *TINY, *first, "-o", "plain/a.mp4", input=LONG)
    process = fed_in_part(orbray, *TINY, *first, "-o", "out/a.mp4")
    wait_for((orbray.folder / "out/a.mp4.frames/000000.png").exists, process)
    assert "another run is making" in orbray.run(run, *TINY, *second, "-o", "out/a.mp4", status=1).stderr
    assert feed_the_rest(process)[0] == 0
    assert contents(orbray.folder / "out") == contents(orbray.folder / "plain")


def test_shards_run_together_and_those_of_other_settings_are_not_joined(orbray):
    (orbray.folder / "plain").mkdir()
    orbray.run("-", *TINY, "-o", "plain/a.mp4", input=LONG)
    process = fed_in_part(orbray, *TINY, "--shard", "0/2", "-o", "out/a.mp4")
    wait_for((orbray.folder / "out/a.mp4.frames/000000.png").exists, process)
    orbray.run("-", *TINY, "--shard", "1/2", "--color", "red", "-o", "out/a.mp4", input=LONG)
    assert feed_the_rest(process)[0] == 0
    done = orbray.run("-", *TINY, "--resume", "--json", "-o", "out/a.mp4", input=LONG)
    assert [line["frame"] for line in lines(done)] == [*range(1, 14, 2)] and "of other settings" in done.stderr
    assert contents(orbray.folder / "out") == contents(orbray.folder / "plain")


def test_a_picture_that_is_replaced_behind_the_lock_is_not_joined(orbray, run):
    """As by another machine, where locks are local. A GIF's pictures are read again after the first ffmpeg."""
    variables = with_ffmpeg(orbray, "cat >/dev/null; cp a.gif.frames/000000.png a.gif.frames/000001.png")
    said = orbray.run(run, *TINY, "-o", "a.gif", env=variables, status=1).stderr
    assert "000001.png: another run has replaced" in said and not (orbray.folder / "a.gif").exists()


@pytest.fixture
def small_disk(orbray):
    """Runs the program with `out` on a disk of that size, and copies what it holds at the end to `kept`."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this account cannot mount a small disk")

    def run_on(kilobytes, *arguments):
        script = f'mount -t tmpfs -o size={kilobytes}k none out && {{ "$@"; status=$?; cp -r out kept; exit $status; }}'
        command = ["unshare", "-rm", "sh", "-c", script, "sh", orbray.program, *arguments]
        return subprocess.run(command, cwd=orbray.folder, capture_output=True, text=True)

    return run_on


def test_a_full_disk_gives_an_error_and_harms_no_earlier_frame(orbray, run, small_disk):
    expected = plain(orbray, "f%02d.png", run, *SLOWER)
    done = small_disk(40, run, *SLOWER, "-o", "out/f%02d.png")
    assert done.returncode == 1 and "cannot write: No space left on device" in done.stderr
    kept = contents(orbray.folder / "kept")
    assert 2 <= len(kept) < 12 and all(kept[name] == expected[name] for name in kept)


def test_a_disk_that_fills_under_ffmpeg_leaves_no_movie(orbray, run, small_disk):
    expected = plain(orbray, "f%02d.png", run, *SLOWER)
    pages = sum(-(-len(picture) // 4096) for picture in expected.values())
    done = small_disk(4 * pages + 4, run, *SLOWER, "-o", "out/a.gif")
    assert done.returncode == 1 and "No space left on device" in done.stderr
    assert all(name.startswith("a.gif.frames/0") for name in contents(orbray.folder / "kept"))


def test_a_limit_on_file_size_harms_no_earlier_frame(orbray, run):
    expected = plain(orbray, "f%02d.png", run, *SLOWER)
    limit = len(expected["f05.png"])
    done = orbray.run(
        *(run, *SLOWER, "-o", "out/f%02d.png"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    kept = contents(orbray.folder / "out")
    assert "File too large" in done.stderr and "f00.png" in kept and all(kept[name] == expected[name] for name in kept)


@pytest.mark.parametrize(
    "script, words",
    [
        (None, "a movie needs ffmpeg"),
        ("echo Unknown encoder >&2; exit 3", "ffmpeg failed, with status 3: Unknown encoder"),
        ("kill -9 $$", "ffmpeg was ended by signal 9"),
    ],
)
def test_a_missing_or_dying_ffmpeg_leaves_the_old_movie(orbray, run, script, words):
    (orbray.folder / "bin").mkdir()
    if script:
        (orbray.folder / orbray.write("bin/ffmpeg", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    orbray.write("a.mp4", "old")
    done = orbray.run(run, *SMALL, "-o", "a.mp4", status=1, env={**os.environ, "PATH": str(orbray.folder / "bin")})
    assert words in done.stderr and (orbray.folder / "a.mp4").read_text() == "old"
    assert not list(orbray.folder.glob(".orbray-*"))
    assert len(lines(orbray.run(run, *SMALL, "-o", "a.mp4", "--resume", "--json"))) < 12
    assert probe(orbray.folder / "a.mp4")["nb_read_frames"] == "12"
