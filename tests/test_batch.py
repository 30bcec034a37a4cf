"""Job files."""

import numpy as np
import pytest
from trajectories import SMALL, contents, drifting, lines, probe

HEAD = "set: {size: 64x48, spp: 4}\njobs:\n"


@pytest.fixture
def jobs(orbray):
    """Writes a job file into a folder of its own, beside two trajectories."""
    (orbray.folder / "in 5%d").mkdir()
    orbray.write("in 5%d/a.dump", drifting(3))
    orbray.write("in 5%d/b.dump", drifting(4, seed=2))
    return lambda text: orbray.write("in 5%d/jobs.yaml", text)


def test_a_sweep_gives_what_single_commands_do(orbray, jobs):
    name = jobs(
        HEAD
        + '  - output: "../out/{input}-{view}-{layers.0.material}.png"\n'
        + "    set: {color-by: heat, clip: '0,0,1,5.5', camera: {fov: 30}}\n"
        + "    sweep:\n      view: [top, [30, 20]]\n      input: ['*.dump']\n"
        + "      layers.0.material: {matte: diffuse, shiny/1: {type: metal, roughness: 0.3}}\n"
    )
    expected = [f"{i}-{v}-{m}.png" for i in "ab" for v in ("top", "30,20") for m in ("matte", "shiny_1")]
    assert orbray.run("batch", name, "--dry-run").stdout.splitlines() == [f"in 5%d/../out/{e}" for e in expected]
    assert not (orbray.folder / "out").exists()
    reports = lines(orbray.run("batch", name, "--seed", 3))
    assert [report["output"].split("/")[-1] for report in reports] == expected
    assert [report["reused_tree"] for report in reports] == [False, True, True, True] * 2
    look = ["--color-by", "heat", "--clip", "0,0,1,5.5", "--fov", 30, "--material", "metal", "--roughness", 0.3]
    orbray.run("in 5%d/b.dump", *SMALL, *look, "--view", "30,20", "--seed", 3, "-o", "single.png")
    assert (orbray.folder / "single.png").read_bytes() == (orbray.folder / "out" / expected[-1]).read_bytes()
    assert orbray.run("batch", name, "--seed", 3, "--resume").stdout == ""


def test_a_job_file_as_people_type_it(orbray, jobs):
    text = """\ufeffset:
  # spp: 1
jobs:
  - &first
    input: a.dump
    output: ../1.png
    set: &look {size: 64x48, spp: 4, color: red, clip: "0,0,1,5"}
    sweep:
  - <<: *first
    output: ../2.png
    set: {color-by: heat, <<: *look, clip: "1,0,0,5"}
"""
    assert len(lines(orbray.run("batch", jobs(text.replace("\n", "\r\n"))))) == 2
    orbray.run("in 5%d/a.dump", *SMALL, "--color-by", "heat", "--clip", "1,0,0,5", "-o", "single.png")
    assert (orbray.folder / "single.png").read_bytes() == (orbray.folder / "2.png").read_bytes()


@pytest.mark.parametrize(
    "inputs, names",
    [
        ("{cold: run1/a.dump, hot: [run2/a.dump, b.dump]}", ["cold", "hot"]),
        ("['run*/a.dump']", ["run1_a", "run2_a"]),
        ("['run1/*.dump', ['b*.dump']]", ["a", "b"]),
    ],
)
def test_inputs_of_one_name_are_told_apart(orbray, jobs, inputs, names):
    for folder in ("in 5%d/run1", "in 5%d/run2"):
        (orbray.folder / folder).mkdir()
        orbray.write(f"{folder}/a.dump", drifting(1))
    name = jobs(f'jobs: [{{output: "{{input}}.png", sweep: {{input: {inputs}}}}}]\n')
    assert orbray.run("batch", name, "--dry-run").stdout.splitlines() == [f"in 5%d/{stem}.png" for stem in names]


def test_a_tree_is_not_reused_for_other_spheres(orbray, jobs):
    name = jobs(HEAD + "  - {input: a.dump, output: '../{radius}.png', sweep: {radius: [0.2, 0.4]}}\n")
    assert [report["reused_tree"] for report in lines(orbray.run("batch", name))] == [False, False]
    orbray.run("in 5%d/a.dump", *SMALL, "--radius", 0.4, "-o", "single.png")
    assert (orbray.folder / "single.png").read_bytes() == (orbray.folder / "0.4.png").read_bytes()


def test_a_failed_job_is_reported_and_the_rest_finish(orbray, jobs):
    name = jobs(
        HEAD + "  - {input: a.dump, output: ../1.png}\n"
        "  - {input: absent.dump, output: ../2.png}\n"
        "  - {input: a.dump, output: ../3.png, set: {colour-by: heat}}\n"
        "  - {input: a.dump, output: ../4.png, set: {color-by: cold}}\n"
        "  - {input: [a.dump, b.dump], output: ../5.mp4}\n"
    )
    done = orbray.run("batch", name, status=1)
    assert [(line["job"], line["frame"]) for line in lines(done)] == [(0, 0)] + [(4, frame) for frame in range(7)]
    assert "absent.dump: cannot open" in done.stderr and "jobs.yaml:5:" in done.stderr and "cold" in done.stderr
    assert done.stderr.endswith("3 jobs failed\n")
    assert probe(orbray.folder / "5.mp4")["nb_read_frames"] == "7"
    assert "absent.dump" in orbray.run("batch", name, "--dry-run", status=1).stderr


