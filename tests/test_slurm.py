"""The shipped script on a real Slurm of one machine."""

import os
import shutil
import subprocess
import tempfile

import pytest
from conftest import ROOT
from trajectories import drifting, probe

# Task 1 hangs after its first pictures, the first time, so that it is cancelled at a known point.
WRAPPER = """#!/usr/bin/env bash
"$REAL" devices >"threads-$SLURM_ARRAY_TASK_ID"
if [[ $SLURM_ARRAY_TASK_ID == 1 && ! -e began ]]; then
    "$REAL" "$@" --shard 1/6
    touch began
    exec sleep 300
fi
exec "$REAL" "$@"
"""

SESSION = """
set -eu
submit() { sbatch --parsable --array=0-2 --gres=none --cpus-per-task=1 "$@" "$SCRIPT" "$MOVIE" run.dump $FLAGS; }
job=$(submit)
until [[ -e began ]]; do sleep 0.1; done
scancel "${job}_1"
while [[ $(squeue -h) ]]; do sleep 0.1; done
ls -- "$MOVIE.frames" >after-cancel
[[ ! -e $MOVIE ]]
job=$(submit)
while [[ $(squeue -h) ]]; do sleep 0.1; done
cat "slurm-${job}"_*.out
"""


def test_the_script_renders_an_array_and_carries_on_after_a_task_is_cancelled(orbray):
    if not os.environ.get("ORBRAY_TEST_SLURM"):
        pytest.skip("set ORBRAY_TEST_SLURM, as root with slurm-wlm, munge and iproute2 installed")
    flags = "--size 64x48 --spp 4 --json"
    movie = "-my 'run'.mp4"
    orbray.write("run.dump", drifting(12))
    wrapper = orbray.folder / orbray.write("wrapper", WRAPPER)
    wrapper.chmod(0o755)
    variables = {"ORBRAY": str(wrapper), "REAL": orbray.program, "FLAGS": flags, "MOVIE": movie}
    variables["SCRIPT"] = str(ROOT / "scripts/movie.sbatch")
    scratch = tempfile.mkdtemp(dir="/tmp")  # short, for a socket's name
    command = ["timeout", "240", ROOT / "tests/with-slurm", scratch, "bash", "-c", SESSION]
    done = subprocess.run(command, cwd=orbray.folder, env={**os.environ, **variables}, capture_output=True, text=True)
    shutil.rmtree(scratch)
    assert done.returncode == 0, done.stderr
    missing = {f"{i:06}.png" for i in range(12)} - set((orbray.folder / "after-cancel").read_text().split())
    assert missing == {"000004.png", "000010.png"}
    assert done.stdout.count('"output"') == 2, done.stdout
    assert "1 thread," in (orbray.folder / "threads-0").read_text()
    assert probe(orbray.folder / movie)["nb_read_frames"] == "12"
    orbray.run("run.dump", *flags.split(), "--threads", 1, "-o", "plain.mp4")
    assert (orbray.folder / movie).read_bytes() == (orbray.folder / "plain.mp4").read_bytes()
    assert not list(orbray.folder.glob("*.frames")) and not list(orbray.folder.glob("*.tasks"))
