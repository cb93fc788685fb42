// The sun sees a ball as the disc through its centre, so its lit half cannot shade itself.
#ifdef VERTEX
in vec2 corner;
in vec4 ball;
out vec2 offset;

void main() {
    offset = corner;
    float radius = ball.w * length(shadow_from_scene[0].xyz);
    gl_Position = shadow_from_scene * vec4(ball.xyz, 1.0) + vec4(corner * radius, 0.0, 0.0);
}
#else
in vec2 offset;

void main() {
    if (dot(offset, offset) > 1.0) discard;
    pixel = vec4(1.0);
}
#endif
