"""Pictures of Tachyon and NFF scenes, and `orbray tachyon`."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

VMD = (ROOT / "tests/data/tachyon_like_vmd.dat").read_text()
NFF = (ROOT / "tests/data/nff_glass_and_cone.nff").read_text()
BALL, ROD, SHEET_ON_ROD = (36, 75), (25, 21), (50, 21)  # rows and columns
WALL = "Plane Center 0 0 2 Normal 0 0 1 Texture Ambient 0.2 Diffuse 0.7 Specular 0 Opacity 1 Color 1 1 1 TexFunc "
PLACE = " Center 0.1 0.2 0.1 Rotate 0.2 0.1 0 Scale 0.5 -0.5 1"
SPOT = "Spotlight Center 1 2 -3 Rad 0.1 Direction 0 -0.4 1 Falloff_Start 10 Falloff_End 30 Color 0.4 0.4 0.2"
GRADIENT = "Background_Gradient Sky_Ortho_Plane Updir 0 1 0 Topval 1 Bottomval -2 Topcolor 0 0 1 Bottomcolor 1 1 0"


def adding(text):
    return VMD.replace("End_Scene", f"{text}\nEnd_Scene")


def read(orbray, name):
    return np.asarray(Image.open(orbray.folder / name).convert("RGB")) / 255


def stand_in(orbray, text, *flags, name="a.dat"):
    orbray.said = orbray.run("tachyon", orbray.write(name, text), *flags, "-o", "a.png").stderr
    return read(orbray, "a.png")


def test_colours_are_the_phong_models(orbray):
    picture = stand_in(orbray, VMD)
    assert picture.shape == (72, 96, 3)
    assert picture[0, 0] == pytest.approx([1, 1, 1])
    assert picture[BALL] == pytest.approx([0.7, 0, 0], abs=0.01)
    assert picture[ROD] == pytest.approx([0, 0, 0.8], abs=0.01)
    assert picture[SHEET_ON_ROD] == pytest.approx([0.5, 0.25, 0.4], abs=0.01)


@pytest.mark.parametrize(
    ("flags", "place", "color"),
    [
        ("-trans_orig", SHEET_ON_ROD, [1, 0.5, 0.4]),
        ("-trans_max_surfaces 0", SHEET_ON_ROD, [0, 0, 0.8]),
        ("-rescale_lights 0.5", BALL, [0.4, 0, 0]),
        ("-lowshade", BALL, [1, 0, 0]),
        ("-fullshade -rescale_lights 0 -add_skylight 0.5 -skylight_samples 4", BALL, [0.4, 0, 0]),
    ],
)
def test_a_flag_overrules_the_file(orbray, flags, place, color):
    assert stand_in(orbray, VMD, *flags.split())[place] == pytest.approx(color, abs=0.02)


def test_fog_follows_its_curve(orbray):
    clear = np.exp(-((0.25 * 3.1) ** 2))
    picture = stand_in(orbray, adding("Fog Exp2 Start 0 End 9 Density 0.25 Color 0 1 0"))
    assert picture[BALL] == pytest.approx([0.7 * clear, 1 - clear, 0], abs=0.01)


@pytest.mark.parametrize(
    ("flags", "name", "kind"),
    [
        ("", "outfile.tga", "TGA"),
        ("-format bmp", "outfile.bmp", "BMP"),
        ("-format PPM -o b.ppm", "b.ppm", "PPM"),
        ("-format JPEG -o b.jpg", "b.jpg", "JPEG"),
        ("-format PNG -o b.tga", "b.tga", "PNG"),
        ("-format BMP -o b", "b", "BMP"),
    ],
)
def test_each_format_holds_the_picture(orbray, flags, name, kind):
    expected = stand_in(orbray, VMD, "-res", 49, 30)
    orbray.run("tachyon", "a.dat", "-res", 49, 30, *flags.split())
    assert Image.open(orbray.folder / name).format == kind
    assert abs(read(orbray, name) - expected).mean() <= (0.02 if kind == "JPEG" else 0)
    assert len(list(orbray.folder.iterdir())) == 3


def test_flags_that_cannot_be_honoured_are_named(orbray):
    stand_in(orbray, VMD, "-gamma", 2, "+V", "-numthreads", 2)
    assert "-gamma is not supported" in orbray.said
    assert "-res needs 2 values" in orbray.run("tachyon", "a.dat", "-res", 5, status=2).stderr
    assert "needs a number" in orbray.run("tachyon", "a.dat", "-auto_skylight", "much", status=2).stderr
    assert "-shiny" in orbray.run("tachyon", "a.dat", "-shiny", status=2).stderr
    orbray.run("tachyon", "a.dat", "-o", "a.dat", status=1)
    assert (orbray.folder / "a.dat").read_text() == VMD


def test_our_own_look_keeps_the_camera_and_the_colours(orbray):
    orbray.run(orbray.write("a.dat", VMD), "--spp", 8, "-o", "a.png")
    picture = read(orbray, "a.png")
    assert [picture[place].argmax() for place in (BALL, (13, 48), ROD)] == [0, 1, 2]
    orbray.run("a.dat", "--spp", 8, "--color", "lime", "--background", "transparent", "-o", "a.png")
    picture = np.asarray(Image.open(orbray.folder / "a.png"))
    assert picture[0, 0, 3] == 0 and picture[BALL][:3].argmax() == picture[ROD][:3].argmax() == 1


@pytest.mark.parametrize("flags", ["", "--shading phong", "--view 40,10 --look cover"])
def test_a_saved_scene_gives_the_same_picture(orbray, flags):
    orbray.write("a.dat", adding(f"{SPOT} {GRADIENT} Fog Linear Start 1 End 9 Density 1 Color 1 1 1"))
    orbray.run("a.dat", *flags.split(), "--spp", 2, "--save-scene", "a.yaml", "-o", "a.npy")
    orbray.run("a.yaml", "-o", "b.npy")
    assert np.array_equal(np.load(orbray.folder / "a.npy"), np.load(orbray.folder / "b.npy"))


def test_only_tachyon_mirrors_nff(orbray):
    def cone_is_left(picture):
        is_red = (picture[..., 0] > 4 * picture[..., 2] + 0.1)[:22]
        return is_red[:, :28].sum() > is_red[:, 36:].sum()

    orbray.run(orbray.write("a.nff", NFF), "--shading", "phong", "--spp", 4, "-o", "b.png")
    assert cone_is_left(read(orbray, "b.png"))
    assert not cone_is_left(stand_in(orbray, NFF, "--spp", 4, name="a.nff"))


def test_files_that_a_scene_names(orbray):
    orbray.write("part.dat", "Sphere Center 0 0 0 Rad 1 Texture Ambient 1 Diffuse 0 Specular 0 Opacity 1 VCST")
    assert (
        json.loads(orbray.run("info", orbray.write("a.dat", adding("Include part.dat")), "--json").stdout)["count"] == 3
    )
    orbray.write("part.dat", "\nInclude part.dat")
    assert "part.dat:2: a scene can include at most" in orbray.refusal("a.dat")
    orbray.write("a.dat", adding(f"{WALL} 8 lost.ppm {PLACE}"))
    assert "lost.ppm" in orbray.refusal("a.dat")
    orbray.write("lost.ppm", "P6 2 2 255\n123456")
    assert "truncated" in orbray.refusal("a.dat")


def test_info_describes_the_spheres_in_the_files_axes(orbray):
    info = json.loads(orbray.run("info", orbray.write("scene", VMD), "--json").stdout)
    assert (info["count"], info["triangles"], info["bounds"]["max"]) == (2, 2, [1.5, 1.25, 1])
    assert info["columns"] == "x y z radius red green blue".split()


def test_a_lammps_data_file_may_end_in_dat(orbray):
    box = "".join(f"0 2 {axis}lo {axis}hi\n" for axis in "xyz")
    orbray.write("a.dat", f"Title\n\n1 atoms\n1 atom types\n{box}\nAtoms # atomic\n\n1 1 1 1 1\n")
    assert json.loads(orbray.run("info", "a.dat", "--json").stdout)["format"] == "lammps-data"


@pytest.mark.skipif(not shutil.which("tachyon"), reason="needs the tachyon program")
@pytest.mark.parametrize(
    "text",
    [
        adding(GRADIENT),
        adding(f"{WALL} 0 {SPOT}").replace("Projection Orthographic", "").replace("Zoom 0.25", "Zoom 0.8"),
        adding(f"{WALL} 1 {PLACE}").replace("Zoom 0.25", "Zoom 1"),
        adding(f"{WALL} 9 i.ppm {PLACE} Uaxis 0.5 0 0 Vaxis 0 0.5 0"),
        adding(f"{WALL} 9 i.tga {PLACE} Uaxis 0.5 0 0 Vaxis 0 0.5 0"),
        adding(f"{WALL} 8 i.ppm {PLACE}"),
        adding(f"{WALL} 7 i.ppm {PLACE}"),
        VMD.replace("Sphere Center 1.5", "Start_ClipGroup NumPlanes 1 0 1 -1 0.2 Sphere Center 1.5"),
    ],
    ids=["gradient", "spot", "checks", "flat", "targa", "sphere", "cylinder", "clip"],
)
def test_it_agrees_with_tachyon(orbray, text):
    ramps = np.stack([*np.indices((64, 64)) * 4, np.full((64, 64), 99)], -1).astype(np.uint8)
    for name in ("i.ppm", "i.tga"):
        Image.fromarray(ramps).save(orbray.folder / name)
    flags = ["-fullshade", "-res", "160", "120", "-aasamples", "3"]
    ours = stand_in(orbray, text, *flags, "--spp", 8)
    subprocess.run(["tachyon", "a.dat", *flags, "-o", "t.tga"], cwd=orbray.folder, check=True, capture_output=True)
    pair = [picture.reshape(30, 4, 40, 4, 3).mean((1, 3)).ravel() for picture in (ours, read(orbray, "t.tga"))]
    assert np.corrcoef(*pair)[0, 1] > 0.95 and abs(pair[0] - pair[1]).mean() < 0.04
