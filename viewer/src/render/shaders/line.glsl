// A line is one quad of a constant width on the screen, with soft sides.
#ifdef VERTEX
in vec2 corner;
// The fourth number is the width in points.
in vec4 from;
in vec3 to;
in vec4 color;
out vec3 view;
noperspective out float across;
flat out float half_width;
flat out vec4 paint;

// The part of a line that is behind the eye is cut off.
vec3 in_front(vec3 end, vec3 other) {
    float here = remoteness(end), there = remoteness(other), least = 2.0 * NEAR;
    return here >= least || there <= least ? end : mix(end, other, (least - here) / (there - here));
}

void main() {
    vec3 start = in_front(to_view(from.xyz), to_view(to)), end = in_front(to_view(to), to_view(from.xyz));
    vec2 along = end.xy / remoteness(end) - start.xy / remoteness(start);
    along /= max(length(along), 1e-20);
    view = corner.x < 0.0 ? start : end;
    half_width = 0.5 * from.w * lens.w;
    across = corner.y * (half_width + 0.5);
    paint = color / 255.0;
    gl_Position = project(view + vec3(-along.y, along.x, 0.0) * across / lens.z * remoteness(view));
}
#else
in vec3 view;
noperspective in float across;
flat in float half_width;
flat in vec4 paint;

void main() {
    gl_FragDepth = depth_of(view);
    pixel = vec4(paint.rgb, paint.a * clamp(half_width + 0.5 - abs(across), 0.0, 1.0));
}
#endif
