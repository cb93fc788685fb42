// A triangle of a wall, as one half of a quad. `floor_shape` holds the walls' origin and scale in
// scene space, and `tint.a` their opacity.
const float SHADOW = 1.0;

#ifdef VERTEX
in vec2 corner;
in vec3 first_corner;
in vec3 second_corner;
in vec3 third_corner;
in vec4 color;
out vec3 view;
flat out vec3 normal;
flat out vec3 base_color;

void main() {
    vec3 position = corner.y > 0.0 ? third_corner : corner.x > 0.0 ? second_corner : first_corner;
    vec3 scene = floor_shape.xyz + position * floor_shape.w;
    view = to_view(scene);
    normal = to_view(normalize(cross(second_corner - first_corner, third_corner - first_corner)));
    base_color = color.rgb / 255.0;
    gl_Position = mode.x == SHADOW ? shadow_from_scene * vec4(scene, 1.0) : project(view);
}
#else
in vec3 view;
flat in vec3 normal;
flat in vec3 base_color;

void main() {
    if (mode.x == SHADOW) {
        gl_FragDepth = gl_FragCoord.z;
        pixel = vec4(1.0);
        return;
    }
    vec3 ray = view_ray(view), facing = faceforward(normal, ray, normal);
    // A wall that is seen edge on hides more, as glass does.
    float opacity = 1.0 - pow(1.0 - tint.a, 1.0 / max(-dot(facing, ray), 0.4));
    gl_FragDepth = depth_of(view);
    // A little off the surface, so that it does not shade itself.
    pixel = vec4(shade(base_color, facing, view + facing * 0.004 * bounds.w), opacity);
}
#endif
