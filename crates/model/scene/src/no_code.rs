//! Masks and materials that need no shader, and the shaders that do the same.

use std::fmt::Write;

use glam::Vec2;

use crate::field_type::FieldType;
use crate::schema::MaskName;
use crate::{Entity, Scene, Srgb, choice, component};

component! {
    /// A mask that is 1 where a field, such as `height`, `slope`, `aspect` or `flow`, lies in a range.
    RangeMask as "range_mask" in Field, GivesMask, SizedFor(1000.0), Icon("blend") {
        /// The field or mask that it looks at.
        source as "source": MaskName = MaskName("slope".to_owned());
        /// The range's lower end, in the source's own unit. One of `aspect` runs clockwise from here, and may pass north.
        from as "from": f32 = 30.0, -1e15..=1e15;
        /// Its upper end.
        to as "to": f32 = 90.0, -1e15..=1e15;
        /// The width of the blend at each end.
        softness as "softness": f32 = 10.0, 0..=1e15;
        /// Gives 1 outside the range instead.
        is_inverted as "invert": bool = false;
        /// A mask that multiplies it, so that conditions can be chained.
        within as "within": MaskName = MaskName::default();
    }
}

choice!(Grain { Rock as "rock", Scree as "scree", Turf as "turf", Soil as "soil", Sand as "sand", Snow as "snow" });

component! {
    /// Paints a kind of ground over what the colour shader gives. Later ones lie on top.
    Material as "material" in Dressing, CanBeConfined, Icon("palette") {
        /// Its form and grain from near by.
        grain as "grain": Grain = Grain::Rock;
        /// Its mean colour.
        colour as "colour": Srgb = Srgb([0x78, 0x74, 0x6e]);
        /// A folder with a set of images: albedo, and any of normal, roughness and height. It replaces `grain` and `colour`.
        images as "images": String = String::new();
        /// How much ground the images cover, from side to side.
        image_size_meters as "image_size": f32 = 3.0, 0.001..=100_000, "m";
        /// How far it moves the surface near the eye. 1 is natural, and at 0 it is only painted on.
        displacement as "displacement": f32 = 0.0, 0..=4;
        /// A mask: the share of the ground that it covers. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
        /// The game engine's terrain layer that it is, from 1, which then has its name. 0 leaves the layers as they are.
        splat_layer as "splat_layer": u32 = 0, 0..=8;
    }
}

/// The `@map` hint for a field. Refuses a name that the hint's syntax cannot hold.
fn map_hint(name: &str) -> Result<String, String> {
    if !name.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter)) {
        return Err(format!(
            "a shader cannot name `{}`; use only letters, digits, spaces, `_` and `-`",
            name.escape_debug()
        ));
    }
    Ok(format!("/// @map({name})"))
}

/// The `@material` hint for a folder. Refuses a name that would end the hint's quotes or its line.
fn material_hint(folder: &str) -> Result<String, String> {
    if folder.contains(|letter: char| letter == '"' || letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'))
    {
        return Err(format!("a shader cannot name `{}`; rename the folder", folder.escape_debug()));
    }
    Ok(format!("/// @material(\"{folder}\")"))
}

impl Grain {
    /// The code for how far this ground stands out, in metres.
    fn relief_code(self) -> &'static str {
        match self {
            Self::Rock => "relief::ledges(s, 1.7) + relief::joints(s, 2.3)",
            Self::Scree => "relief::stones(s, 0.6)",
            Self::Turf | Self::Soil => "relief::lumps(s, 0.7)",
            Self::Sand | Self::Snow => "0.4 * relief::lumps(s, 2.5)",
        }
    }
}

impl RangeMask {
    fn has_bearing_source(&self) -> bool {
        self.source.0.eq_ignore_ascii_case("aspect")
    }

    pub fn value_at(&self, source: f32) -> f32 {
        let outside = if self.has_bearing_source() {
            let half_width =
                if self.to - self.from >= 360.0 { 360.0 } else { (self.to - self.from).rem_euclid(360.0) / 2.0 };
            ((source - self.from - half_width + 180.0).rem_euclid(360.0) - 180.0).abs() - half_width
        } else {
            (self.from - source).max(source - self.to)
        };
        let inside = talweg_fields::ease(0.5 - outside / self.softness.max(1e-9));
        if self.is_inverted { 1.0 - inside } else { inside }
    }

