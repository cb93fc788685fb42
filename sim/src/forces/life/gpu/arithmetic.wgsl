// IEEE arithmetic on a GPU. Shader compilers fuse and reorder float operations, and the hardware's
// square root and division are a few units in the last place off.

// Hides a result from the compiler, which cannot know that `uniforms.zero` is zero.
fn opaque(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ uniforms.zero);
}

fn opaque4(value: vec4<f32>) -> vec4<f32> {
    return bitcast<vec4<f32>>(bitcast<vec4<u32>>(value) ^ vec4(uniforms.zero));
}

// Of a positive normal number: 24 bits.
fn significand(value: f32) -> u32 {
    return (bitcast<u32>(value) & 0x7fffffu) | 0x800000u;
}

fn biased_exponent(value: f32) -> u32 {
    return bitcast<u32>(value) >> 23u;
}

// A significand of 2^24 carries into the exponent.
fn assemble(biased: u32, digits: u32) -> f32 {
    return bitcast<f32>(((biased - 1u) << 23u) + digits);
}

// The correctly rounded root of `value` >= 1. The remainders are small, so they are exact although
// the products wrap. The self-check adds `error` to the hardware's estimate.
fn exact_sqrt(value: f32, error: u32) -> f32 {
    let exponent = biased_exponent(value) - 127u;
    let shift = 23u + (exponent & 1u);
    let square = significand(value) << shift;
    var root = u32(sqrt(f32(significand(value)) * f32(1u << shift))) + error;
    root += bitcast<u32>(i32(round(f32(bitcast<i32>(square - root * root)) / f32(2u * root))));
    let remainder = bitcast<i32>(square - root * root);
    root = root + u32(remainder > i32(root)) - u32(remainder <= -i32(root));
    return assemble((exponent >> 1u) + 127u, root);
}

// The correctly rounded quotient for `top` >= `bottom` >= 1. It is never halfway between two
// floats.
fn exact_divide(top: f32, bottom: f32, error: u32) -> f32 {
    let divisor = significand(bottom);
    let borrow = u32(significand(top) < divisor);
    let dividend = significand(top) << (23u + borrow);
    var quotient = u32(f32(significand(top)) / f32(divisor) * f32(1u << (23u + borrow))) + error;
    quotient += bitcast<u32>(i32(round(f32(bitcast<i32>(dividend - quotient * divisor)) / f32(divisor))));
    let twice = 2 * bitcast<i32>(dividend - quotient * divisor);
    quotient = quotient + u32(twice > i32(divisor)) - u32(twice < -i32(divisor));
    return assemble(biased_exponent(top) - biased_exponent(bottom) + 127u - borrow, quotient);
}
