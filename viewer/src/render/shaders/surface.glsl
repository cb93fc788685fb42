// The surface around a cluster. `floor_shape` holds its origin and scale in scene space.
#ifdef VERTEX
in vec3 position;
in vec3 normal;
out vec3 view;
out vec3 outward;

void main() {
    view = to_view(floor_shape.xyz + position * floor_shape.w);
    outward = to_view(normal);
    gl_Position = project(view);
}
#else
in vec3 view;
in vec3 outward;

void main() {
    gl_FragDepth = depth_of(view);
    pixel = vec4(shade(tint.rgb, normalize(outward), view), 1.0);
}
#endif
