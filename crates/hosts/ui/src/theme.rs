//! Quiet, dark panels that leave the colour to the land.

use egui::{Color32, ColorImage, Context, CornerRadius, FontId, TextStyle, TextureHandle, Theme, vec2};
use talweg_core::Picture;
use talweg_scene::Srgb;

pub const ACCENT: Color32 = Color32::from_rgb(0x3d, 0x7a, 0x9e);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x85, 0x7a);
pub const WARNING: Color32 = Color32::from_rgb(0xf2, 0xc4, 0x6b);
/// The colour of draggable handles and of the selection.
pub const HANDLE: Color32 = Color32::from_rgb(0xff, 0xb0, 0x3b);
/// The renderer's colour for values that are not finite, lightened for text.
pub const NON_FINITE: Color32 = Color32::from_rgb(0xff, 0x7a, 0xe8);
/// The main line of a plot.
pub const LINE: Color32 = Color32::from_rgb(0x6f, 0xb7, 0xe0);
/// The backdrop of text that lies over the picture.
pub const SCRIM: Color32 = Color32::from_rgba_premultiplied(0x14, 0x16, 0x19, 0xeb);

pub fn colour_of(Srgb([red, green, blue]): Srgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn texture_of(context: &Context, picture: &Picture) -> TextureHandle {
    let image = ColorImage::from_rgba_unmultiplied([picture.width, picture.height], picture.pixels.as_flattened());
    context.load_texture("picture", image, Default::default())
}

pub fn apply_theme(context: &Context) {
    context.set_theme(Theme::Dark);
    crate::icons::install(context);
    // Presses are timed by frames, and one slow frame would turn a click into a drag.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.all_styles_mut(|style| {
        // Animations are off, since a software adapter would have to fill the whole window for each of their frames.
        style.animation_time = 0.0;
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(0x22, 0x25, 0x2a);
        visuals.window_fill = Color32::from_rgb(0x29, 0x2d, 0x33);
        visuals.extreme_bg_color = Color32::from_rgb(0x17, 0x19, 0x1d);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        // A caret that blinks would draw two frames a second for ever.
        visuals.text_cursor.blink = false;
        visuals.error_fg_color = ERROR;
        visuals.warn_fg_color = WARNING;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(0xc4);
        let control = &mut visuals.widgets.inactive;
        control.bg_fill = Color32::from_rgb(0x3a, 0x3f, 0x47);
        control.weak_bg_fill = Color32::from_rgb(0x34, 0x38, 0x40);
        control.fg_stroke.color = Color32::from_gray(0xdc);
        control.corner_radius = CornerRadius::same(3);
    });
}
