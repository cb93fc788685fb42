// A line is one quad of a constant width on the screen, with soft sides.
#ifdef VERTEX
in vec2 corner;
// The fourth number is the width in points.
in vec4 from;
in vec3 to;
in vec4 color;
out vec3 view;
// Times the divisor, which undoes the correction for perspective: WebGL has no `noperspective`.
out float scaled_across;
flat out float half_width;
flat out vec4 base_color;

// The part of a line that is behind the eye is cut off.
vec3 in_front(vec3 end, vec3 other) {
    float here = perspective_divisor(end), there = perspective_divisor(other), minimum = 2.0 * NEAR;
    return here >= minimum || there <= minimum ? end : mix(end, other, (minimum - here) / (there - here));
}

void main() {
    vec3 start = in_front(to_view(from.xyz), to_view(to)), end = in_front(to_view(to), to_view(from.xyz));
    vec2 along = end.xy / perspective_divisor(end) - start.xy / perspective_divisor(start);
    along /= max(length(along), 1e-20);
    view = corner.x < 0.0 ? start : end;
    half_width = 0.5 * from.w * camera.w;
    scaled_across = corner.y * (half_width + 0.5) * perspective_divisor(view);
    base_color = color / 255.0;
    gl_Position = project(view + vec3(-along.y, along.x, 0.0) * scaled_across / camera.z);
}
#else
in vec3 view;
in float scaled_across;
flat in float half_width;
flat in vec4 base_color;

void main() {
    float across = scaled_across / perspective_divisor(view);
    gl_FragDepth = depth_of(view);
    pixel = vec4(base_color.rgb, base_color.a * clamp(half_width + 0.5 - abs(across), 0.0, 1.0));
}
#endif
