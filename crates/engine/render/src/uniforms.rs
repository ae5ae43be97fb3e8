//! `Frame` of `render/frame.wgsl`, and how a scene and a frame's parameters fill it.

use glam::{Mat4, Vec2, Vec3, Vec4};
use talweg_core::{hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_scene::Eye;
use talweg_scene::components::{Backdrop, Shading, Sky, Sun, ToneMapping};

use crate::displacement::Focus;
use crate::passes::Cascade;
use crate::targets::Tile;
use crate::{FrameParams, GpuScene, View};

talweg_core::gpu_struct! {
    #[wgsl("render/frame", Frame)]
    pub struct FrameUniform {
        pub clip_from_world: Mat4,
        pub shadow_from_world: [Mat4; 3],
        pub shadow_scales: [Vec4; 3],
        pub soft_light: [Vec4; 9],
        pub view_colours: [Vec4; 5],
        pub eye: Vec3,
        pub near_meters: f32,
        pub right: Vec3,
        pub time_secs: f32,
        pub up: Vec3,
        pub pixel_radians: f32,
        pub forward: Vec3,
        pub sample_number: f32,
        pub sun_direction: Vec3,
        pub sun_radius_radians: f32,
        pub sun_light: Vec3,
        pub exposure: f32,
        pub backdrop_colour: Vec3,
        pub has_plain_backdrop: u32,
        pub viewport_pixels: Vec2,
        pub jitter_pixels: Vec2,
        pub size_meters: Vec2,
        pub cells: Vec2,
        pub offset_meters: Vec2,
        pub height_range_meters: Vec2,
        pub view_range: Vec2,
        pub cloud_travel_meters: Vec2,
        pub wind_meters_per_sec: Vec2,
        pub base_meters: f32,
        pub finest_reach_meters: f32,
        pub sea_level_meters: f32,
        pub sea_extent: u32,
        pub sky_intensity: f32,
        pub sky_turns: f32,
        pub sky_blur: f32,
        pub has_sun_disc: u32,
        pub occlusion: f32,
        pub haze_meters: f32,
        pub is_faceted: u32,
        pub has_wireframe: u32,
        pub cloud_altitude_meters: f32,
        pub cloud_thickness_meters: f32,
        pub cloud_size_meters: f32,
        pub cloud_coverage: f32,
        pub cloud_extent: u32,
        pub cloud_steps: u32,
        pub view: u32,
        pub tone_mapping: u32,
        pub least_scatter_pixels: f32,
        pub has_sun_shadows: u32,
        pub has_stream: u32,
        pub taps: u32,
        pub bloom: f32,
        pub horizon_relief: f32,
        pub fog_colour: Vec3,
        pub fog_top_meters: f32,
        pub fog_depth_meters: f32,
        pub fog_visibility_meters: f32,
        pub fog_billows: f32,
        pub moon_phase: f32,
        pub moon_and_stars: Vec2,
        pub close_up_count: u32,
        pub clearance_meters: f32,
        pub lod_height_meters: f32,
        pub overview_scale: f32,
        pub tile_origin_pixels: Vec2,
        pub displaced_centre: Vec3,
        pub displaced_radius_meters: f32,
        pub whole_pixels: Vec2,
        pub focus_meters: f32,
        pub defocus_pixel_meters: f32,
        pub displaced_edge_radians: f32,
        pub widest_blur_pixels: f32,
        pub _padding: [u32; 2],
    }
}

/// The radius of the widest blur of depth of field, as a share of the picture's height.
pub const WIDEST_BLUR_SHARE: f32 = 1.0 / 60.0;

/// How far the sea or the clouds spread. `render/frame.wgsl` depends on the order of the variants.
enum Extent {
    Absent,
    WithinTerrain,
    ToHorizon,
}

impl FrameUniform {
    pub fn new(gpu_scene: &GpuScene, params: &FrameParams, eye: &Eye, sample_number: u32) -> Self {
        let mut frame: Self = bytemuck::Zeroable::zeroed();
        frame.set_eye(params, eye, sample_number);
        frame.set_land(gpu_scene, params.view);
        frame.set_light(gpu_scene);
        frame.tone_mapping = ToneMapping::None as u32;
        frame.exposure = 1.0;
        if params.view == View::Lit {
            frame.set_atmosphere(gpu_scene, params);
            frame.tone_mapping = params.camera.tone_mapping as u32;
            frame.exposure = params.camera.exposure_stops.exact_exp2();
            frame.bloom = params.camera.bloom;
            frame.focus_meters = params.camera.focus_meters;
            frame.defocus_pixel_meters = params.camera.aperture_meters / 2.0 / eye.pixel_radians;
            frame.widest_blur_pixels = WIDEST_BLUR_SHARE * frame.whole_pixels.y;
        }
        if let Some(legend) = params.view.legend(&gpu_scene.ground) {
            let stop = |[r, g, b]: [u8; 3]| Vec3::new(r.into(), g.into(), b.into()) / 255.0;
            frame.view_colours =
                legend.colours.map(|colour| stop(colour.0).extend(legend.contour_meters.unwrap_or(0.0)));
            frame.view_range = legend.range.into();
        }
        frame
    }

    fn set_eye(&mut self, params: &FrameParams, eye: &Eye, sample_number: u32) {
        // The R2 sequence, which steps by powers of the plastic number, covers a pixel evenly for any number of
        // samples.
        self.jitter_pixels = (Vec2::new(0.754_877_7, 0.569_840_3) * sample_number as f32 + 0.5).fract() - 0.5;
        self.viewport_pixels = glam::UVec2::from(params.size_pixels).as_vec2();
        self.whole_pixels = self.viewport_pixels;
        self.overview_scale = 1.0;
        self.clip_from_world = eye.clip_from_world(self.jitter_pixels / self.viewport_pixels * Vec2::new(2.0, -2.0));
        self.eye = eye.position;
        self.forward = eye.forward;
        self.right = eye.right * eye.half_extent.x;
        self.up = eye.up * eye.half_extent.y;
        self.near_meters = eye.near_meters();
        self.pixel_radians = eye.pixel_radians;
        self.time_secs = params.time_secs;
        self.view = params.view as u32;
        self.sample_number = sample_number as f32;
        self.taps = params.quality.pick(1, 4);
        self.least_scatter_pixels = params.quality.pick(6.0, 2.5);
    }

    /// Narrows the view to a tile of the picture.
    pub fn set_tile(&mut self, tile: &Tile) {
        self.tile_origin_pixels = tile.origin_pixels.as_vec2();
        self.viewport_pixels = tile.size_pixels.as_vec2();
        self.overview_scale = tile.overview.scale;
        let share = self.viewport_pixels / self.whole_pixels;
        let from_corner = (self.tile_origin_pixels + self.viewport_pixels / 2.0) / self.whole_pixels;
        // The tile's middle, from -1 to 1 with y up.
        let middle = (2.0 * from_corner - 1.0) * Vec2::new(1.0, -1.0);
        let narrowing = Mat4::from_scale(share.recip().extend(1.0)) * Mat4::from_translation(-middle.extend(0.0));
        self.clip_from_world = narrowing * self.clip_from_world;
        self.forward += self.right * middle.x + self.up * middle.y;
        self.right *= share.x;
        self.up *= share.y;
    }

    pub fn set_displacement(&mut self, focus: &Focus) {
        self.displaced_centre = focus.centre;
        self.displaced_radius_meters = focus.radius_meters;
        self.displaced_edge_radians = focus.edge_radians;
    }

    fn set_land(&mut self, gpu_scene: &GpuScene, view: View) {
        let land = &gpu_scene.ground.land;
        let terrain = &gpu_scene.scenery.terrain;
        self.size_meters = land.lattice.size_meters;
        self.cells = land.lattice.dims.cells();
        self.offset_meters = land.offset_meters;
        self.height_range_meters = gpu_scene.ground.height_range_meters.into();
        self.wind_meters_per_sec = gpu_scene.scenery.wind_meters_per_sec.0;
        self.close_up_count = gpu_scene.ground.close_ups.count;
        self.has_stream = gpu_scene.ground.stream.is_some().into();
        self.is_faceted = (terrain.shading == Shading::Faceted).into();
        self.has_wireframe = (view == View::Wireframe || (terrain.wireframe && view == View::Lit)).into();
        let sea = gpu_scene.scenery.sea.as_ref();
        self.sea_level_meters = sea.map_or(0.0, |sea| sea.level_meters);
        let horizon = gpu_scene.scenery.horizon.as_ref().filter(|_| view == View::Lit);
        self.horizon_relief = horizon.map_or(-1.0, |horizon| horizon.relief);
        let sea_extent = match sea {
            None => Extent::Absent,
            Some(sea) if sea.endless || horizon.is_some() => Extent::ToHorizon,
            Some(_) => Extent::WithinTerrain,
        };
        self.sea_extent = sea_extent as u32;
    }

    fn set_light(&mut self, gpu_scene: &GpuScene) {
        let sun = gpu_scene.scenery.sun.clone().unwrap_or(Sun { intensity: 0.0, shadows: false, ..Sun::default() });
        let sky = gpu_scene.scenery.sky.clone().unwrap_or(Sky { intensity: 0.0, ..Sky::default() });
        (self.sun_direction, self.sun_light) = gpu_scene.scenery.sunlight(&gpu_scene.environment);
        self.sun_radius_radians = sun.softness_degrees.to_radians() / 2.0;
        self.has_sun_shadows = sun.shadows.into();
        self.has_sun_disc = gpu_scene.environment.is_procedural.into();

        if let Some((night, darkness)) = gpu_scene.scenery.night_now().filter(|_| gpu_scene.environment.is_procedural) {
            self.moon_phase = night.moon_phase;
            self.moon_and_stars = Vec2::new(darkness, night.stars * darkness.exact_powi(4));
        }
        let turn_degrees = gpu_scene.scenery.sky_turn_degrees(&gpu_scene.environment);
        self.soft_light =
            gpu_scene.environment.soft_light(turn_degrees).map(|term| (term * sky.intensity * sky.light).extend(0.0));
        self.soft_light[0] += (sky.ambient_colour.linear() * sky.ambient).extend(0.0);
        self.sky_intensity = sky.intensity;
        self.sky_turns = turn_degrees / 360.0;
        self.sky_blur = sky.blur;
        self.backdrop_colour = sky.backdrop_colour.linear();
        self.occlusion = sky.occlusion;
        self.has_plain_backdrop = (sky.backdrop == Backdrop::Colour).into();
    }

    fn set_atmosphere(&mut self, gpu_scene: &GpuScene, params: &FrameParams) {
        self.haze_meters = gpu_scene.scenery.sky.as_ref().map_or(0.0, |sky| sky.haze_meters);
        if let Some(fog) = &gpu_scene.scenery.fog {
            let (lowest, highest) = gpu_scene.ground.height_range_meters;
            let floor = gpu_scene.scenery.sea.as_ref().map_or(lowest, |sea| sea.level_meters.max(lowest));
            let usual_meters = (0.2 * (highest - floor)).max(1e-3 * self.size_meters.max_element());
            self.fog_depth_meters = if fog.depth_meters > 0.0 { fog.depth_meters } else { usual_meters };
            self.fog_visibility_meters =
                if fog.visibility_meters > 0.0 { fog.visibility_meters } else { self.fog_depth_meters };
            self.fog_top_meters = floor + self.fog_depth_meters;
            self.fog_billows = fog.billows;
            self.fog_colour = fog.colour.linear();
        }
        if let Some(clouds) = gpu_scene.scenery.clouds.as_ref().filter(|_| gpu_scene.cloud_noise.is_some()) {
            let bits = hash_u32(clouds.seed);
            let start = Vec2::new(unit_float(bits), unit_float(hash_u32(bits))) * 45.0 * clouds.size_meters;
            self.cloud_travel_meters = start + clouds.wind_meters_per_sec * params.time_secs;
            self.cloud_altitude_meters = clouds.altitude_meters;
            self.cloud_thickness_meters = clouds.thickness_meters;
            self.cloud_size_meters = clouds.size_meters;
            self.cloud_coverage = clouds.coverage;
            let cloud_extent = if clouds.endless { Extent::ToHorizon } else { Extent::WithinTerrain };
            self.cloud_extent = cloud_extent as u32;
            self.cloud_steps = params.quality.pick(16, 40);
        }
    }

    pub fn set_cascades(&mut self, cascades: &[Cascade]) {
        for (index, cascade) in cascades.iter().enumerate() {
            self.shadow_from_world[index] = cascade.clip_from_world;
            self.shadow_scales[index] = Vec4::new(cascade.texel_meters, cascade.depth_meters, 1.0, 0.0);
        }
    }
}
