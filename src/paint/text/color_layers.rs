//! Paints a glyph of a `COLR` font, which is made of layers of colours and gradients.

use skrifa::color::{Brush, ColorPainter, ColorStop, CompositeMode, Extend};
use skrifa::instance::Size;
use skrifa::metrics::BoundingBox;
use skrifa::{GlyphId, MetadataProvider};
use tiny_skia::{
    BlendMode, Color, FillRule, GradientStop, LinearGradient, Mask, Paint, Path, PathBuilder, Pixmap,
    PixmapPaint, Point, RadialGradient, Rect, Shader, SpreadMode, Transform,
};

use super::raster::{FontGlyph, Raster};

/// Each list is a stack, whose last item is in use.
struct Canvas<'a> {
    glyph: &'a FontGlyph<'a>,
    transforms: Vec<Transform>,
    clips: Vec<Mask>,
    layers: Vec<Pixmap>,
}

fn rect_of(bounds: BoundingBox) -> Option<Rect> {
    Rect::from_ltrb(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max)
}

impl Canvas<'_> {
    fn transform(&self) -> Transform {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn push_clip(&mut self, path: Option<Path>) {
        let Some(mut mask) = self.clips.last().cloned() else { return };
        match path {
            Some(path) => mask.intersect_path(&path, FillRule::Winding, true, self.transform()),
            None => mask.clear(),
        }
        self.clips.push(mask);
    }

    /// An index that is not in the palette stands for the colour of the text, which is not known here.
    fn color(&self, index: u16, alpha: f32) -> Color {
        let entry = self
            .glyph
            .font
            .color_palettes()
            .get(0)
            .and_then(|it| it.colors().get(usize::from(index)).copied());
        let mut color =
            entry.map_or(Color::WHITE, |it| Color::from_rgba8(it.red, it.green, it.blue, it.alpha));
        color.apply_opacity(alpha);
        color
    }

    fn shader(&self, brush: Brush) -> Option<Shader<'static>> {
        let stops = |stops: &[ColorStop]| {
            stops
                .iter()
                .map(|stop| GradientStop::new(stop.offset, self.color(stop.palette_index, stop.alpha)))
                .collect()
        };
        let spread = |extend| match extend {
            Extend::Repeat => SpreadMode::Repeat,
            Extend::Reflect => SpreadMode::Reflect,
            _ => SpreadMode::Pad,
        };
        let point = |at: skrifa::raw::types::Point<f32>| Point::from_xy(at.x, at.y);
        match brush {
            Brush::Solid { palette_index, alpha } => {
                Some(Shader::SolidColor(self.color(palette_index, alpha)))
            }
            Brush::LinearGradient { p0, p1, color_stops, extend } => LinearGradient::new(
                point(p0),
                point(p1),
                stops(color_stops),
                spread(extend),
                self.transform(),
            ),
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                // tiny-skia's inner circle is a point, so the stops move outward instead.
                let moved = color_stops
                    .iter()
                    .map(|it| ColorStop { offset: (r0 + it.offset * (r1 - r0)) / r1, ..*it });
                RadialGradient::new(
                    point(c0),
                    point(c1),
                    r1,
                    stops(&Vec::from_iter(moved)),
                    spread(extend),
                    self.transform(),
                )
            }
            // tiny-skia has no such gradient.
            Brush::SweepGradient { color_stops, .. } => color_stops
                .get(color_stops.len() / 2)
                .map(|it| Shader::SolidColor(self.color(it.palette_index, it.alpha))),
        }
    }
}

impl ColorPainter for Canvas<'_> {
    fn push_transform(&mut self, by: skrifa::color::Transform) {
        self.transforms
            .push(self.transform().pre_concat(Transform::from_row(by.xx, by.yx, by.xy, by.yy, by.dx, by.dy)));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, id: GlyphId) {
        self.push_clip(self.glyph.outline(id));
    }

    fn push_clip_box(&mut self, bounds: BoundingBox) {
        self.push_clip(rect_of(bounds).map(PathBuilder::from_rect));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush) {
        if let (Some(shader), Some(layer)) = (self.shader(brush), self.layers.last_mut())
            && let Some(all) = Rect::from_xywh(0.0, 0.0, layer.width() as f32, layer.height() as f32)
        {
            layer.fill_rect(
                all,
                &Paint { shader, ..Paint::default() },
                Transform::identity(),
                self.clips.last(),
            );
        }
    }

    fn push_layer(&mut self, _: CompositeMode) {
        self.layers.extend(self.layers.last().and_then(|below| Pixmap::new(below.width(), below.height())));
    }

    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        let blend_mode = match mode {
            CompositeMode::SrcIn => BlendMode::SourceIn,
            CompositeMode::DestIn => BlendMode::DestinationIn,
            CompositeMode::SrcAtop => BlendMode::SourceAtop,
            CompositeMode::DestOut => BlendMode::DestinationOut,
            CompositeMode::DestOver => BlendMode::DestinationOver,
            CompositeMode::Multiply => BlendMode::Multiply,
            CompositeMode::Screen => BlendMode::Screen,
            CompositeMode::Overlay => BlendMode::Overlay,
            CompositeMode::SoftLight => BlendMode::SoftLight,
            _ => BlendMode::SourceOver,
        };
        if let (Some(top), Some(below)) = (self.layers.pop(), self.layers.last_mut()) {
            below.draw_pixmap(
                0,
                0,
                top.as_ref(),
                &PixmapPaint { blend_mode, ..PixmapPaint::default() },
                Transform::identity(),
                None,
            );
        }
    }
}

/// Returns `None` if the glyph has no colour layers.
pub fn rasterize(glyph: &FontGlyph, to_pixels: Transform) -> Option<Raster> {
    let layers = glyph.font.color_glyphs().get(glyph.id)?;
    let of_font = || glyph.font.metrics(Size::unscaled(), glyph.location).bounds;
    let bounds = rect_of(layers.bounding_box(glyph.location, Size::unscaled()).or_else(of_font)?)?;
    let (raster, to_raster) = Raster::covering(bounds.transform(to_pixels)?, true)?;
    let mut everything = Mask::new(raster.pixmap.width(), raster.pixmap.height())?;
    everything.invert();
    let transforms = vec![to_raster.pre_concat(to_pixels)];
    let mut canvas = Canvas { glyph, transforms, clips: vec![everything], layers: vec![raster.pixmap] };
    layers.paint(glyph.location, &mut canvas).ok()?;
    Some(Raster { pixmap: canvas.layers.pop()?, ..raster })
}
