//! Choosing and drawing the meshes that the eye and the shadow maps see.

use glam::{Mat4, Vec3, Vec3Swizzles};
use talweg_scene::Eye;
use wgpu::CommandEncoder;

use super::{Sample, Stop};
use crate::displacement::DisplacedMesh;
use crate::frustum::Frustum;
use crate::passes::{self, Band, Cut, Draw, HOLE_BINDINGS, Patches, Purpose, SolidDraw};
use crate::props::Viewpoint;
use crate::uniforms::FrameUniform;
use crate::{Ground, Quality, View};

/// A shadow map whose texels are wider than this share of the displaced mesh's reach has the plain land instead.
const WIDEST_DISPLACED_TEXEL_SHARE: f32 = 1.0 / 350.0;

/// The geometry that the eye or a shadow map sees.
pub(super) struct VisibleMeshes<'a> {
    patches: Patches,
    solids: Vec<SolidDraw<'a>>,
    pub draws: Vec<Draw<'a>>,
}

/// The widest that a solid's cells may look.
pub(crate) fn cell_radians(eye: &Eye, quality: Quality) -> f32 {
    quality.pick(4.0, 3.0) * eye.pixel_radians
}

impl<'a> Sample<'a> {
    /// Shadows use the eye's levels of detail, so that a surface is never shadowed by a coarser version of itself.
    pub(super) fn draw_shadow_map(&self, index: usize, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let clip_from_world = self.frame.shadow_from_world[index];
        let texel_meters = self.frame.shadow_scales[index].x;
        let displaced = self
            .canvas
            .displaced
            .filter(|mesh| texel_meters < WIDEST_DISPLACED_TEXEL_SHARE * mesh.focus().radius_meters);
        let displaced_radius_meters = displaced.map_or(0.0, |mesh| mesh.focus().radius_meters);
        let uniform = FrameUniform { clip_from_world, displaced_radius_meters, ..self.frame };
        self.renderer.gpu.queue.write_buffer(&self.renderer.uniforms[1 + index], 0, bytemuck::bytes_of(&uniform));
        let meshes = self.meshes(clip_from_world, Some(texel_meters), displaced)?;
        self.in_bands(encoder, &|resources, encoder| {
            let mut pass =
                passes::begin_raster("shadow", encoder, &[], &self.canvas.shadow_maps.each[index], resources.band);
            pass.set_bind_group(0, &self.frame_bindings(1 + index), &[]);
            self.draw_meshes(&mut pass, Purpose::Shadow, &meshes, resources.band);
        })
    }

    pub(super) fn draw_geometry(&self, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let meshes = self.meshes(self.frame.clip_from_world, None, self.canvas.displaced)?;
        let meshes = self.visible.get_or_init(|| meshes);
        let targets = self.canvas.targets;
        self.in_bands(encoder, &|resources, encoder| {
            let colours = [&targets.albedo, &targets.normal, &targets.depth_copy];
            let mut pass = passes::begin_raster("geometry", encoder, &colours, &targets.depth, resources.band);
            pass.set_bind_group(0, resources.frame, &[]);
            self.draw_meshes(&mut pass, Purpose::Geometry, meshes, resources.band);
        })
    }

