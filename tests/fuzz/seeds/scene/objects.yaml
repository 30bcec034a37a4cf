version: 2
lights:
  - {type: area, position: [0, 0, 9], look_at: [0, 0, 0], width: 2, height: 1, strength: 9}
  - {type: spot, position: [0, -5, 9], look_at: [0, 0, 0], angle: 40, softness: 0.5, falloff: false}
  - {type: point, position: [3, 0, 4]}
media: [{center: [0, 0, 0], radius: 9, density: 0.1}, {from: [0, 0, 0], to: [1, 1, 1], density: 2, color: gray}]
clip: [[1, 0, 0, 4]]
cut: whole
layers:
  - group: tree
    spheres: [[0, 0, 3, 0.2]]
    cylinders: [{from: [0, 0, 0], to: [0, 0, 1], radius: 0.2, material: {type: glass, attenuation_color: red}}]
    cones: [{from: [0, 0, 1], to: [0, 0, 3], radius: 1, tip_radius: 0.1, color: green}]
  - group: grove
    discs: [{center: [0, 0, 0], normal: z, radius: 3}]
    copies: [tree, {of: tree, scale: 0.5, rotate: [1, 0, 0, 20], translate: [2, 0, 0]}]
  - {group: grove, spheres: [[0, 1, 0, 1], [0, 2, 0, 1]], style: sticks, bond_cutoff: 2}
  - {group: grove, spheres: [[1, 1, 0, 1]], shape: superquadric}
  - copies: [grove, {of: grove, translate: [6, 0, 0]}]
    motion: [0, 0, 1]
  - quads: [{corner: [-9, -9, 0], u: [18, 0, 0], v: [0, 18, 0]}]
    boxes: [[0, 4, 0, 1, 5, 1], {from: [2, 4, 0], to: [3, 5, 1], material: emissive}]