@pytest.mark.parametrize(
    "first, second",
    [
        ("output: x.png", "output: ./new/../x.png"),
        ("output: x.png", "output: link/x.png"),
        ("output: f%d.png", "output: f2.png"),
        ("output: f%02d.png", "output: f0%d.png, set: {frames: '2:'}"),
        ("output: x.mp4", "output: x.mp4"),
        ("output: x.png, set: {passes: depth}", "output: x.npy, set: {passes: 'normal,depth'}"),
        ("output: f%d.png, set: {passes: index}", "output: f1.index.npy"),
    ],
)
def test_two_jobs_with_one_output_are_refused_up_front(orbray, jobs, first, second):
    (orbray.folder / "in 5%d/link").symlink_to(".")
    entries = [f"  - {{input: a.dump, {rest}}}\n" for rest in ("output: early.png", first, second)]
    said = orbray.run("batch", jobs(HEAD + "".join(entries)), status=1).stderr
    assert "jobs.yaml:5:" in said and "on line 4" in said
    assert not (orbray.folder / "in 5%d/early.png").exists()


@pytest.mark.parametrize("output", ["c1.depth.npy", "c%d.depth.npy", "c1.png, set: {passes: depth}"])
def test_a_job_cannot_write_what_another_reads(orbray, jobs, output):
    np.save(orbray.folder / "in 5%d/c1.depth.npy", np.eye(3))
    name = jobs(HEAD + f"  - {{input: a.dump, output: {output}}}\n  - {{input: 'c*.npy', output: x.png}}\n")
    before = contents(orbray.folder)
    said = orbray.run("batch", name, status=1).stderr
    assert "jobs.yaml:3:" in said and "on line 4 reads" in said and contents(orbray.folder) == before


def test_names_that_only_begin_alike_do_not_clash(orbray, jobs):
    np.save(orbray.folder / "in 5%d/c.npy", np.eye(3))
    entries = ["c.npy, output: c.png", "./c.npy, output: c.exr", "c.npy, output: c%d.npy"]
    name = jobs(HEAD + "".join(f"  - {{input: {entry}, set: {{passes: depth}}}}\n" for entry in entries))
    assert len(lines(orbray.run("batch", name))) == 3


@pytest.mark.parametrize(
    "rest, words",
    [
        ("new/x.tif", "must end in"),
        ("new/f%d.mp4", "takes no number"),
        ("x.png, set: {turntable: 3}", "can hold only one"),
    ],
)
def test_a_dry_run_finds_a_wrong_name(orbray, jobs, rest, words):
    name = jobs(HEAD + f"  - {{input: a.dump, output: {rest}}}\n")
    for more in (["--dry-run"], []):
        done = orbray.run("batch", name, *more, status=1)
        assert words in done.stderr and done.stdout == "" and not (orbray.folder / "in 5%d/new").exists()


def test_jobs_can_share_a_pattern_for_other_frames(orbray, jobs):
    name = jobs(HEAD + "  - {input: b.dump, output: ../f%d.png, sweep: {frames: [':2', '2:']}}\n")
    assert [line["frame"] for line in lines(orbray.run("batch", name))] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "text, words",
    [
        ("jobs: [{input: a.dump, output: x.png, sweep: {spp: [1, 2]}}]", "writes in 5%d/x.png twice"),
        ("jobs: [{input: a.dump, output: '{spp}.png'}]", "neither input nor a key of the sweep"),
        ("jobs: [{input: a.dump, output: x.png, spp: 3}]", "settings go under set"),
        ("jobs: [{input: a.dump}]", "name of an output"),
        ("jobs: [{output: x.png}]", "needs an input"),
        ("jobs: [{input: [], output: x.png}]", "an input must be"),
        ("jobs: [{input: a.dump, output: x.png, sweep: {spp: 3}}]", "list of values"),
        ("jobs: [{input: a.dump, output: ~/x.png}]", "only a shell expands the ~"),
        ("jobs: [{input: a.dump, output: $SCRATCH/x.png}]", "only a shell expands the $"),
        ("jobs: [{<<: {spp: 3}, input: a.dump, output: x.png}]", "settings go under set"),
        ("jobs: [{input: a.dump, output: x.png, set: {<<: [a]}}]", "must be a mapping"),
        ("jobs: [{input: a.dump, output: x.png, sweep: {<<: {spp: [1]}}}]", "cannot merge"),
        ("jobs: [a.dump]", "must be a mapping"),
        ("version: 2\nnew: 1\njobs: []", "version 1"),
        ("set: {}", "list of 'jobs'"),
        (
            "jobs: [{input: a, output: b, sweep: {a: &n " + str([0] * 101) + ", b: *n, c: *n}}]",
            "at most 1000000 jobs",
        ),
    ],
)
def test_a_wrong_job_file_is_refused(orbray, jobs, text, words):
    said = orbray.run("batch", jobs(text + "\n"), status=1).stderr
    assert "jobs.yaml:1:" in said and words in said


def test_shards_split_the_jobs(orbray, jobs):
    name = jobs(HEAD + "  - {input: a.dump, output: '../out/{seed}.gif', sweep: {seed: [0, 1, 2]}}\n")
    orbray.run("batch", name)
    expected = contents(orbray.folder / "out")
    (orbray.folder / "out").rename(orbray.folder / "plain")
    shards = [{line["job"] for line in lines(orbray.run("batch", name, "--shard", f"{i}/2"))} for i in range(2)]
    assert shards == [{0, 2}, {1}] and contents(orbray.folder / "out") == expected


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_failed_job_is_named_as_its_file_would_be(orbray, flags):
    (orbray.folder / "5%").mkdir()
    name = orbray.write("5%/jobs.yaml", "jobs: [{input: missing.xyz, output: a.png}]")
    assert "job 0 failed: 5%/a.png" in orbray.run("batch", name, *flags, status=1).stderr
