//! The whole level as one stage of OpenUSD.

use std::io::{self, Write};

use glam::{Quat, Vec3};
use serde_json::Value;
use talweg_core::Mesh;
use talweg_core::modelling::water_mesh;
use talweg_erosion::river::RiverNetwork;
use talweg_exact::ExactMath;
use talweg_formats::{UsdWriter, tuple};
use talweg_level::road::Route;

use crate::level::LevelPlan;
use crate::level::models::ExportedModel;
use crate::lists::List;
use crate::setting::Setting;
use crate::{BakedExport, roads, scatter, targets, water};

/// The height of the camera's film, in the tenths of a unit that USD measures lenses in.
const FILM_HEIGHT: f32 = 0.2025;

/// The file that holds the texture of one of a model's meshes.
pub fn texture_file(model: &ExportedModel, part: usize) -> String {
    format!("texture_{}_{part}.png", model.name)
}

pub fn write(file: &mut impl Write, export: &BakedExport, level: &LevelPlan) -> io::Result<()> {
    let plan = &export.plan;
    UsdWriter::write(file, "level", |usd| {
        for (place, _) in plan.tiling.windows() {
            let name = format!("terrain{}", targets::tile_suffix(plan.engine, place, plan.tiling.count));
            usd.prim("Xform", &name, &format!("prepend payload = @./{name}.usda@"), |_| Ok(()))?;
        }
        usd.prim("Scope", "scatter", "", |usd| write_scatters(usd, export, level))?;
        usd.prim("Scope", "roads", "", |usd| write_roads(usd, export))?;
        usd.prim("Scope", "water", "", |usd| write_water(usd, export))?;
        write_setting(usd, export, &Setting::of(export, level))
    })
}

fn write_scatters(usd: &mut UsdWriter<impl Write>, export: &BakedExport, level: &LevelPlan) -> io::Result<()> {
    for (index, group) in scatter::groups(export).enumerate() {
        let Some(model) = level.models.find(group.look.mesh, group.look.colour) else { continue };
        // Tiles that were built apart have left their copies as JSON.
        let entries = export.entries(List::Copies(index), group.entries(export));
        let copies =
            entries.map(|entry| Ok(pose_of(&serde_json::from_str(&entry?)?))).collect::<io::Result<Vec<_>>>()?;
        if copies.is_empty() {
            continue;
        }
        usd.prim("PointInstancer", &group.look.name, "", |usd| {
            usd.line("rel prototypes = <model>")?;
            usd.array("int[] protoIndices", std::iter::repeat_n(0, copies.len()), "")?;
            usd.array("point3f[] positions", copies.iter().map(|copy| tuple(copy.foot)), "")?;
            let turns = copies
                .iter()
                .map(|Pose { turn, .. }| format!("({:.4}, {:.4}, {:.4}, {:.4})", turn.w, turn.x, turn.y, turn.z));
            usd.array("quath[] orientations", turns, "")?;
            usd.array("float3[] scales", copies.iter().map(|copy| tuple(Vec3::splat(copy.height))), "")?;
            usd.prim("Xform", "model", "", |usd| {
                for (part, mesh) in model.levels()[0].iter().enumerate() {
                    usd.mesh(&model.name, mesh, mesh.texture.as_ref().map(|_| texture_file(model, part)).as_deref())?;
                }
                Ok(())
            })
        })?;
    }
    Ok(())
}

struct Pose {
    foot: Vec3,
    turn: Quat,
    height: f32,
}

fn about_upright(degrees: f32) -> Quat {
    let (sine, cosine) = (degrees.to_radians() / 2.0).exact_sin_cos();
    Quat::from_xyzw(0.0, sine, 0.0, cosine)
}

fn pose_of(copy: &Value) -> Pose {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0) as f32;
    let vector = |value: &Value| Vec3::from([0, 1, 2].map(|axis| number(&value[axis])));
    let lean = Quat::from_rotation_arc(Vec3::Y, vector(&copy["up"]).normalize_or(Vec3::Y));
    Pose {
        foot: vector(&copy["position"]),
        turn: lean * about_upright(number(&copy["turn"])),
        height: number(&copy["height"]),
    }
}

