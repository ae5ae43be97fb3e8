/// @system
fn rest() {}
