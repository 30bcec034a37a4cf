"""The limits on data files in docs/limits.md: a refusal that names each, within 1 GB."""

import gzip
import io
import struct

import numpy as np
import pytest

PLY = "ply\nformat ascii 1.0\nelement vertex 1\n" + "".join(f"property float {axis}\n" for axis in "xyz")
DUMP = "ITEM: NUMBER OF ATOMS\n{}\nITEM: ATOMS x y z{}\n"
DATA = "title\n1 atoms\n0 1 xlo xhi\nAtoms # atomic\n"
PDB_ATOM = "ATOM      1  C   CMO A   1       1.000   0.000   0.000\n"
GRO_ATOM = "    1SOL     OW    1   0.126   1.624   1.679\n"
SITE = ["label_asym_id", "Cartn_x", "Cartn_y", "Cartn_z"]
OPERATOR = ["id"] + [item for i in "123" for item in (*(f"matrix[{i}][{j}]" for j in "123"), f"vector[{i}]")]


def names(count):
    return [f"c{i}" for i in range(count)]


def loop(category, items, rows):
    return "loop_\n" + "".join(f"_{category}.{item}\n" for item in items) + rows


def mmcif(extras):
    return "data_a\n" + loop("atom_site", SITE + extras, "A 0 0 0" + " 1" * len(extras) + "\n")


def assembly(expression, parts=1, atoms=1):
    """Each part applies the expression, over operators 1 to 1000, to all the atoms."""
    operators = "".join(f"{i + 1} 1 0 0 {i} 0 1 0 0 0 0 1 0\n" for i in range(1000))
    lists = f"1 '{expression}' A\n" * parts
    return (
        "data_a\n"
        + loop("pdbx_struct_oper_list", OPERATOR, operators)
        + loop("pdbx_struct_assembly_gen", ["assembly_id", "oper_expression", "asym_id_list"], lists)
        + loop("atom_site", SITE, "A 0 0 0\n" * atoms)
    )


def npy(extras):
    saved = io.BytesIO()
    np.save(saved, np.zeros(1, [(name, "f4") for name in [*"xyz", *extras]]))
    return saved.getvalue()


