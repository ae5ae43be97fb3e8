import talweg::ground::{natural};

fn colour(s: Surface) -> Material { return natural(s); }
