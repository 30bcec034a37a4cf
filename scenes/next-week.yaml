# Our own arrangement of all that the last picture of "Ray Tracing: The Next Week" has.
version: 2
render: {size: 1000x1000, spp: 2048, max_bounces: 40, clamp: 20}
movie: {blur_steps: 64}
camera: {position: [3, -17, 5.4], look_at: [0, 0, 3.3], fov: 32}
environment: {color: [0.004, 0.007, 0.018]}
background: environment
lights:
  - {type: area, position: [0.4, -2.2, 7.4], look_at: [0.4, -2.2, 0], width: 4.6, height: 3.6, color: [1, 0.9, 0.76], strength: 8}
  - {type: area, position: [-10, 3, 5], look_at: [0, 0, 2], width: 2, height: 5, color: [0.3, 0.55, 1], strength: 9}
media:
  - {center: [0, 0, 0], radius: 40, density: 0.004, color: [0.6, 0.75, 1]}  # mist
  - {center: [2.9, -2.8, 1.4], radius: 0.94, density: 4, color: [0.3, 0.75, 0.97]}  # within the glass there
layers:
  - spheres:
      - {center: [0.7, -3.3, 1.15], radius: 0.8, color: white, material: glass}
      - {center: [2.9, -2.8, 1.4], radius: 0.95, color: white, material: glass}
      - {center: [-2.5, -2.8, 1.3], radius: 0.9, color: [0.95, 0.72, 0.38], material: {type: metal, roughness: 0.25}}
      - {center: [1.7, 0.3, 3.3], radius: 1.55, color: white, material: {roughness: 0.3, texture: globe.jpg}}
      - center: [-0.8, -0.6, 1.9]
        radius: 1.15
        color: [0.9, 0.88, 0.84]
        material: {roughness: 0.1, texture: {pattern: marble, color: [0.1, 0.09, 0.1], size: 1.3}}
  - {spheres: [[2.4, -1, 5.4, 0.5]], color: [0.85, 0.16, 0.03], motion: [0.8, 0, 0.25]}

  # The ground: 9 boxes, turned four ways, and that laid out as 16 tiles.
  - group: nine
    color: [0.25, 0.5, 0.45]
    material: diffuse
    boxes: [[0, 0, -2, 1, 1, 0.5], [1, 0, -2, 2, 1, 0.1], [2, 0, -2, 3, 1, 0.35],
            [0, 1, -2, 1, 2, -0.2], [1, 1, -2, 2, 2, 0.3], [2, 1, -2, 3, 2, -0.35],
            [0, 2, -2, 1, 3, 0.2], [1, 2, -2, 2, 3, -0.1], [2, 2, -2, 3, 3, 0.45]]
  - group: tile
    translate: [3, 3, 0]
    copies: [nine, {of: nine, rotate: 'z,90', translate: [0, 0, -0.15]},
             {of: nine, rotate: 'z,180', translate: [0, 0, -0.3]}, {of: nine, rotate: 'z,270', translate: [0, 0, -0.07]}]
  - group: field
    copies: [tile, {of: tile, translate: [6, 0, 0.1]}, {of: tile, translate: [0, 6, 0.15]}, {of: tile, translate: [6, 6, 0]}]
  - {rotate: 'z,32', copies: [field, {of: field, rotate: 'z,90'}, {of: field, rotate: 'z,180'}, {of: field, rotate: 'z,270'}]}

  # A cube of 640 pearls. Each pair of steps makes a cube out of eight copies of one corner.
  - group: pearls
    color: [0.9, 0.85, 0.8]
    spheres: [[1, 1, 2, 1], [4, 1, 1, 1], [1, 4, 1, 1], [3.5, 3.5, 2, 1], [2, 1, 4.5, 1],
              [4.5, 2, 4, 1], [1, 3.5, 4, 1], [4, 4.5, 4.5, 1], [2.5, 2.5, 0.5, 0.6], [4.6, 4.8, 0.8, 0.7]]
  - {group: slab, copies: [pearls, {of: pearls, rotate: 'z,90'}, {of: pearls, rotate: 'z,180'}, {of: pearls, rotate: 'z,270'}]}
  - {group: corner, translate: [5, 5, 5], copies: [slab, {of: slab, rotate: 'x,180'}]}
  - {group: half, copies: [corner, {of: corner, rotate: 'z,90'}, {of: corner, rotate: 'z,180'}, {of: corner, rotate: 'z,270'}]}
  - {copies: [half, {of: half, rotate: 'x,180'}], scale: 0.1, rotate: [1, 0.4, 1.4, 50], translate: [-2.4, -0.2, 4.8]}
