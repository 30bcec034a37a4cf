"""Renders a shot with Mitsuba 3. The argument after it is the shape that holds the spheres."""

import math
import sys
import tempfile
from typing import Any

import drjit as dr  # type: ignore
import mitsuba as mi  # type: ignore
import numpy as np
import shot

ROULETTE_DEPTH = 3
# Bounces find an even dome well, so nearly every shadow ray goes to the key.
DOME_WEIGHT = 0.001


def diffuse(kind: shot.Kind) -> dict:
    return {"type": "diffuse", "reflectance": {"type": "rgb", "value": kind.linear().tolist()}}


def ellipsoids(kind: shot.Kind, centres: np.ndarray) -> Any:
    rows = np.zeros((len(centres), 10), np.float32)  # centre, semi-axes, quaternion
    rows[:, :3], rows[:, 3:6], rows[:, 9] = centres, kind.radius, 1
    return {"type": "ellipsoids", "data": mi.TensorXf(rows), "extent": 1.0, "bsdf": diffuse(kind)}


def curves(kind: shot.Kind, centres: np.ndarray) -> Any:
    """A round segment of almost no length is a sphere, which Embree and OptiX intersect with their own code."""
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as stub:
        stub.write("0 0 0 1\n0 0 1 1\n")
        stub.flush()
        shape = mi.load_dict({"type": "linearcurve", "filename": stub.name, "bsdf": diffuse(kind)})
    points = np.empty((len(centres), 2, 4), np.float32)
    points[..., :3], points[..., 3] = centres[:, None], kind.radius
    points[:, 1, 2] += kind.radius / 100
    parameters = mi.traverse(shape)
    parameters["control_point_count"] = 2 * len(centres)
    parameters["control_points"] = points.ravel()
    parameters["segment_indices"] = np.arange(0, 2 * len(centres), 2, dtype=np.uint32)
    parameters.update()
    return shape


def main() -> None:
    view = shot.from_arguments()
    hold = {"ellipsoids": ellipsoids, "curves": curves}[sys.argv[2]]
    mi.set_variant("llvm_ad_rgb" if view.device == "cpu" else "cuda_ad_rgb")
    mi.set_log_level(mi.LogLevel.Error)
    description = {
        "type": "scene",
        "integrator": {
            "type": "path",
            "max_depth": shot.BOUNCES + 1,
            "rr_depth": ROULETTE_DEPTH,
            "hide_emitters": True,
        },
        "sensor": {
            "type": "perspective",
            "fov": view.fov,
            "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at(view.position, view.look_at, [0, 0, 1]),
            "sampler": {"type": "multijitter", "sample_count": view.samples},
            "film": {
                "type": "hdrfilm",
                "width": view.width,
                "height": view.height,
                "pixel_format": "rgba",
                "rfilter": {"type": "box"},
            },
        },
        "dome": {"type": "constant", "radiance": shot.DOME, "sampling_weight": DOME_WEIGHT},
        "key": {"type": "directional", "direction": (-view.toward_key()).tolist(), "irradiance": math.pi * shot.KEY},
    }
    for name, centres in shot.read(view.file).items():
        description[f"kind_{name}"] = hold(shot.KINDS[name], centres)
    scene = mi.load_dict(description)

    with shot.timed_render():
        picture = mi.render(scene, seed=view.seed)
        picture = picture[..., :3] + (1 - picture[..., 3:])  # over white
        dr.eval(picture)
        dr.sync_thread()
    mi.util.convert_to_bitmap(picture).write(view.output, quality=1)


if __name__ == "__main__":
    main()
