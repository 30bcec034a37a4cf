"""Whichever allocation fails, and however full the GPU, a run gives the right files or a message and no wrong file."""

import ctypes
import gzip
import json
import os
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import PROGRAM, ROOT, is_sanitized
from trajectories import contents, drifting

# A run with more allocations has them tried at even steps. ORBRAY_TEST_ALLOCATIONS can ask for more.
MOST_TRIED = int(os.environ.get("ORBRAY_TEST_ALLOCATIONS", 150))
TINY = "--device cpu --threads 1 --size 96x72 --spp 1"
INPUTS = {
    "a.dump": drifting(3).encode(),
    "a.dump.gz": gzip.compress(drifting(3).encode()),
    "a.pdb": (ROOT / "scenes/helix.pdb").read_bytes(),
    "a.hdr": (ROOT / "assets/studio.hdr").read_bytes(),
    "a.yaml": b"""
        layers:
          - {file: a.dump, select: type < 3, types: [{name: 1, color: red}]}
          - spheres: [&lamp {center: [5, 5, 9], radius: 1, material: emissive}, [5, 5, 2, 1]]
        environment: {file: a.hdr}
        planes: [{checker: {size: 2}}]""",
    "skin.png": (ROOT / "tests/fuzz/seeds/image/alpha.png").read_bytes(),
    "skin.jpg": (ROOT / "tests/fuzz/seeds/image/progressive.jpg").read_bytes(),
    "skin.mtl": b"newmtl skin\nmap_Kd skin.png\n",
    "skin.obj": b"mtllib skin.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\n",
    "jobs.yaml": b"jobs: [{input: a.dump, output: 'out/{view}.png', sweep: {view: [top, left]}}]",
    "old.png": b"precious",
    **{path.name: path.read_bytes() for path in (ROOT / "tests/data").iterdir()},
}
READ = (
    "csv_spreadsheet.csv extxyz_column_order.extxyz gro_touching_fields.gro lammps_water.data mmcif_models_quotes.cif "
    "npy_fortran_order.npy pdb_end_frames.pdb ply_binary_crlf.ply xtc_waters.xtc "
    "gltf_instances.gltf obj_two_materials.obj ply_colored_faces.ply stl_two_solids.stl"
)
COMMANDS = [
    f"a.dump {TINY} --color-by heat --tripod --caption {{step}} --text-size 0.5 -o old.png --save-scene saved.yaml",
    f"a.pdb {TINY} --style ball-and-stick --outline --passes depth,index --clip 0,0,1,9 -o a.exr",
    f"a.yaml {TINY} --passes normal -o a.npy",
    f"skin.obj --add skin.obj --texture skin.jpg {TINY} -o a.npy",
    f"a.dump a.dump.gz --grid 2x1 {TINY} --replicate 2x1x1 --no-legend -o old.png",
    f"a.dump.gz {TINY} --between 1 --no-legend --resume -o f%d.npy",
    f"a.dump {TINY} --frames 0:2 --no-legend -o a.gif",
    f"batch jobs.yaml {TINY} --no-legend",
    "batch jobs.yaml --dry-run",
    *(f"info {name} --json" for name in READ.split()),
]


@pytest.fixture(scope="module")
def failing_malloc(tmp_path_factory):
    if is_sanitized():
        pytest.skip("a sanitizer has its own allocator")
    library = tmp_path_factory.mktemp("preload") / "failing_malloc.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", ROOT / "tests/failing_malloc.c", "-o", library], check=True
    )
    return library


@pytest.mark.parametrize("count", [1, 10**9], ids=["once", "from then on"])
@pytest.mark.parametrize("command", COMMANDS)
def test_any_allocation_can_fail(tmp_path, failing_malloc, command, count):
    def run(first):
        folder = tmp_path / str(first)
        folder.mkdir()
        for name, data in INPUTS.items():
            (folder / name).write_bytes(data)
        failing = {**os.environ, "LD_PRELOAD": failing_malloc, "FAIL_FIRST": str(first), "FAIL_COUNT": str(count)}
        done = subprocess.run([PROGRAM, *command.split()], cwd=folder, env=failing, capture_output=True, timeout=120)
        files = {name: data for name, data in contents(folder).items() if ".frames/" not in name}  # for --resume
        shutil.rmtree(folder)
        printed = b"" if command.startswith("batch") and "--dry-run" not in command else done.stdout  # it has times
        return done.returncode, done.stderr.decode(), files, printed

    status, said, *right = run(0)
    assert status == 0, said
    total = int(said.split()[-1])
    tried = range(1, total + 1, 1 + total // MOST_TRIED)
    faults, refusals = [], 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for first, (status, said, files, printed) in zip(tried, pool.map(run, tried), strict=True):
            wrong = [name for name, data in files.items() if data not in (right[0].get(name), INPUTS.get(name))]
            refusals += status == 1
            if [files, printed] != right if status == 0 else status != 1 or "memory" not in said or wrong:
                faults.append(f"{first}: status {status}, {wrong}, {said[-200:]}")
    assert len(faults) == 0, "\n".join(faults)
    assert refusals > len(tried) / 4


def test_layers_can_outnumber_the_open_files(orbray):
    for i in range(300):
        orbray.write(f"{i}.xyz", f"1\n\nC {i % 20} {i // 20} 0\n")
    scene = orbray.write("a.yaml", f"layers: {[f'{i}.xyz' for i in range(300)]}")
    for output in (["-o", "a.png"], ["--turntable", 2, "-o", "f%d.png"], ["-o", "g%d.png"]):
        done = orbray.run(
            *[scene, *TINY.split(), "--style", "spacefill", "--json", *output],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
        )
        assert json.loads(done.stdout.splitlines()[-1])["spheres"] == 300


@pytest.fixture
def leave_free():
    """Takes all the first GPU's memory but so many MiB."""
    if not os.environ.get("ORBRAY_TEST_FILL_GPU"):
        pytest.skip("ORBRAY_TEST_FILL_GPU is not set")
    driver = ctypes.CDLL("libcuda.so.1")
    context, taken = ctypes.c_void_p(), ctypes.c_uint64()
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0

    def leave(mebibytes):
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        assert not taken.value or driver.cuMemFree_v2(taken) == 0
        assert driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
        assert driver.cuMemAlloc_v2(ctypes.byref(taken), ctypes.c_size_t(free.value - (mebibytes << 20))) == 0

    yield leave
    driver.cuDevicePrimaryCtxRelease_v2(0)


def test_a_full_gpu_gives_an_error(orbray, leave_free):
    """Its film takes about 400 MiB, so the steps pass from no context, through no film and one, to two."""
    orbray.write("a.dump", drifting(3))
    command = ["a.dump", "--size", "3200x2400", "--spp", 1, "--outline", "--device", "cuda", "-o", "f%d.png"]
    orbray.run(*command)
    right = contents(orbray.folder)
    statuses = []
    for mebibytes in [64, *range(512, 2048, 128), 3072]:
        leave_free(mebibytes)
        done = subprocess.run([PROGRAM, *map(str, command)], cwd=orbray.folder, capture_output=True, timeout=120)
        assert done.returncode == 0 or (done.returncode == 1 and b"memory" in done.stderr), done.stderr
        assert contents(orbray.folder) == right
        statuses.append(done.returncode)
    assert (statuses[0], statuses[-1]) == (1, 0) and statuses == sorted(statuses, reverse=True)
    leave_free(64)
    assert "rendering on the CPU" in orbray.run("a.dump", "--size", "64x48", "--spp", 1, "-o", "a.png").stderr
