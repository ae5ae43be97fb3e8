//! Writing OpenUSD's text format.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};

use glam::{Vec2, Vec3};
use talweg_core::{AlphaMode, Mesh};

const MATT_ROUGHNESS: f32 = 0.9;

/// A layer in metres with y up, whose one root prim is its default.
pub struct UsdWriter<'a, W> {
    file: &'a mut W,
    /// The names of the children so far of each prim that is open.
    names: Vec<HashSet<String>>,
}

/// A vector as USD spells it.
pub fn tuple(vector: Vec3) -> String {
    format!("({}, {}, {})", vector.x, vector.y, vector.z)
}

impl<'a, W: Write> UsdWriter<'a, W> {
    /// Writes a layer, in whose root `fill` defines the prims.
    pub fn write(file: &'a mut W, root: &str, fill: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        writeln!(file, "#usda 1.0\n(\n    defaultPrim = \"{root}\"\n    metersPerUnit = 1\n    upAxis = \"Y\"\n)")?;
        Self { file, names: vec![HashSet::new()] }.prim("Xform", root, "", fill)
    }

    pub fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.file, "{:indent$}{text}", "", indent = 4 * (self.names.len() - 1))
    }

    /// Defines a prim. Its name is the nearest to `wish` that is an identifier, and that no sibling has.
    pub fn prim(
        &mut self,
        kind: &str,
        wish: &str,
        metadata: &str,
        fill: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut name: String =
            wish.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            name.insert(0, '_');
        }
        while !self.names.last_mut().expect("the layer itself is open").insert(name.clone()) {
            name.push('_');
        }
        self.line(format_args!("def {kind} \"{name}\" ({metadata}) {{"))?;
        self.names.push(HashSet::new());
        fill(self)?;
        self.names.pop();
        self.line("}")
    }

    /// `interpolation` is empty for an attribute that has none.
    pub fn array<T: Display>(
        &mut self,
        declaration: &str,
        items: impl IntoIterator<Item = T>,
        interpolation: &str,
    ) -> io::Result<()> {
        write!(self.file, "{:indent$}{declaration} = [", "", indent = 4 * (self.names.len() - 1))?;
        for (index, item) in items.into_iter().enumerate() {
            write!(self.file, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        match interpolation {
            "" => writeln!(self.file, "]"),
            _ => writeln!(self.file, "] (interpolation = \"{interpolation}\")"),
        }
    }

    /// Defines a mesh with a material of its own. `texture_file` lies beside the layer.
    pub fn mesh(&mut self, name: &str, mesh: &Mesh, texture_file: Option<&str>) -> io::Result<()> {
        if mesh.indices.is_empty() {
            return Ok(());
        }
        let vertices = || mesh.vertices.iter();
        self.prim("Mesh", name, r#"prepend apiSchemas = ["MaterialBindingAPI"]"#, |usd| {
            let low = vertices().fold(Vec3::MAX, |low, vertex| low.min(vertex.position));
            let high = vertices().fold(Vec3::MIN, |high, vertex| high.max(vertex.position));
            usd.array("float3[] extent", [low, high].map(tuple), "")?;
            usd.line(r#"uniform token subdivisionScheme = "none""#)?;
            usd.line(format_args!("uniform bool doubleSided = {}", !mesh.is_one_sided))?;
            usd.array("int[] faceVertexCounts", std::iter::repeat_n(3, mesh.indices.len() / 3), "")?;
            usd.array("int[] faceVertexIndices", &mesh.indices, "")?;
            usd.array("point3f[] points", vertices().map(|vertex| tuple(vertex.position)), "")?;
            if vertices().any(|vertex| vertex.normal != Vec3::ZERO) {
                usd.array(
                    "normal3f[] normals",
                    vertices().map(|vertex| tuple(vertex.normal.normalize_or(Vec3::Y))),
                    "vertex",
                )?;
            }
            usd.array("color3f[] primvars:displayColor", vertices().map(|vertex| tuple(vertex.colour)), "vertex")?;
            // USD's textures start at their bottom row.
            let uvs = vertices().map(|vertex| Vec2::from(vertex.uv)).map(|uv| format!("({}, {})", uv.x, 1.0 - uv.y));
            usd.array("texCoord2f[] primvars:st", uvs, "vertex")?;
            usd.line("rel material:binding = <look>")?;
            usd.prim("Material", "look", "", |usd| usd.material(mesh, texture_file))
        })
    }

    fn shader(&mut self, name: &str, id: &str, lines: &[String]) -> io::Result<()> {
        self.prim("Shader", name, "", |usd| {
            usd.line(format_args!("uniform token info:id = \"{id}\""))?;
            for line in lines {
                usd.line(line)?;
            }
            Ok(())
        })
    }

    fn material(&mut self, mesh: &Mesh, texture_file: Option<&str>) -> io::Result<()> {
        let [roughness, metallic] =
            mesh.finish.as_ref().map_or([MATT_ROUGHNESS, 0.0], |own| [own.roughness, own.metallic]);
        let mut surface = vec![
            format!("float inputs:roughness = {roughness}"),
            format!("float inputs:metallic = {metallic}"),
            "token outputs:surface".to_owned(),
        ];
        self.line("token outputs:surface.connect = <surface.outputs:surface>")?;
        let Some(file) = texture_file else {
            let reader = [r#"string inputs:varname = "displayColor""#, "float3 outputs:result"];
            self.shader("colour", "UsdPrimvarReader_float3", &reader.map(str::to_owned))?;
            surface.push("color3f inputs:diffuseColor.connect = <../colour.outputs:result>".to_owned());
            return self.shader("surface", "UsdPreviewSurface", &surface);
        };
        let reader = [r#"string inputs:varname = "st""#, "float2 outputs:result"];
        self.shader("st", "UsdPrimvarReader_float2", &reader.map(str::to_owned))?;
        // A preview surface cannot multiply a texture by the vertices' colours, so their mean scales it.
        let Vec3 { x, y, z } =
            mesh.vertices.iter().map(|vertex| vertex.colour).sum::<Vec3>() / mesh.vertices.len() as f32;
        let texture = [
            format!("asset inputs:file = @./{file}@"),
            format!("float4 inputs:scale = ({x}, {y}, {z}, 1)"),
            r#"token inputs:sourceColorSpace = "sRGB""#.to_owned(),
            r#"token inputs:wrapS = "repeat""#.to_owned(),
            r#"token inputs:wrapT = "repeat""#.to_owned(),
            "float2 inputs:st.connect = <../st.outputs:result>".to_owned(),
            "float3 outputs:rgb".to_owned(),
            "float outputs:a".to_owned(),
        ];
        self.shader("colour", "UsdUVTexture", &texture)?;
        surface.push("color3f inputs:diffuseColor.connect = <../colour.outputs:rgb>".to_owned());
        if mesh.alpha_mode != AlphaMode::Opaque {
            surface.push("float inputs:opacity.connect = <../colour.outputs:a>".to_owned());
        }
        if let AlphaMode::Mask { cutoff } = mesh.alpha_mode {
            surface.push(format!("float inputs:opacityThreshold = {cutoff}"));
        }
        self.shader("surface", "UsdPreviewSurface", &surface)
    }
}
