layers: [run.dump]
movie:
  keyframes:
    - {frame: 0, camera: {view: [0, 20]}, clip: [[0, -1, 0, 0]]}
    - {frame: 2, camera: {view: [60, 40], zoom: 1.2}, clip: [[0, -1, 0, -1.5]]}
