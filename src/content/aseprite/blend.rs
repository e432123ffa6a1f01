//! Aseprite's blend modes.

use aseprite_loader::binary::blend_mode::BlendMode;
use glam::Vec3;

fn screen(back: f32, front: f32) -> f32 {
    back + front - back * front
}

fn hard_light(back: f32, front: f32) -> f32 {
    if front < 0.5 { 2.0 * back * front } else { screen(back, 2.0 * front - 1.0) }
}

fn soft_light(back: f32, front: f32) -> f32 {
    let lit = if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
    back + (2.0 * front - 1.0) * if front <= 0.5 { back * (1.0 - back) } else { lit - back }
}

/// Divides, and limits the result to 1. Zero divided by zero is zero.
fn ratio(part: f32, whole: f32) -> f32 {
    if part == 0.0 { 0.0 } else { (part / whole).min(1.0) }
}

fn channel(mode: BlendMode, back: f32, front: f32) -> f32 {
    match mode {
        BlendMode::Multiply => back * front,
        BlendMode::Screen => screen(back, front),
        BlendMode::Overlay => hard_light(front, back),
        BlendMode::Darken => back.min(front),
        BlendMode::Lighten => back.max(front),
        BlendMode::ColorDodge => ratio(back, 1.0 - front),
        BlendMode::ColorBurn => 1.0 - ratio(1.0 - back, front),
        BlendMode::HardLight => hard_light(back, front),
        BlendMode::SoftLight => soft_light(back, front),
        BlendMode::Difference => (back - front).abs(),
        BlendMode::Exclusion => back + front - 2.0 * back * front,
        BlendMode::Addition => (back + front).min(1.0),
        BlendMode::Subtract => (back - front).max(0.0),
        BlendMode::Divide => ratio(back, front),
        _ => front,
    }
}

/// Returns a colour that takes its hue, saturation and luminosity from three other colours.
fn from_hsl_of(hue: Vec3, saturation: Vec3, luminosity: Vec3) -> Vec3 {
    let spread = |color: Vec3| color.max_element() - color.min_element();
    let luminosity_of = |color: Vec3| color.dot(Vec3::new(0.3, 0.59, 0.11));
    let tone = if spread(hue) > 0.0 {
        (hue - luminosity_of(hue)) * spread(saturation) / spread(hue)
    } else {
        Vec3::ZERO
    };
    let grey = luminosity_of(luminosity);
    // If a channel would go out of range, the saturation is reduced.
    let scale_to_fit = |room: f32, needed: f32| if needed > room.max(0.0) { room / needed } else { 1.0 };
    grey + tone * scale_to_fit(grey, -tone.min_element()).min(scale_to_fit(1.0 - grey, tone.max_element()))
}

/// Paints `front` over `back`.
pub fn over(back: [u8; 4], front: [u8; 4], mode: BlendMode, opacity: f32) -> [u8; 4] {
    let split = |pixel: [u8; 4]| pixel.map(|part| f32::from(part) / 255.0);
    let below = split(back)[3];
    let above = split(front)[3] * opacity;
    if above == 0.0 || (above == 1.0 && mode == BlendMode::Normal) {
        return if above == 0.0 { back } else { front };
    }
    let [back, front] = [back, front].map(|pixel| Vec3::from_slice(&split(pixel)));
    let blended = match mode {
        BlendMode::Hue => from_hsl_of(front, back, back),
        BlendMode::Saturation => from_hsl_of(back, front, back),
        BlendMode::Color => from_hsl_of(front, front, back),
        BlendMode::Luminosity => from_hsl_of(back, back, front),
        _ => Vec3::from([0, 1, 2].map(|part| channel(mode, back[part], front[part]))),
    };
    // A blend mode has less effect where the backdrop is less opaque.
    let front = front.lerp(blended, below + (1.0 - below) * below * above);
    let alpha = screen(below, above);
    back.lerp(front, above / alpha).extend(alpha).to_array().map(|part| (part * 255.0).round() as u8)
}
