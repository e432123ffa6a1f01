//! Tessellates rectangles, sprites, tiles, ellipses and polygons.

use std::f64::consts::{FRAC_PI_2, TAU};

use egui::epaint::{Mesh, PathStroke, Vertex, tessellator::Path};
use egui::{Color32, Pos2};
use glam::{DVec2, Vec2Swizzles};

use super::batches::{Batches, pos, premultiplied};
use super::images::Images;
use crate::content::{Color, Source};
use crate::motion::{Transform, heading};
use crate::space::Bounds;
use crate::world::Outline;
use crate::world::picture::Quad;

/// The texels that are left out at each edge of a source rectangle, so that rounding never samples the next
/// tile.
const INSET: f64 = 0.01;
/// Pixels over which a slanted or curved edge fades out.
const FEATHER: f32 = 1.0;
/// Within this many pixels of the window's corner, a graphics card still places an edge exactly.
const MAX_COORDINATE: f64 = 1e6;

const UNIT: Bounds = Bounds { min: DVec2::ZERO, max: DVec2::ONE };

/// Rounds to the nearest pixel corner. The small bias makes two computations of the same half pixel round
/// alike.
pub fn snapped(point: DVec2) -> DVec2 {
    (point + 0.5001).floor()
}

/// Axis-aligned boxes snap to whole pixels, which keeps pixel art crisp and leaves no seam between
/// neighbours.
fn corners(transform: &Transform, rect: Bounds) -> [Pos2; 4] {
    if transform.angle == 0.0 {
        rect.corners().map(|corner| pos(snapped(transform.origin + corner * transform.scale)))
    } else {
        rect.corners().map(|corner| pos(transform.transform_point(corner)))
    }
}

fn rotated_corners(transform: &Transform, quad: &Quad) -> [Pos2; 4] {
    if quad.sixths == 0 {
        return corners(transform, quad.rect);
    }
    let origin = quad.rect.centre();
    let angle = f64::from(quad.sixths) * std::f64::consts::FRAC_PI_3;
    corners(&transform.compose(Transform { origin, angle, scale: 1.0 }), quad.rect.shifted(-origin))
}

