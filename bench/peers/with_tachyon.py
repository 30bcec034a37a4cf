"""Renders a shot with Tachyon's ambient occlusion. The argument after it is Tachyon's folder."""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import shot


def mirrored(vector: np.ndarray | list[float]) -> str:
    """Tachyon's world is left-handed."""
    return f"{-vector[0]} {vector[1]} {vector[2]}"


def heading(view: shot.Shot) -> str:
    _, up, back = view.axes()
    return f"""begin_scene
resolution {view.width} {view.height}
shader_mode full
  shadow_filter_off
  ambient_occlusion ambient_color {shot.DOME} {shot.DOME} {shot.DOME} rescale_direct 1 samples 1
end_shader_mode
camera
  zoom {0.5 / math.tan(math.radians(view.fov / 2))} aspectratio 1
  antialiasing {view.samples - 1} raydepth 2
  center {mirrored(view.position)} viewdir {mirrored(-back)} updir {mirrored(up)}
end_camera
background 1 1 1
directional_light direction {mirrored(-view.toward_key())} color {shot.KEY} {shot.KEY} {shot.KEY}
"""


def spheres(name: str, centres: np.ndarray) -> str:
    kind = shot.KINDS[name]
    red, green, blue = kind.srgb()
    finish = f"ambient {shot.AMBIENT} diffuse {1 - shot.AMBIENT} specular 0 opacity 1"
    texture = f"texdef t{name} {finish} color {red} {green} {blue} texfunc 0\n"
    line = f"sphere center %.3f %.3f %.3f rad {kind.radius} t{name}\n"
    return texture + line * len(centres) % tuple((centres * [-1, 1, 1]).ravel().tolist())


def main() -> None:
    view, folder = shot.from_arguments(), Path(sys.argv[2])
    with tempfile.NamedTemporaryFile("w", suffix=".dat") as scene:
        scene.write(heading(view))
        scene.writelines(spheres(name, centres) for name, centres in shot.read(view.file).items())
        scene.write("end_scene\n")
        scene.flush()
        command = [str(folder / "bin/tachyon"), scene.name, "-format", "PNG", "-o", view.output]
        command += ["-numthreads", str(len(os.sched_getaffinity(0)))]
        log = subprocess.check_output(command, env=os.environ | {"LD_LIBRARY_PATH": str(folder / "lib")}, text=True)
    seconds = re.search(r"Ray Tracing Time:\s*([\d.]+)", log)
    if not seconds:
        sys.exit(log)
    print(json.dumps({"trace_ms": float(seconds[1]) * 1e3}))


if __name__ == "__main__":
    main()
