camera: {position: [0, -8, 3], look_at: [0, 0, 0.7], fov: 28, aperture: 0.1}
environment: {gradient: {top: [0.1, 0.15, 0.3], horizon: [0.4, 0.35, 0.3]}}
lights: [{direction: [1, -1, 2], angle: 8, color: wheat, strength: 0.6}]
background: environment
planes: [{checker: {size: 0.8}, material: {type: glossy, roughness: 0.3}}]
layers:
  - {material: metal, color: gold, spheres: [[-1.5, 0.5, 0.8, 0.8]]}
  - {material: diffuse, spheres: [[1.6, 0.8, 0.7, 0.7, 0.8, 0.1, 0.1]]}
  - {material: glass, color: white, spheres: [[0.2, -1, 0.7, 0.7]]}