#[inline]
pub fn add_quad(mesh: &mut Mesh, vertices: [Vertex; 4]) {
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(vertices);
    mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

/// Adds a convex polygon with hard edges.
fn add_fan(mesh: &mut Mesh, corners: impl Iterator<Item = DVec2>, color: Color32) {
    let first = mesh.vertices.len() as u32;
    corners.for_each(|corner| mesh.colored_vertex(pos(corner), color));
    (first + 2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(first, last - 1, last));
}

/// Returns the point of `source_rect` that shows at a corner of a quad. Tiled transposes first, and then
/// flips.
fn texel(quad: &Quad, source_rect: Bounds, corner: DVec2) -> DVec2 {
    let fraction = DVec2::select(quad.flip, 1.0 - corner, corner);
    source_rect.min + source_rect.size() * if quad.transposed { fraction.yx() } else { fraction }
}

fn rounded(rect: Bounds, radius: f64) -> impl Iterator<Item = DVec2> {
    let radius = radius.min(rect.size().min_element() / 2.0);
    (2..).zip(rect.grown(-radius).corners()).flat_map(move |(quarter, centre)| {
        (0..=8).map(move |step| {
            centre + heading(FRAC_PI_2 * (f64::from(quarter) + f64::from(step) / 8.0)) * radius
        })
    })
}

impl Batches {
    pub fn quads(
        &mut self,
        transform: &Transform,
        quads: &[Quad],
        (tint, is_silhouette): (Color, bool),
        images: &mut Images,
        source: &dyn Source,
    ) {
        for quad in quads {
            let color = if is_silhouette { tint.faded(quad.color.0[3]) } else { quad.color.tinted(tint) };
            match &quad.source {
                _ if self.is_full() => return,
                Some((image, source_rect)) => {
                    let source_rect = source_rect.grown(-INSET);
                    let image_size = image.bounds().max;
                    let color = premultiplied(color);
                    let positions = rotated_corners(transform, quad);
                    let unit_corners = UNIT.corners();
                    let uv = |corner: usize| pos(texel(quad, source_rect, unit_corners[corner]) / image_size);
                    let vertex = |corner| Vertex { pos: positions[corner], uv: uv(corner), color };
                    add_quad(
                        self.with(images.texture(image, is_silhouette, source)),
                        std::array::from_fn(vertex),
                    );
                }
                None if quad.pieces.is_some() => {
                    let to_screen = |corner: DVec2| transform.transform_point(quad.rect.min + corner);
                    for piece in quad.pieces.iter().flat_map(|pieces| pieces.iter()) {
                        let corners = piece.corners().iter().map(|corner| snapped(to_screen(*corner)));
                        add_fan(self.plain(), corners, premultiplied(color));
                    }
                }
                // Soft edges would show as seams between the tiles of a layer.
                None if transform.angle != 0.0 && quads.len() == 1 => {
                    self.convex(transform, quad.rect.corners(), color)
                }
                None => self.rectangle(transform, quad.rect, color),
            }
        }
    }

    pub fn rectangle(&mut self, transform: &Transform, rect: Bounds, color: Color) {
        let color = premultiplied(color);
        let far = DVec2::splat(MAX_COORDINATE);
        if color != Color32::TRANSPARENT && rect.size().element_product() != 0.0 {
            let clamped = |at: Pos2| if transform.angle == 0.0 { at.clamp(pos(-far), pos(far)) } else { at };
            add_quad(self.plain(), corners(transform, rect).map(|at| Vertex::untextured(clamped(at), color)));
        }
    }

    pub fn convex(&mut self, transform: &Transform, points: impl IntoIterator<Item = DVec2>, color: Color) {
        let mut points: Vec<Pos2> =
            points.into_iter().map(|point| pos(transform.transform_point(point))).collect();
        points.dedup();
        if points.len() >= 3 {
            let mut path = Path::default();
            path.add_line_loop(&points);
            path.fill(FEATHER, premultiplied(color), self.plain());
        }
    }

    pub fn ellipse(&mut self, transform: &Transform, rect: Bounds, color: Color) {
        let radii = rect.size() / 2.0;
        // This many sides stay within a tenth of a pixel of the curve.
        let sides = (7.0 * (radii.max_element() * transform.scale.abs()).sqrt()).clamp(8.0, 512.0) as u32;
        let edge_point = |side| rect.centre() + heading(TAU * f64::from(side) / f64::from(sides)) * radii;
        self.convex(transform, (0..sides).map(edge_point), color);
    }

    pub fn rounded(&mut self, transform: &Transform, rect: Bounds, radius: f64, color: Color) {
        self.convex(transform, rounded(rect, radius), color);
    }

    /// Draws a line just inside the edge of a rounded box.
    pub fn rounded_border(
        &mut self,
        transform: &Transform,
        rect: Bounds,
        radius: f64,
        width: f64,
        color: Color,
    ) {
        let points = rounded(rect.grown(-width / 2.0), radius - width / 2.0)
            .map(|it| pos(transform.transform_point(it)));
        let mut points = points.collect::<Vec<_>>();
        let mut path = Path::default();
        points.dedup();
        if points.len() >= 3 {
            path.add_line_loop(&points);
            path.stroke_closed(
                FEATHER,
                &PathStroke::new((width * transform.scale) as f32, premultiplied(color)),
                self.plain(),
            );
        }
    }

    pub fn polygon(&mut self, transform: &Transform, outline: &Outline, color: Color) {
        let color = premultiplied(color);
        let mesh = self.plain();
        let mut points: Vec<DVec2> =
            outline.points.iter().map(|point| transform.transform_point(*point)).collect();
        points.dedup();
        if outline.pieces.iter().all(|piece| piece.corners().len() < 3) {
            if points.len() >= 2 {
                let mut line = Path::default();
                line.add_open_points(&points.into_iter().map(pos).collect::<Vec<_>>());
                line.stroke_open(FEATHER, &PathStroke::new(2.0 * transform.scale.abs() as f32, color), mesh);
            }
            return;
        }
        for piece in &outline.pieces {
            add_fan(mesh, piece.corners().iter().map(|corner| transform.transform_point(*corner)), color);
        }
        // The pieces have hard edges, so that they join without seams. A fringe around the whole polygon
        // antialiases its outline.
        let edges = || points.iter().zip(points.iter().cycle().skip(1));
        let winding = edges().map(|(from, to)| from.perp_dot(*to)).sum::<f64>().signum();
        for (&from, &to) in edges() {
            let out = (from - to).normalize_or_zero().perp() * winding * f64::from(FEATHER);
            let clear = Color32::TRANSPARENT;
            let fringe = [(from, color), (to, color), (to + out, clear), (from + out, clear)];
            add_quad(mesh, fringe.map(|(point, color)| Vertex::untextured(pos(point), color)));
        }
    }
}
