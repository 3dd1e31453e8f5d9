#version 450
layout(location = 0) in vec2 position;
layout(location = 1) in uint value;
layout(location = 0) flat out uint colour;

void main() {
    gl_Position = vec4(position, 0, 1);
    gl_PointSize = 1;
    colour = value;
}
