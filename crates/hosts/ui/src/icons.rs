//! The icons of panes and components, which are letters of the Lucide font.

use std::sync::Arc;

use egui::{Context, FontData, FontDefinitions, FontFamily, RichText};
use lucide_icons::{Icon, LUCIDE_FONT_BYTES};
use talweg_scene::property;
use talweg_scene::schema::ComponentKind;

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
    text(property!(kind, Icon).and_then(|name| Icon::try_from(name).ok()).unwrap_or(Icon::Box))
}
