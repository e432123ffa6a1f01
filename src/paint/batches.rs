//! Triangles in drawing order, with one batch for each run of triangles that share a texture and a blend mode.

use egui::epaint::Mesh;
use egui::{Color32, Pos2, Rect, TextureId};
use glam::DVec2;

use super::text::ATLAS;
use crate::content::Color;
use crate::space::Bounds;
use crate::world::Blend;

/// Keeps a frame's buffers within what every graphics card allows.
const MAX_VERTICES: usize = 5_000_000;

/// Triangles with premultiplied colours.
pub struct Batch {
    pub mesh: Mesh,
    pub clip: Rect,
    /// Whether the colours multiply what is behind them, instead of covering it.
    pub multiplies: bool,
}

#[derive(Default)]
pub struct Batches {
    closed: Vec<(Mesh, Blend)>,
    blend: Blend,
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
    fn close(&mut self, next_texture: TextureId) {
        self.closed_vertices += self.open.vertices.len();
        self.closed.push((std::mem::replace(&mut self.open, Mesh::with_texture(next_texture)), self.blend));
    }

    /// Sets the blend mode of the triangles that follow.
    pub fn set_blend(&mut self, blend: Blend) {
        if blend != self.blend {
            self.close(self.open.texture_id);
            self.blend = blend;
        }
    }

    pub fn with(&mut self, texture: TextureId) -> &mut Mesh {
        if self.open.texture_id != texture {
            self.close(texture);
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
    pub fn finish(mut self, clip: Bounds, atlas: egui::Vec2) -> Vec<Batch> {
        self.close(ATLAS);
        let clip = Rect::from_min_max(pos(clip.min), pos(clip.max));
        let batches =
            self.closed.into_iter().filter(|(mesh, _)| !mesh.indices.is_empty()).map(|(mut mesh, blend)| {
                if mesh.texture_id == ATLAS {
                    mesh.vertices
                        .iter_mut()
                        .for_each(|vertex| vertex.uv = (vertex.uv.to_vec2() / atlas).to_pos2());
                }
                // A premultiplied colour with no alpha hides nothing, and so is added.
                if blend == Blend::Add {
                    mesh.vertices.iter_mut().for_each(|vertex| vertex.color = vertex.color.additive());
                }
                Batch { mesh, clip, multiplies: blend == Blend::Multiply }
            });
        batches.collect()
    }
}
