//! The triangles of rectangles, sprites, tiles, ellipses and polygons.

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

/// Texels left out at each edge of a cut, so that rounding never samples the tile beside it.
const INSET: f64 = 0.01;
/// Pixels over which a slanted or curved edge fades out.
const FEATHER: f32 = 1.0;
/// Pixels from the window's corner within which a graphics card still places an edge exactly.
const FAR: f64 = 1e6;

const UNIT: Bounds = Bounds { min: DVec2::ZERO, max: DVec2::ONE };

/// The nearest corner of a pixel. The nudge makes two sums for the same half pixel round alike.
pub fn snapped(point: DVec2) -> DVec2 {
    (point + 0.5001).floor()
}

/// Upright boxes lie on whole pixels, which keeps pixel art crisp and leaves no seam between neighbours.
fn corners(frame: &Transform, place: Bounds) -> [Pos2; 4] {
    if frame.angle == 0.0 {
        place.corners().map(|corner| pos(snapped(frame.origin + corner * frame.scale)))
    } else {
        place.corners().map(|corner| pos(frame.transform_point(corner)))
    }
}

fn turned_corners(frame: &Transform, quad: &Quad) -> [Pos2; 4] {
    if quad.sixths == 0 {
        return corners(frame, quad.rect);
    }
    let (origin, angle) = (quad.rect.centre(), f64::from(quad.sixths) * std::f64::consts::FRAC_PI_3);
    corners(&frame.compose(Transform { origin, angle, scale: 1.0 }), quad.rect.shifted(-origin))
}

fn add_quad(mesh: &mut Mesh, vertices: [Vertex; 4]) {
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(vertices);
    mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

/// A convex polygon with hard edges.
fn add_fan(mesh: &mut Mesh, corners: impl Iterator<Item = DVec2>, color: Color32) {
    let first = mesh.vertices.len() as u32;
    corners.for_each(|corner| mesh.colored_vertex(pos(corner), color));
    (first + 2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(first, last - 1, last));
}

/// The point of `cut` that shows at a corner of a quad. Tiled transposes first, and then flips.
fn texel(quad: &Quad, cut: Bounds, corner: DVec2) -> DVec2 {
    let share = DVec2::select(quad.flip, 1.0 - corner, corner);
    cut.min + cut.size() * if quad.transposed { share.yx() } else { share }
}

fn rounded(place: Bounds, radius: f64) -> impl Iterator<Item = DVec2> {
    let radius = radius.min(place.size().min_element() / 2.0);
    (2..).zip(place.grown(-radius).corners()).flat_map(move |(quarter, centre)| {
        (0..=8).map(move |step| {
            centre + heading(FRAC_PI_2 * (f64::from(quarter) + f64::from(step) / 8.0)) * radius
        })
    })
}

impl Batches {
    pub fn quads(
        &mut self,
        frame: &Transform,
        quads: &[Quad],
        (tint, is_silhouette): (Color, bool),
        images: &mut Images,
        source: &dyn Source,
    ) {
        for quad in quads {
            let color = if is_silhouette { tint.faded(quad.color.0[3]) } else { quad.color.tinted(tint) };
            match &quad.source {
                _ if self.is_full() => return,
                Some((image, cut)) => {
                    let (cut, whole, color) = (cut.grown(-INSET), image.bounds().max, premultiplied(color));
                    let (places, shares) = (turned_corners(frame, quad), UNIT.corners());
                    let uv = |corner: usize| pos(texel(quad, cut, shares[corner]) / whole);
                    let vertex = |corner| Vertex { pos: places[corner], uv: uv(corner), color };
                    add_quad(
                        self.with(images.texture(image, is_silhouette, source)),
                        std::array::from_fn(vertex),
                    );
                }
                None if quad.pieces.is_some() => {
                    let place = |corner: DVec2| frame.transform_point(quad.rect.min + corner);
                    for piece in quad.pieces.iter().flat_map(|pieces| pieces.iter()) {
                        let corners = piece.corners().iter().map(|corner| snapped(place(*corner)));
                        add_fan(self.plain(), corners, premultiplied(color));
                    }
                }
                // Soft edges would show as seams between the tiles of a layer.
                None if frame.angle != 0.0 && quads.len() == 1 => {
                    self.convex(frame, quad.rect.corners(), color)
                }
                None => self.rectangle(frame, quad.rect, color),
            }
        }
    }

    pub fn rectangle(&mut self, frame: &Transform, place: Bounds, color: Color) {
        let (color, far) = (premultiplied(color), DVec2::splat(FAR));
        if color != Color32::TRANSPARENT && place.size().element_product() != 0.0 {
            let near = |at: Pos2| if frame.angle == 0.0 { at.clamp(pos(-far), pos(far)) } else { at };
            add_quad(self.plain(), corners(frame, place).map(|at| Vertex::untextured(near(at), color)));
        }
    }

    pub fn convex(&mut self, frame: &Transform, points: impl IntoIterator<Item = DVec2>, color: Color) {
        let mut points: Vec<Pos2> =
            points.into_iter().map(|point| pos(frame.transform_point(point))).collect();
        points.dedup();
        if points.len() >= 3 {
            let mut path = Path::default();
            path.add_line_loop(&points);
            path.fill(FEATHER, premultiplied(color), self.plain());
        }
    }

    pub fn ellipse(&mut self, frame: &Transform, place: Bounds, color: Color) {
        let radii = place.size() / 2.0;
        // So many sides stay within a tenth of a pixel of the curve.
        let sides = (7.0 * (radii.max_element() * frame.scale.abs()).sqrt()).clamp(8.0, 512.0) as u32;
        let rim = |side| place.centre() + heading(TAU * f64::from(side) / f64::from(sides)) * radii;
        self.convex(frame, (0..sides).map(rim), color);
    }

    pub fn rounded(&mut self, frame: &Transform, place: Bounds, radius: f64, color: Color) {
        self.convex(frame, rounded(place, radius), color);
    }

    /// A line just inside the edge of a rounded box.
    pub fn rim(&mut self, frame: &Transform, place: Bounds, radius: f64, width: f64, color: Color) {
        let points =
            rounded(place.grown(-width / 2.0), radius - width / 2.0).map(|it| pos(frame.transform_point(it)));
        let (mut points, mut path) = (points.collect::<Vec<_>>(), Path::default());
        points.dedup();
        if points.len() >= 3 {
            path.add_line_loop(&points);
            path.stroke_closed(
                FEATHER,
                &PathStroke::new((width * frame.scale) as f32, premultiplied(color)),
                self.plain(),
            );
        }
    }

    pub fn polygon(&mut self, frame: &Transform, outline: &Outline, color: Color) {
        let (color, mesh) = (premultiplied(color), self.plain());
        let mut points: Vec<DVec2> =
            outline.points.iter().map(|point| frame.transform_point(*point)).collect();
        points.dedup();
        if outline.pieces.iter().all(|piece| piece.corners().len() < 3) {
            if points.len() >= 2 {
                let mut line = Path::default();
                line.add_open_points(&points.into_iter().map(pos).collect::<Vec<_>>());
                line.stroke_open(FEATHER, &PathStroke::new(2.0 * frame.scale.abs() as f32, color), mesh);
            }
            return;
        }
        for piece in &outline.pieces {
            add_fan(mesh, piece.corners().iter().map(|corner| frame.transform_point(*corner)), color);
        }
        // The pieces have hard edges so that they meet. A fringe round the whole softens its outline.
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