/// A line that is not rendered, for tools to follow.
fn write_curve(usd: &mut UsdWriter<impl Write>, name: &str, points: &[(Vec3, f32)]) -> io::Result<()> {
    if points.len() < 2 {
        return Ok(());
    }
    usd.prim("BasisCurves", &format!("{name}_line"), "", |usd| {
        usd.line(r#"uniform token type = "linear""#)?;
        usd.line(r#"uniform token purpose = "guide""#)?;
        usd.array("int[] curveVertexCounts", [points.len()], "")?;
        usd.array("point3f[] points", points.iter().map(|&(position, _)| tuple(position)), "")?;
        usd.array("float[] widths", points.iter().map(|(_, width)| width), "vertex")
    })
}

fn write_objects(usd: &mut UsdWriter<impl Write>, objects: &[(String, Vec<Mesh>)]) -> io::Result<()> {
    for (name, meshes) in objects {
        for mesh in meshes {
            usd.mesh(name, mesh, None)?;
        }
    }
    Ok(())
}

fn write_roads(usd: &mut UsdWriter<impl Write>, export: &BakedExport) -> io::Result<()> {
    let to_engine = export.to_engine();
    let pan = Vec3::new(export.land.offset_meters.x, 0.0, export.land.offset_meters.y);
    for id in &export.plan.roads {
        let Some(route) = export.maps.payload::<Route>(id) else { continue };
        let points = route.stations.iter().map(|station| (to_engine(station.position - pan), route.width_meters));
        write_curve(usd, id.name(), &Vec::from_iter(points))?;
    }
    write_objects(usd, &roads::meshes(export))
}

fn write_water(usd: &mut UsdWriter<impl Write>, export: &BakedExport) -> io::Result<()> {
    let to_engine = export.to_engine();
    if let Some(corners) = water::sea(export) {
        usd.mesh("sea", &water_mesh(&corners.map(&to_engine), vec![0, 1, 2, 0, 2, 3]), None)?;
    }
    for id in &export.plan.rivers {
        for line in export.maps.payload::<RiverNetwork>(id).iter().flat_map(|network| &network.0) {
            let points = line.stations.iter().map(|station| {
                (
                    to_engine(Vec3::new(station.xz_meters.x, station.level_meters, station.xz_meters.y)),
                    station.width_meters(),
                )
            });
            write_curve(usd, id.name(), &Vec::from_iter(points))?;
        }
    }
    write_objects(usd, &water::river_meshes(export))
}

/// Places a prim, with its x, y and z along `axes`.
fn write_transform(usd: &mut UsdWriter<impl Write>, axes: [Vec3; 3], position: Vec3) -> io::Result<()> {
    let row = |vector: Vec3, last: u8| format!("({}, {}, {}, {last})", vector.x, vector.y, vector.z);
    let [x, y, z] = axes.map(|axis| row(axis, 0));
    usd.line(format_args!("matrix4d xformOp:transform = ({x}, {y}, {z}, {})", row(position, 1)))?;
    usd.line(r#"uniform token[] xformOpOrder = ["xformOp:transform"]"#)
}

fn write_setting(usd: &mut UsdWriter<impl Write>, export: &BakedExport, setting: &Setting) -> io::Result<()> {
    let Setting { sun, eye, sites, .. } = setting;
    let to_engine = export.to_engine();
    usd.prim("Scope", "sites", "", |usd| {
        for site in sites {
            usd.prim("Xform", &site.name, "", |usd| {
                usd.line(format_args!("custom float2 size = ({}, {})", site.size_meters.x, site.size_meters.y))?;
                let axes = Vec3::AXES.map(|axis| about_upright(-site.clockwise_degrees) * axis);
                write_transform(usd, axes, to_engine(site.middle_meters))
            })?;
        }
        Ok(())
    })?;
    // Lights and cameras look along their -z.
    usd.prim("DistantLight", "sun", "", |usd| {
        usd.line(format_args!("color3f inputs:color = {}", tuple(sun.colour.linear())))?;
        usd.line(format_args!("float inputs:intensity = {}", std::f32::consts::PI * sun.intensity))?;
        usd.line(format_args!("float inputs:angle = {}", sun.softness_degrees))?;
        usd.line("bool inputs:normalize = true")?;
        let (x, y) = sun.direction().any_orthonormal_pair();
        write_transform(usd, [x, y, sun.direction()], Vec3::ZERO)
    })?;
    usd.prim("Camera", "camera", "", |usd| {
        let far_meters = eye.position.length() + 2.0 * export.land.lattice.size_meters.length();
        usd.line(format_args!("float focalLength = {}", FILM_HEIGHT / 2.0 / eye.half_extent.y))?;
        usd.line(format_args!("float verticalAperture = {FILM_HEIGHT}"))?;
        usd.line(format_args!("float horizontalAperture = {}", FILM_HEIGHT * eye.half_extent.x / eye.half_extent.y))?;
        usd.line(format_args!("float2 clippingRange = ({}, {far_meters})", eye.near_meters()))?;
        write_transform(usd, [eye.right, eye.up, -eye.forward], to_engine(eye.position))
    })
}
