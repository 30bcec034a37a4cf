#version 330 core
// One rectangle, from four vertex numbers. Its edges are fractions of the window, from the top left.
uniform vec4 edges;
out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(mix(edges.xy, edges.zw, place) * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
