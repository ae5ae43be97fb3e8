// Metal's compiler assumes that no float is NaN, and may drop a comparison or a sum that would show one. So the bits are tested.
fn has_non_finite(values: vec4f) -> bool {
    return any((bitcast<vec4u>(values) & vec4u(0x7f800000u)) == vec4u(0x7f800000u));
}
