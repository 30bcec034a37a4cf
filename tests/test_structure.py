"""The source files depend on each other in one direction only, so that each can be read without its callers."""

import graphlib
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

OBJECTS = Path(PROGRAM).parent / "obj"


def symbols(source, which):
    listing = subprocess.check_output(["nm", "--extern-only", which, OBJECTS / f"{source}.o"], text=True)
    return set(re.findall(r" [A-Z] (\S+)$", listing, re.MULTILINE))


def test_no_files_call_each_other_in_a_circle():
    if not OBJECTS.is_dir():
        pytest.skip("the program under test has no object files beside it")
    # The sources are listed, and not the objects, because a build keeps the objects of files that were removed.
    sources = [path.relative_to(ROOT) for folder in ("src", "cuda") for path in (ROOT / folder).rglob("*.c*")]
    sources = [str(source) for source in sources if (OBJECTS / f"{source}.o").exists()]
    owners = {symbol: source for source in sources for symbol in symbols(source, "--defined-only")}
    uses = {
        source: {owners[symbol]: symbol for symbol in symbols(source, "--undefined-only") if symbol in owners}
        for source in sources
    }
    assert "src/batch/batch.c" in uses["src/cli/render.c"]
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        steps = [f"{a} uses {uses[a][b]} of {b}" for a, b in zip(circle, circle[1:], strict=False)]
        raise AssertionError("\n".join(steps)) from None


def test_every_array_of_a_world_is_listed():
    """One that is not would be missing from a picture's record, and --resume would keep a stale picture."""
    code = "".join(path.read_text() for path in (ROOT / "src/kernel").glob("*.h"))
    code = re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)
    structs = {name: body for body, name in re.findall(r"typedef struct [^{;]*\{([^{}]*)\} (\w+);", code)}

    def pointers(struct, prefix):
        for kind, names in re.findall(r"(\w+) ([*\w][^; ]*(?:, [^; ]+)*);", structs.get(struct, "")):
            for name in names.split(", "):
                yield from [prefix + name.lstrip("*")] if name.startswith("*") else []
                yield from pointers(kind, f"{prefix}{name.lstrip('*')}.")

    table = (ROOT / "src/backend/geometry_arrays.c").read_text()
    rows = re.findall(r"(WORLD_)?ARRAY\((?!name,)([\w.]+),", table)
    assert set(pointers("World", "")) == {name if in_world else f"geometry.{name}" for in_world, name in rows}
