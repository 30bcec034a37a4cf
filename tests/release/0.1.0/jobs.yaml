version: 1
set: {size: 96x72, spp: 64}
jobs:
  - {input: opacity.yaml, output: pictures/job-scene.png, set: {view: top}}
  - input: cell.yaml
    output: "pictures/job-{material}.png"
    set: {color-by: z, lights.0: {direction: [1, -1, 2], angle: 5}}
    sweep:
      material: {matte: diffuse, gold: {type: metal, roughness: 0.3}}
