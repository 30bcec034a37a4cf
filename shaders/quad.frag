#version 330 core
// Textures hold sRGB with straight alpha, and are blended as they are, which is how image viewers show a PNG.
uniform sampler2D picture;
uniform vec4 tint;
in vec2 place;
out vec4 color;

void main() {
    color = texture(picture, place) * tint;
}
