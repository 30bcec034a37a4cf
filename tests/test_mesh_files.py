"""What `orbray info` says of mesh files, and the limit on their triangles."""

import gzip
import json
import struct

from conftest import ROOT

DATA = ROOT / "tests/data"


def wall(shift):
    corners = [(0, 0, 0, 1, 0, 0, 0, 1, 0), (1, 0, 0, 1, 1, 0, 0, 1, 0)]
    records = (struct.pack("<12fH", 0, 0, 1, *(value + shift for value in face), 0) for face in corners)
    return b"solid wall".ljust(80) + struct.pack("<I", 2) + b"".join(records)


def test_triangles_and_bounds_take_in_the_instances(orbray):
    info = json.loads(orbray.run("info", DATA / "gltf_instances.gltf", "--json").stdout)
    assert (info["count"], info["triangles"]) == (8, 6)
    assert info["bounds"] == {"min": [-1, 0, -4], "max": [11, 2, 3]}


def test_numbered_files_are_a_moving_wall(orbray):
    for step in (500, 1000, 1500):
        (orbray.folder / f"wall_{step}.stl.gz").write_bytes(gzip.compress(wall(step)))
    (orbray.folder / "wall_2000.stl.gz").write_bytes(gzip.compress(wall(2000)[:-10]))
    done = orbray.run("info", "wall_*.stl.gz", "--json")
    info = json.loads(done.stdout)
    assert (info["frames"], info["count"], info["triangles"]) == (3, 4, 2)
    assert info["bounds"]["min"] == [500, 500, 500]
    assert "unfinished last file" in done.stderr


def test_a_bad_face_is_an_error_only_for_the_mesh(orbray):
    (orbray.folder / "a.ply").write_text((DATA / "ply_colored_faces.ply").read_text().replace("3 0 1 4", "3 0 1 9"))
    picture = ["a.ply", "--size", "32x24", "--spp", "1", "--device", "cpu", "-o", "a.png"]
    assert "a.ply:14: the faces are left out" in orbray.run("info", "a.ply").stderr
    orbray.run(*picture)
    assert "a.ply:14: face 2 has the vertex index 9" in orbray.run(*picture, "--style", "mesh", status=1).stderr


def test_too_many_triangles_are_refused_before_they_are_read(orbray):
    with open(orbray.folder / "a.stl", "wb") as file:
        file.write(wall(0)[:80] + struct.pack("<I", 200_000_001) + wall(0)[84:])
        file.truncate(84 + 50 * 200_000_001)  # a hole, which takes no room on the disk
    assert "more triangles than the limit of 200000000" in orbray.run("info", "a.stl", status=1).stderr
    (orbray.folder / "a.stl").unlink()