    /// What a view sees. `shadow_texel_meters` is set for a shadow map's view.
    fn meshes(
        &self,
        clip_from_world: Mat4,
        shadow_texel_meters: Option<f32>,
        displaced: Option<&'a DisplacedMesh>,
    ) -> Result<VisibleMeshes<'a>, Stop> {
        let frustum = Frustum::of(clip_from_world);
        let least_pixels = self.frame.least_scatter_pixels;
        let mut draws = Vec::new();
        let highest_meters = self.gpu_scene.bounds_with_solids().high.y;
        // Copies are placed on the whole map's heights, and only their shader lifts them onto a close-up.
        let Ground { land, close_ups, .. } = &**self.gpu_scene.ground;
        let under_eye = self.eye.position.xz();
        let lift = Vec3::Y * (land.ground_at(under_eye).y - land.heights.sample(land.uv_of(under_eye)));
        let eye = &Eye { position: self.eye.position - lift, ..self.eye };
        let lift_meters = close_ups.deviation_meters;
        let viewpoint = Viewpoint { eye, frustum, least_pixels, shadow_texel_meters, highest_meters, lift_meters };
        for batch in self.gpu_scene.batches().filter(|_| self.params.view == View::Lit) {
            draws.extend(batch.draws(&self.renderer.gpu, &viewpoint).map_err(Stop::Failed)?);
        }
        let pieces = self.gpu_scene.solids.iter().flat_map(|solids| &solids.pieces);
        let boxes: Vec<_> = pieces.map(|piece| piece.piece.bounds).collect();
        let mut patches =
            self.lod.patches(frustum, self.frame.base_meters, &boxes, displaced.map(DisplacedMesh::focus));
        if self.frame.horizon_relief >= 0.0 && shadow_texel_meters.is_none() {
            patches.far = crate::horizon::far_patches(&self.gpu_scene.ground, self.frame.horizon_relief, frustum);
        }
        Ok(VisibleMeshes { patches, solids: self.solids(frustum, displaced), draws })
    }

    fn solids(&self, frustum: Frustum, displaced: Option<&'a DisplacedMesh>) -> Vec<SolidDraw<'a>> {
        let solids = self.gpu_scene.solids.as_ref();
        let mut draws = Vec::new();
        if let Some(DisplacedMesh { mesh, parts, .. }) = displaced {
            let mut seen: Vec<_> = parts.iter().filter(|part| frustum.touches(part.bounds)).collect();
            // The nearest go first, so that what they hide is not shaded.
            seen.sort_by_key(|part| part.bounds.distance_to(self.eye.position).to_bits());
            for part in seen {
                let cut = if part.is_land && solids.is_some() { Cut::Holes } else { Cut::Nothing };
                draws.push(SolidDraw { mesh, indices: part.indices.clone(), cut });
            }
        }
        let focus = displaced.map(DisplacedMesh::focus);
        for piece in solids.into_iter().flat_map(|solids| &solids.pieces) {
            let bounds = piece.piece.bounds;
            if !frustum.touches(bounds) || focus.is_some_and(|focus| focus.holds(bounds)) {
                continue;
            }
            let from = focus.map_or(self.eye.position, |focus| focus.centre);
            let level = piece.level_from(from, cell_radians(&self.eye, self.params.quality));
            let cut = if focus.is_some_and(|focus| focus.touches(bounds)) { Cut::Displaced } else { Cut::Nothing };
            let indices = 0..piece.piece.levels[level].visible_count as u32;
            draws.push(SolidDraw { mesh: piece.mesh(&self.renderer.gpu, level), indices, cut });
        }
        draws
    }

    fn draw_meshes(&self, pass: &mut wgpu::RenderPass, purpose: Purpose, meshes: &VisibleMeshes, band: Band) {
        let gpu = &self.renderer.gpu;
        let passes = &self.gpu_scene.passes;
        let holes = self.gpu_scene.solids.as_ref().map_or(&self.renderer.no_holes, |solids| &solids.holes);
        pass.set_bind_group(1, &gpu.bind("holes", HOLE_BINDINGS, &[wgpu::BindingResource::TextureView(holes)]), &[]);
        for draw in &meshes.solids {
            passes.solid.draw(gpu, pass, purpose, draw, band);
        }
        passes.terrain.draw(gpu, pass, purpose, &meshes.patches, band);
        pass.set_bind_group(1, &gpu.bind("no user's shader", &[], &[]), &[]);
        if let Some(frame) = self.gpu_scene.frame.as_ref().filter(|_| band.is_first()) {
            passes.mesh.draw_fixed(gpu, pass, purpose, &frame.part, &frame.material);
        }
        for draw in &meshes.draws {
            passes.mesh.draw_copies(gpu, pass, purpose, draw, band);
        }
    }
}
