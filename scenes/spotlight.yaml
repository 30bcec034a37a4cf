# A spot light through mist, on glass that absorbs with depth and has bubbles in it. An area light fills in the shadows.
version: 2
render: {size: 1200x900, spp: 512, clamp: 20}
camera: {position: [0, -11, 2.6], look_at: [0, 0, 1.7], fov: 27}
environment: {color: [0.01, 0.012, 0.02]}
background: environment
lights:
  - {type: spot, position: [-3.2, 1, 6], look_at: [0.3, 0, 0], angle: 36, softness: 0.3, color: [1, 0.8, 0.55], strength: 50}
  - {type: area, position: [6, -4, 5], look_at: [0, 0, 1], width: 4, color: [0.6, 0.75, 1], strength: 6}
media:
  - {from: [-6, -3, 0], to: [6, 4, 6.5], density: 0.035}
planes:
  - {color: [0.5, 0.5, 0.5], checker: {color: [0.3, 0.3, 0.3], size: 1}}
layers:
  - spheres: [[1.9, -0.6, 1, 1]]
    color: white
    material: {type: glass, attenuation_color: [0.35, 0.8, 0.7], attenuation_distance: 1.5}
  - spheres: [[1.7, -0.9, 1.3, 0.22], [2.2, -0.8, 0.8, 0.14], [1.6, -0.7, 0.7, 0.1], [2.15, -0.6, 1.45, 0.08]]
    color: white
    material: {type: glass, ior: 1}
  - spheres: [[-0.1, 0.3, 0.9, 0.9, 0.75, 0.2, 0.12], [-1.1, -1, 0.35, 0.35, 0.85, 0.85, 0.8]]
  - spheres: [[-2.3, 0.2, 0.7, 0.7]]
    color: [0.95, 0.75, 0.4]
    material: {type: metal, roughness: 0.25}
