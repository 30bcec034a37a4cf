# A room in the manner of the Cornell box, lit by one sphere.
version: 1
camera: {position: [0, -7.4, 2], look_at: [0, 0, 2], fov: 33}
environment: {color: black}
lights: []
background: environment
planes:
  - {point: [0, 0, 0], normal: z, color: [0.73, 0.73, 0.73]}
  - {point: [0, 0, 4], normal: -z, color: [0.73, 0.73, 0.73]}
  - {point: [0, 3, 0], normal: -y, color: [0.73, 0.73, 0.73]}
  - {point: [-2, 0, 0], normal: x, color: [0.63, 0.07, 0.05]}
  - {point: [2, 0, 0], normal: -x, color: [0.12, 0.42, 0.11]}
layers:
  - spheres:
      - {center: [0, 0.9, 3.3], radius: 0.36, color: [1, 0.9, 0.76], material: {type: emissive, strength: 30}}
      - {center: [-0.92, 1.7, 0.85], radius: 0.85, color: [0.92, 0.92, 0.92], material: {type: metal, roughness: 0}}
      - {center: [1.0, 0.55, 0.7], radius: 0.7, color: white, material: glass}
      - {center: [-0.45, 0.0, 0.32], radius: 0.32, color: "#2f6fd0", material: {type: glossy, roughness: 0.2}}
render: {size: [800, 800], spp: 2048, max_bounces: 24}
