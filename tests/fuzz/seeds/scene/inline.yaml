version: 1
up: -y
camera: {position: [0, -11, 6], look_at: [0, 0, 0], up: [0, 0, 1], fov: 35, aperture: 0.1, focus: 9}
environment: {gradient: {top: steelblue, horizon: white, bottom: "#402010"}, strength: 2}
lights: [{direction: [1, -1, 2], space: camera, color: [1, 0.9, 0.8], strength: 2, angle: 5}]
background: environment
floor: solid
planes: [{point: [0, 0, -2], normal: z, checker: {color: black, size: 2}, material: metal}]
layers:
  - material: &glass {type: glass, ior: 1.5, roughness: 0.1, opacity: 0.5}
    spheres:
      - [0, 0, 1, 0.5]
      - [2, 0, 1, 0.5, 1, 0, 0]
      - {center: [4, 0, 1], radius: 0.5, color: gold, material: {type: emissive, strength: 3}}
  - {material: *glass, spheres: [[1, 1, 1, 1e-3]]}
render: {size: [192, 108], spp: 4, max_bounces: 8, roulette: false, clamp: 10, filter: box, passes: [depth]}
