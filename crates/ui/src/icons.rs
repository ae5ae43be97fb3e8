//! The icons of panes and components, which are letters of the Lucide font.

use std::sync::Arc;

use egui::{Context, FontData, FontDefinitions, FontFamily, RichText};
use lucide_icons::{Icon, LUCIDE_FONT_BYTES};
use talweg_core::schema::{ComponentKind, Group};

use crate::layout::Pane;

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    fonts.font_data.insert(
        "icons".to_owned(),
        Arc::new(
            FontData::from_static(LUCIDE_FONT_BYTES)
                .tweak(egui::FontTweak { y_offset_factor: 0.12, ..Default::default() }),
        ),
    );
    fonts.families.entry(FontFamily::Proportional).or_default().push("icons".to_owned());
    context.set_fonts(fonts);
}

pub fn text(icon: Icon) -> RichText {
    RichText::new(icon.unicode())
}

pub fn close() -> RichText {
    text(Icon::X).weak()
}

pub fn of_pane(pane: Pane) -> RichText {
    text(match pane {
        Pane::Viewport => Icon::Mountain,
        Pane::Outliner => Icon::ListTree,
        Pane::Inspector => Icon::SlidersHorizontal,
        Pane::Code => Icon::Code,
        Pane::Plots => Icon::ChartLine,
        Pane::Map => Icon::Map,
    })
}

pub fn of_kind(kind: &ComponentKind) -> RichText {
    text(match (kind.name, kind.group) {
        ("terrain" | "horizon", _) => Icon::Mountain,
        ("camera", _) => Icon::Camera,
        ("sun" | "daylight", _) => Icon::Sun,
        ("sky", _) => Icon::Globe,
        ("clouds", _) => Icon::Cloud,
        ("fog", _) => Icon::CloudFog,
        ("night", _) => Icon::Moon,
        ("wind" | "dunes", _) => Icon::Wind,
        ("sea" | "coast" | "river", _) => Icon::WavesHorizontal,
        ("scatter" | "vegetation", _) => Icon::Trees,
        ("material", _) => Icon::Palette,
        ("sculpt", _) => Icon::Shovel,
        ("spline", _) => Icon::Spline,
        ("heightmap" | "raster", _) => Icon::Image,
        ("floater", _) => Icon::Sailboat,
        ("frame", _) => Icon::Frame,
        ("export", _) => Icon::Download,
        ("strata", _) | (_, Group::Shape) => Icon::Layers,
        (_, Group::Landform) => Icon::MountainSnow,
        (_, Group::Erosion | Group::Weather) => Icon::CloudRain,
        (_, Group::Nature) => Icon::Snowflake,
        (_, Group::Process) => Icon::Cpu,
        (_, Group::Field) => Icon::Blend,
        (_, Group::Water) => Icon::Droplets,
        _ => Icon::Box,
    })
}
