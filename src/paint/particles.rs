//! Tessellates particles.

use egui::Color32;
use egui::epaint::Vertex;
use glam::{BVec2, DVec2};

use super::batches::{Batches, pos, premultiplied};
use super::images::Images;
use super::shapes::add_quad;
use crate::content::{Color, Source};
use crate::motion::{Transform, heading};
use crate::space::Bounds;
use crate::world::effects::Particles;
use crate::world::picture::Quad;

/// A particle's colour is looked up in a table with this many steps over its life.
const COLOR_STEPS: usize = 32;

impl Batches {
    /// Draws the particles as they are at `time`. Those outside `visible`, in the target's pixels, are left out.
    pub fn particles(
        &mut self,
        transform: &Transform,
        (particles, time): (&Particles, f64),
        visible: Bounds,
        images: &mut Images,
        source: &dyn Source,
    ) {
        let options = &particles.options;
        let axis = heading(transform.angle) * transform.scale;
        if let Some(sheet) = &options.sprite {
            let seconds = sheet.seconds(0..sheet.frames.len());
            let aspect = sheet.size / sheet.size.x.max(1.0);
            return particles.for_each(time, |particle| {
                let progress = f64::from(particle.progress);
                let size = aspect * f64::from(particle.size);
                let centre = transform.origin + axis.rotate(particle.pos);
                if visible.grown(size.max_element() * transform.scale).contains(centre) {
                    let frame = sheet.frame_at(0..sheet.frames.len(), 0.9999 * progress * seconds);
                    let quad =
                        Quad::of(sheet, frame, Bounds::sized(particle.pos - size / 2.0, size), BVec2::FALSE);
                    self.quads(transform, &[quad], (options.color_at(progress), false), images, source);
                }
            });
        }
        let color = |step: usize| -> Color { options.color_at(step as f64 / COLOR_STEPS as f64) };
        let mut colors = [None::<Color32>; COLOR_STEPS + 1];
        let mesh = self.plain();
        particles.for_each(time, |particle| {
            let centre = transform.origin + axis.rotate(particle.pos);
            let half = f64::from(particle.size) * transform.scale / 2.0;
            if visible.grown(half).contains(centre) {
                let step = (particle.progress * COLOR_STEPS as f32) as usize;
                let color = *colors[step].get_or_insert_with(|| premultiplied(color(step)));
                let corners = Bounds::sized(centre - half, DVec2::splat(2.0 * half)).corners();
                add_quad(mesh, corners.map(|corner| Vertex::untextured(pos(corner), color)));
            }
        });
    }
}