    /// The source of a mask shader that gives the same values as this mask.
    pub fn as_code(&self, scene: &Scene) -> Result<String, String> {
        let Self { source: MaskName(source), within: MaskName(within), from, to, softness, .. } = self;
        let mut maps = String::new();
        let lower_case = source.to_lowercase();
        let mut sampled = |variable: &str, name: &str| {
            _ = write!(maps, "{}\nvar {variable}: texture_2d<f32>;\n\n", map_hint(name)?);
            Ok::<_, String>(format!("sample_map({variable}, s.uv)"))
        };
        let value = match lower_case.as_str() {
            "" => "0.0".to_owned(),
            _ if scene.has_entity(source) => sampled("source", source)?,
            "height" | "slope" | "curvature" | "flow" | "wear" | "deposit" => format!("s.{lower_case}"),
            "aspect" => "degrees(atan2(s.normal.x, 1e-20 - s.normal.z))".to_owned(),
            _ => sampled("source", source)?,
        };
        let share = if within.is_empty() { String::new() } else { format!(" * {}", sampled("within", within)?) };
        let outside = if self.has_bearing_source() {
            "let half_width = select(180.0 * fract((high - low) / 360.0), 360.0, high - low >= 360.0);\n    \
                let outside = 360.0 * abs(fract((value - low - half_width) / 360.0 + 0.5) - 0.5) - half_width;"
        } else {
            "let outside = max(low - value, value - high);"
        };
        let reach = 2.0 * from.abs().max(to.abs()).max(*softness).max(1.0);
        let parameters =
            [("low", from, -reach), ("high", to, -reach), ("softness", softness, 0.0)].map(|(name, value, least)| {
                format!("/// @range({least}, {reach})\nvar<private> {name}: f32 = {value:?};\n\n")
            });
        let import = if maps.is_empty() { "" } else { "import talweg::texture::{sample_map};\n\n" };
        Ok(format!(
            "{import}{}{maps}fn mask(s: Surface) -> f32 {{\n    let value = {value};\n    {outside}\n    \
             return smoothstep(0.0, 1.0, 0.5 {} outside / max(softness, 1e-9)){share};\n}}\n",
            parameters.concat(),
            if self.is_inverted { '+' } else { '-' },
        ))
    }
}

/// The name of the shader parameter that holds the colour of the scene's material at `index`.
fn colour_parameter(index: usize) -> String {
    format!("colour_of_material_{}", index + 1)
}

/// The name of the shader parameter that holds the `image_size` and `displacement` of the scene's material at `index`.
fn form_parameter(index: usize) -> String {
    format!("form_of_material_{}", index + 1)
}

/// The name of the map that holds the mask of the scene's material at `index`.
fn mask_map(index: usize) -> String {
    format!("mask_of_material_{}", index + 1)
}

/// The name of the map that holds the region of the scene's material at `index`.
fn region_map(index: usize) -> String {
    format!("region_of_material_{}", index + 1)
}

