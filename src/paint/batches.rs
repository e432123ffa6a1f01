//! Triangles in drawing order, with one batch for each run of triangles that share a texture.

use egui::epaint::{ClippedPrimitive, Mesh, Primitive};
use egui::{Color32, Pos2, Rect, TextureId};
use glam::DVec2;

use super::text::ATLAS;
use crate::content::Color;
use crate::space::Bounds;

/// Keeps a frame's buffers within what every graphics card allows.
const MAX_VERTICES: usize = 5_000_000;

#[derive(Default)]
pub struct Batches {
    closed: Vec<Mesh>,
    closed_vertices: usize,
    open: Mesh,
}

/// All arithmetic is done in `f64` before this conversion, so that positions far from the origin do not
/// jitter.
pub fn pos(point: DVec2) -> Pos2 {
    Pos2::new(point.x as f32, point.y as f32)
}

pub fn premultiplied(color: Color) -> Color32 {
    let alpha = color.0[3].clamp(0.0, 1.0);
    let byte = |part: f64| (part.clamp(0.0, 1.0) * alpha * 255.0 + 0.5) as u8;
    Color32::from_rgba_premultiplied(byte(color.0[0]), byte(color.0[1]), byte(color.0[2]), byte(1.0))
}

impl Batches {
    pub fn with(&mut self, texture: TextureId) -> &mut Mesh {
        if self.open.texture_id != texture {
            self.closed_vertices += self.open.vertices.len();
            self.closed.push(std::mem::replace(&mut self.open, Mesh::with_texture(texture)));
        }
        &mut self.open
    }

    /// Returns the mesh for text and flat colour. Both use the font atlas, whose corner is white. In this
    /// mesh, `uv` is in texels.
    pub fn plain(&mut self) -> &mut Mesh {
        self.with(ATLAS)
    }

    pub fn is_full(&self) -> bool {
        self.closed_vertices + self.open.vertices.len() > MAX_VERTICES
    }

    /// Normalizes the `uv` of the atlas. The atlas grows as text is laid out, so its size is known only now.
    pub fn finish(mut self, clip: Bounds, atlas: egui::Vec2) -> Vec<ClippedPrimitive> {
        self.closed.push(self.open);
        let clip_rect = Rect::from_min_max(pos(clip.min), pos(clip.max));
        let batches = self.closed.into_iter().filter(|mesh| !mesh.indices.is_empty()).map(|mut mesh| {
            if mesh.texture_id == ATLAS {
                mesh.vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.uv = (vertex.uv.to_vec2() / atlas).to_pos2());
            }
            ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh) }
        });
        batches.collect()
    }
}
