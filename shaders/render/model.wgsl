// Calls a model's shader for each pixel that shows it.

import super::mesh::{Varyings};
import super::model_maps::{output_of, point_of};
import super::user_output::{UserOutput};

@fragment
fn draw_shaded(in: Varyings) -> UserOutput {
    return output_of(user::run(point_of(in)));
}
