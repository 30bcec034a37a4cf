frames: "0:2:1"
layers: [{file: a.xyz}]
movie:
  between: 2
  fps: 24
  keyframes:
    - {frame: 0, camera: {view: [0, 20], zoom: 1}, clip: [[0, 0, 1, 2]]}
    - {frame: 1, camera: {view: [90, 20], zoom: 2}, clip: [[0, 0, 1, 9]]}
