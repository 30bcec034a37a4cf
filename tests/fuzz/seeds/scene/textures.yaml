version: 2
planes: [{point: [0, 0, -2], material: {texture: {pattern: a.png, size: 2, rotation: 30}}}]
layers:
  - material: {texture: a.png}
    spheres:
      - [0, 0, 1, 0.5]
      - {center: [2, 0, 1], radius: 0.5, material: {type: emissive, texture: {pattern: marble, color: red}}}
    quads: [{corner: [0, 2, 0], u: [1, 0, 0], v: [0, 0, 1]}]
    discs: [{center: [0, 3, 0], normal: z, radius: 1}]
  - {file: a.xyz, material: {texture: {pattern: checker, size: 0.1}}}