/// The source of a shader that paints `materials`.
///
/// Without `ends`, the shader has no `fn colour`, and takes its colours and masks from the scene. With `ends`, it can
/// be saved as a file: the first string starts the file, and the second is the call that gives the material below. An
/// error has the entity and the setting that are at fault.
pub fn materials_as_code(
    scene: &Scene,
    materials: &[(Entity, Material)],
    ends: Option<(&str, &str)>,
) -> Result<String, (Entity, &'static str, String)> {
    let mut inputs = String::new();
    let mut layers = String::new();
    let displaces = materials.iter().any(|(_, material)| material.displacement > 0.0);
    let has_images = materials.iter().any(|(_, material)| !material.images.is_empty());
    for (index, (entity, material)) in materials.iter().enumerate() {
        let Material { grain, colour, images, mask: MaskName(mask), splat_layer, .. } = material;
        let number = index + 1;
        let Srgb([red, green, blue]) = if ends.is_some() { *colour } else { Srgb::WHITE };
        let name = if ends.is_some() { format!("{}_{}", grain.name(), index + 1) } else { colour_parameter(index) };
        let form = if ends.is_some() { format!("form_{number}") } else { form_parameter(index) };
        if displaces || !images.is_empty() {
            let Vec2 { x, y } = if ends.is_some() { material.form() } else { Vec2::ONE };
            let doc = format!("/// The size of its images, and its displacement.\n/// @range(0, {})", 4.0 * x.max(1.0));
            _ = write!(inputs, "{doc}\nvar<private> {form}: vec2f = vec2f({x:?}, {y:?});\n\n");
        }
        let mut layer = format!("materials::{}(g, {name})", grain.name());
        let mut relief = grain.relief_code().to_owned();
        if images.is_empty() {
            _ = write!(inputs, "/// @colour(#{red:02x}{green:02x}{blue:02x})\nvar<private> {name}: vec3f;\n\n");
        } else {
            let hint = material_hint(images).map_err(|cause| (*entity, "images", cause))?;
            _ = write!(inputs, "{hint}\nvar images_{number}: texture_2d<f32>;\n\n");
            layer = format!("images::image_layer(s, images_{number}, {form}.x)");
            relief = format!("images::image_relief(s, images_{number}, {form}.x)");
        }
        let mut share = "1.0".to_owned();
        if !mask.is_empty() {
            let name = if ends.is_some() { mask.clone() } else { mask_map(index) };
            let hint = map_hint(&name).map_err(|cause| (*entity, "mask", cause))?;
            _ = write!(inputs, "{hint}\nvar mask_{}: texture_2d<f32>;\n\n", index + 1);
            share = format!("sample_map(mask_{}, s.uv)", index + 1);
        }
        if let Some(region) = scene.hierarchy().region(*entity) {
            let name = if ends.is_some() { scene.name(region) } else { region_map(index) };
            let hint = map_hint(&name).map_err(|cause| (*entity, "mask", cause))?;
            _ = write!(inputs, "{hint}\nvar region_{}: texture_2d<f32>;\n\n", index + 1);
            _ = write!(share, " * sample_map(region_{}, s.uv)", index + 1);
        }
        _ = writeln!(layers, "    paint = materials::laid_on(s, paint, {layer}, {share}, {splat_layer}u);");
        if displaces {
            let meters = if material.displacement > 0.0 { format!("{form}.y * ({relief})") } else { "0.0".to_owned() };
            _ = writeln!(layers, "    paint.displacement = mix(paint.displacement, {meters}, saturate({share}));");
        }
    }
    let (start, signature, below) = match ends {
        Some((start, below)) => (start, "colour(s: Surface)", below),
        None => ("", "painted(s: Surface, below: Material)", "below"),
    };
    let images = if has_images { "import talweg::images;\n" } else { "" };
    let relief = if displaces { "import talweg::relief;\n" } else { "" };
    Ok(format!(
        "{start}{images}{relief}import talweg::materials;\nimport talweg::texture::{{sample_map}};\n\n{inputs}fn {signature} -> Material {{\n    \
         let g = materials::grain(s);\n    var paint = {below};\n{layers}    return paint;\n}}\n"
    ))
}

impl Scene {
    /// The field for a map of the colour shader that is really a material's mask or region.
    pub(crate) fn material_mask(&self, map: &str) -> Option<String> {
        for (index, (entity, material)) in self.each::<Material>().enumerate() {
            if mask_map(index) == map {
                return Some(material.mask.0);
            }
            if region_map(index) == map {
                return self.hierarchy().region(entity).map(|region| self.name(region));
            }
        }
        None
    }

    /// The value of a parameter of the colour shader that is really a material's setting.
    pub fn material_setting(&self, parameter: &str) -> Option<crate::Value> {
        for (index, (_, material)) in self.each::<Material>().enumerate() {
            if colour_parameter(index) == parameter {
                return Some(material.colour.to_value());
            }
            if form_parameter(index) == parameter {
                return Some(material.form().to_value());
            }
        }
        None
    }
}

impl Material {
    fn form(&self) -> Vec2 {
        Vec2::new(self.image_size_meters, self.displacement)
    }
}
