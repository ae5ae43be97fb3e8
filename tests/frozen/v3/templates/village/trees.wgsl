import talweg::shape::{fade};

// Spruce and pine on the slopes, and birch and oak in the valley.
fn scatter(s: Surface) -> Copy {
    let random = copy_random();
    var copy = usual_copy();
    copy.kind = select(u32(random.x < 0.2), 2u + u32(random.x < 0.6), random.y < fade(90.0, 20.0, s.height));
    copy.size = mix(1.1, 0.6, fade(120.0, 340.0, s.height));
    return copy;
}
