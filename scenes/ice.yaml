# Ice and bubbles in a tumbler of blue water. Where two kinds of glass overlap, the smaller object displaces the larger.
version: 2
render: {size: 900x1100, noise: 0.012, max_bounces: 32, clamp: 3}
camera: {position: [0, -11, 5.2], look_at: [0.15, 0, 1.3], fov: 22}
environment: {gradient: {top: [0.25, 0.3, 0.4], horizon: [0.6, 0.6, 0.6]}}
lights: [{direction: [-0.6, 0.45, 0.66], color: [1, 0.92, 0.8], strength: 0.75, angle: 50}]
background: environment
planes: [{color: [0.75, 0.72, 0.66], checker: {color: [0.58, 0.56, 0.52], size: 0.8}}]
layers:
  # The tumbler is solid glass, which the water and the air above it hollow out.
  - cylinders: [{from: [0, 0, 0.002], to: [0, 0, 2.8], radius: 1.1}]
    color: white
    material: {type: glass, ior: 1.5}
  - cylinders: [{from: [0, 0, 0.3], to: [0, 0, 2.15], radius: 1.02}]
    color: white
    material: {type: glass, ior: 1.33, attenuation_color: [0.3, 0.75, 0.92], attenuation_distance: 1.6}
  - cylinders: [{from: [0, 0, 2.1], to: [0, 0, 2.81], radius: 1.021}]
    color: white
    material: {type: glass, ior: 1}
  # Two cubes of ice. Its index is so near that of water that it hardly shows below the surface.
  - group: cube
    boxes: [{from: [-0.35, -0.35, -0.35], to: [0.35, 0.35, 0.35]}]
    color: white
    material: {type: glass, ior: 1.31, roughness: 0.08}
  - copies:
      - {of: cube, rotate: [1, 0.4, 0.8, 40], translate: [-0.42, -0.15, 2.0]}
      - {of: cube, rotate: [0.3, 1, -0.7, 35], translate: [0.43, 0.2, 1.98]}
  # Bubbles, in the water and in the ice.
  - color: white
    material: {type: glass, ior: 1}
    spheres:
      - [-0.55, -0.5, 0.5, 0.04]
      - [-0.6, -0.52, 0.72, 0.055]
      - [-0.52, -0.55, 0.98, 0.07]
      - [-0.6, -0.48, 1.3, 0.09]
      - [0.6, -0.45, 0.55, 0.05]
      - [0.68, -0.5, 0.85, 0.06]
      - [0.62, -0.55, 1.6, 0.08]
      - [-0.15, -0.7, 0.55, 0.06]
      - [-0.3, 0.4, 0.8, 0.1]
      - [0.15, -0.3, 1.15, 0.08]
      - [-0.42, -0.15, 2.05, 0.06]
      - [0.45, 0.2, 2.0, 0.07]
