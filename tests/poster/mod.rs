//! What a close-up needs: walls, displacement, image materials, waterfalls, and the sky, lens and files of a finished picture.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod finishing;
mod materials;
mod walls;

use exr::prelude::read_first_flat_layer_from_file;

use crate::support::{Project, elevation, glowing, scene_of};

/// Land of 100 m under a black sky with no haze, seen level from 400 m to the south. The picture is 50 m high.
pub fn from_the_south(height: &str, more: &str) -> Project {
    let project = Project::small(&elevation(height), "");
    let entities = format!(
        r#"(name: "terrain", terrain: (size: 100, resolution: 65, displacement_reach: 1000), shader: "colour.wgsl"),
        (name: "ground", layer: (), shader: "elevation.wgsl"),
        (name: "camera", camera: (target: (0, 20, 0), azimuth: 180, elevation: 0, distance: 400, field_of_view: 7.153, bloom: 0, tone_mapping: "none")),
        (name: "sun", sun: (azimuth: 180, elevation: 30, intensity: 1, softness: 0)),
        (name: "sky", sky: (environment: "black.png", haze: 1000000)), {more}"#
    );
    project.write("scene.ron", scene_of(&entities));
    project.write("colour.wgsl", glowing("vec3f(0.25)"));
    image::RgbImage::new(4, 2).save(project.path("black.png")).unwrap();
    project
}

/// A wall that faces south, from 0 to 40 m.
pub const WALL: &str = "clamp(20.0 - 8.0 * p.pos.y, 0.0, 40.0)";

/// An EXR that `render` has written.
pub struct Passes {
    width: usize,
    channels: std::collections::BTreeMap<String, Vec<f32>>,
}

impl Passes {
    #[track_caller]
    pub fn of(project: &Project, flags: &str) -> Self {
        project.run(&format!("render . -o out.exr {flags}")).succeeds();
        let layer = read_first_flat_layer_from_file(project.path("out.exr")).unwrap().layer_data;
        let channels =
            layer.channel_data.list.iter().map(|own| (own.name.to_string(), own.sample_data.values_as_f32().collect()));
        Self { width: layer.size.width(), channels: channels.collect() }
    }

    pub fn at<const N: usize>(&self, names: [&str; N], x: usize, y: usize) -> [f32; N] {
        names.map(|name| self.channels[name][y * self.width + x])
    }
}
