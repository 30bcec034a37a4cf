version: 1
set: &common {size: 1200x900, cell: false}
jobs:
  - &first {input: ball.yaml, output: out/turn.mp4, set: {turntable: 6, <<: *common}}
  - {<<: *first, input: [a.xyz, run1/a.xyz], output: f%04d.png}
  - output: "out/{input}-{view}-{material}.png"
    set: {color-by: z, lights.0: {direction: [1, -1, 2], angle: 5}, clip: "0,0,1,2", layers.*.radius: 2}
    sweep:
      input: ["*.xyz", "r*1/a.xyz"]
      view: [top, [30, 25]]
      material: {matte: diffuse, gold: {type: metal, roughness: 0.3}}
  - {output: "{input}.exr", sweep: {input: {one: a.xyz, two: [a.xyz, a.xyz]}}}