def save(orbray, name, content):
    (orbray.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def refusal(capped, name, *flags):
    said = capped(name, *flags, "-o", "never.png").splitlines()[-1]
    assert said.startswith(name + ":")
    return said


# A file with x, y, z and the given columns.
WITH_COLUMNS = {
    "a.csv": lambda extras: ",".join([*"xyz", *extras]) + "\n0,0,0" + ",1" * len(extras) + "\n",
    "a.xyz": lambda extras: f"1\nProperties=pos:R:3:{':R:1:'.join(extras)}:R:1\n0 0 0{' 1' * len(extras)}\n",
    "a.dump": lambda extras: DUMP.format(1, " " + " ".join(extras)) + "0 0 0" + " 1" * len(extras) + "\n",
    "a.npy": npy,
}


@pytest.mark.parametrize("name", WITH_COLUMNS)
def test_columns(orbray, capped, name):
    assert "c1020" in orbray.run("info", save(orbray, name, WITH_COLUMNS[name](names(1021)))).stdout
    assert "1024" in refusal(capped, save(orbray, name, WITH_COLUMNS[name](names(1022))))


@pytest.mark.parametrize("name", WITH_COLUMNS)
def test_column_name(orbray, capped, name):
    assert "c" * 63 in orbray.run("info", save(orbray, name, WITH_COLUMNS[name](["c" * 63]))).stdout
    assert "limit of 63 bytes" in refusal(capped, save(orbray, name, WITH_COLUMNS[name](["c" * 64])))


FILES = {
    "columns.txt": (lambda: "0.5 " * 1025 + "\n", "columns than the limit of 1024"),
    "columns.xyz": (lambda: "1\n\nC" + " 0" * 1024 + "\n", "columns than the limit of 1024"),
    "group.xyz": (lambda: "1\nProperties=pos:R:3:a:R:999999999999\n0 0 0\n", "columns than the limit of 1024"),
    "columns.data": (lambda: DATA.replace("atomic", "hybrid") + "1 " * 1025 + "\n", "columns than the limit of 1024"),
    "columns.cif": (lambda: mmcif(names(1021)), "columns than the limit of 1024"),
    "name.cif": (lambda: mmcif(["c" * 64]), "limit of 63 bytes"),
    "elements.ply": (lambda: PLY + "element a 0\n" * 64 + "end_header\n0 0 0\n", "elements than the limit of 64"),
    "header.npy": (lambda: b"\x93NUMPY\2\0" + struct.pack("<I", 2**20 + 1), "limit of 1048576 bytes"),
}


@pytest.mark.parametrize("name", FILES)
def test_files_past_a_limit(orbray, capped, name):
    compose, words = FILES[name]
    assert words in refusal(capped, save(orbray, name, compose()))


def test_a_frame_declares_too_many_particles(orbray, capped):
    """The size of a compressed file is unknown, so it cannot be refused as too short."""
    packed = gzip.compress((DUMP.format(2_000_000_001, "") + "0 0 0\n" * 200_000).encode())
    assert "more than the limit of 2000000000" in refusal(capped, save(orbray, "a.dump.gz", packed))


@pytest.mark.parametrize(
    "expression, parts, atoms, words",
    [
        ("(1-1000)(1-1000)", 1, 101, "more atoms than the limit of 100000000"),
        ("1-10", 4096, 2500, "more atoms than the limit of 100000000"),
        ("(1-1000)(1-1000)(1)(1)(1)(1)(1)(1,2)", 1, 1, "more copies than the limit of 1000000"),
        ("1-1000", 1001, 1, "more copies than the limit of 1000000"),
        ("1", 4097, 1, "more lists of chains than the limit of 4096"),
        ("(1)" * 9, 1, 1, "up to 8 lists in brackets"),
    ],
)
def test_assemblies(orbray, capped, expression, parts, atoms, words):
    assert words in refusal(capped, save(orbray, "a.cif", assembly(expression, parts, atoms)), "--assembly")


def test_an_assembly_at_the_limit_of_copies(orbray):
    report = orbray.run("info", save(orbray, "a.cif", assembly("(1-1000)(1-1000)")), "--assembly").stdout
    assert "count    1000000\n" in report and "[0, 0, 0] to [1998, 0, 0]" in report


def test_categories(orbray, capped):
    points = np.zeros(2**20 + 1, [(name, "f4") for name in ("x", "y", "z", "radius", "type")])
    points["x"] = points["type"] = np.arange(len(points))
    points["radius"] = 0.5
    np.save(orbray.folder / "a.npy", points)
    assert "more than 1048576 categories" in capped("a.npy", "--color-by", "type", "-o", "never.png")


def endless(orbray, name, start, filling):
    """A gzip file that starts well and then unpacks to 4 GiB of `filling`."""
    member = gzip.compress(filling.encode() * (2**22 // len(filling)))
    return save(orbray, name + ".gz", gzip.compress(start.encode()) + member * 1024)


STARTS = {
    "a.xyz": "2\n\nC 0 0 0\n",
    "a.csv": "x,y,z\n0,0,0\n",
    "a.dump": DUMP.format(1, "") + "0 0 0\n",
    "a.data": DATA,
    "a.pdb": PDB_ATOM,
    "a.cif": mmcif([]),
    "a.gro": "title\n2\n" + GRO_ATOM,
    "a.ply": PLY + "end_header\n0 0 0\n",
}


@pytest.mark.parametrize("name", STARTS)
@pytest.mark.parametrize(
    "filling, words", [("1", "limit of 1048576 bytes"), (" " * 63 + "\n", "limit of 64 MiB")], ids=["line", "blanks"]
)
def test_compressed_files_without_end(orbray, capped, name, filling, words):
    assert words in refusal(capped, endless(orbray, name, STARTS[name], filling))


def test_a_topology_without_end(orbray, capped, dump):
    name = endless(orbray, "a.psf", "PSF\n\n1 !NATOM\n", "\n")
    assert "limit of 64 MiB" in capped(dump, "--topology", name, "-o", "never.png")


def test_a_text_field_without_end(orbray, capped):
    assert "limit of 16 MiB" in refusal(capped, endless(orbray, "a.cif", "data_a\n_struct.title\n;\n", "\n"))


def test_the_empty_rows_of_a_whole_spreadsheet_are_read(orbray):
    name = save(orbray, "a.csv", "x,y,z\r\n1,2,3\r\n" + ("," * 40 + "\r\n") * (2**20 - 2))
    assert "count    1\n" in orbray.run("info", name).stdout
