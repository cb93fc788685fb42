//! The colours, type and spacing of the whole window.

use egui::style::{HandleShape, ScrollStyle};
use egui::{
    Color32, Context, CornerRadius, FontDefinitions, FontId, Frame, Margin, Stroke, TextStyle, vec2,
};

/// Behind the gallery, and in fields, plots and the track.
pub const BACKGROUND: Color32 = Color32::from_rgb(13, 14, 19);
pub const PANEL: Color32 = Color32::from_rgb(22, 24, 31);
pub const CONTROL: Color32 = Color32::from_rgb(38, 42, 55);
pub const HOVERED: Color32 = Color32::from_rgb(52, 58, 76);
pub const OUTLINE: Color32 = Color32::from_rgb(42, 46, 60);

pub const TEXT: Color32 = Color32::from_rgb(208, 213, 226);
pub const STRONG_TEXT: Color32 = Color32::from_rgb(246, 248, 253);
pub const WEAK_TEXT: Color32 = Color32::from_rgb(146, 153, 174);

/// Behind what is chosen, and the button that a page is for.
pub const ACCENT: Color32 = Color32::from_rgb(52, 98, 204);
pub const ACCENT_TEXT: Color32 = Color32::from_rgb(138, 176, 255);
pub const PLAY_HEAD_COLOR: Color32 = Color32::from_rgb(255, 214, 90);
/// Of all that is about the take that is compared.
pub const COMPARED_COLOR: Color32 = Color32::from_rgb(120, 225, 235);
pub const LIVE_COLOR: Color32 = Color32::from_rgb(255, 105, 105);
pub const MATCH_COLOR: Color32 = Color32::from_rgb(110, 220, 150);
pub const WARNING_COLOR: Color32 = Color32::from_rgb(255, 184, 112);
pub const WARNING_FILL: Color32 = Color32::from_rgb(62, 40, 24);

pub const RADIUS: u8 = 5;

/// Of a panel, with its margins to the sides and above and below.
pub fn panel_frame(x: i8, y: i8) -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(x, y))
}

pub fn apply(context: &Context) {
    let mut fonts = FontDefinitions::default();
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    context.set_fonts(fonts);
    context.set_visuals(visuals());
    context.style_mut(|style| {
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        style.text_styles.extend([
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Heading, FontId::proportional(17.0)),
        ]);
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 4.0), vec2(7.0, 2.0));
        (spacing.interact_size.y, spacing.slider_rail_height) = (20.0, 4.0);
        (spacing.window_margin, spacing.menu_margin) = (Margin::same(12), Margin::same(8));
        spacing.scroll = ScrollStyle {
            bar_width: 6.0,
            floating_width: 4.0,
            dormant_handle_opacity: 0.3,
            active_handle_opacity: 0.35,
            ..ScrollStyle::floating()
        };
    });
    context.options_mut(|options| {
        (options.line_scroll_speed, options.zoom_with_keyboard) = (50.0, false)
    });
}

fn visuals() -> egui::Visuals {
    let mut visuals = egui::Visuals {
        panel_fill: PANEL,
        window_fill: PANEL,
        window_stroke: Stroke::new(1.0, HOVERED),
        window_corner_radius: CornerRadius::same(2 * RADIUS),
        window_highlight_topmost: false,
        extreme_bg_color: BACKGROUND,
        faint_bg_color: Color32::from_rgb(28, 31, 40),
        warn_fg_color: WARNING_COLOR,
        slider_trailing_fill: true,
        handle_shape: HandleShape::Rect { aspect_ratio: 0.55 },
        ..egui::Visuals::dark()
    };
    visuals.selection.bg_fill = ACCENT;
    visuals.selection.stroke = Stroke::new(1.0, STRONG_TEXT);
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, PANEL, TEXT),
        (&mut widgets.inactive, CONTROL, TEXT),
        (&mut widgets.hovered, HOVERED, STRONG_TEXT),
        (&mut widgets.active, ACCENT, STRONG_TEXT),
        (&mut widgets.open, HOVERED, STRONG_TEXT),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
        (widget.bg_stroke, widget.expansion) = (Stroke::NONE, 0.0);
        widget.corner_radius = CornerRadius::same(RADIUS - 1);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, OUTLINE);
    // egui makes weak text half way from the text to this.
    widgets.noninteractive.weak_bg_fill = Color32::from_rgb(84, 93, 122);
    visuals
}
