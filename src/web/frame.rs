//! Makes a frame's triangles and samples. The page reads them straight from this module's memory.

use std::num::NonZero;

use egui::epaint::{ImageData, ImageDelta};
use egui::{TextureFilter, TextureId, TextureWrapMode};
use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::mix::Soundtrack;
use crate::paint::{Batch, Interpolation, Painter, slide_bars};
use crate::player::Player;
use crate::space::Bounds;

#[derive(Deserialize)]
pub struct SoundRequest {
    rate: NonZero<u32>,
    frames: usize,
}

/// Holds everything that the last reply points to.
#[derive(Default)]
pub struct Output {
    painter: Painter,
    soundtrack: Option<Soundtrack>,
    bars: f64,
    batches: Vec<Batch>,
    uploads: Vec<(TextureId, ImageDelta)>,
    samples: Vec<f32>,
    file: Vec<u8>,
}

/// Returns the address of some items, and their size in bytes.
fn span<T>(items: &[T]) -> Value {
    json!([items.as_ptr().expose_provenance(), size_of_val(items)])
}

fn describe_upload((id, delta): &(TextureId, ImageDelta)) -> Value {
    let ImageData::Color(image) = &delta.image;
    json!({
        "texture": format!("{id:?}"),
        "corner": delta.pos,
        "size": image.size,
        "pixels": span(&image.pixels),
        "isSmooth": delta.options.magnification == TextureFilter::Linear,
        "repeats": delta.options.wrap_mode == TextureWrapMode::Repeat,
    })
}

fn describe_batch(Batch { mesh, clip, multiplies }: &Batch) -> Value {
    json!({
        "texture": format!("{:?}", mesh.texture_id),
        "clip": [clip.min.x, clip.min.y, clip.width(), clip.height()],
        "vertices": span(&mesh.vertices),
        "indices": span(&mesh.indices),
        "multiplies": multiplies,
    })
}

impl Output {
    pub fn frame(
        &mut self,
        player: &mut Player,
        seconds: f64,
        size: DVec2,
        sound: Option<SoundRequest>,
    ) -> Value {
        let (before, now, fraction) = player.pictures();
        self.bars = slide_bars(self.bars, &now, if player.is_playing() { seconds } else { f64::INFINITY });
        let interpolation = Interpolation { before: &before, now: &now, fraction, bars: self.bars };
        let game = player.game();
        self.batches =
            self.painter.triangles(&interpolation, game.source(), Bounds::sized(DVec2::ZERO, size));
        self.uploads = self.painter.uploads().collect();
        self.samples.clear();
        if let Some(SoundRequest { rate, frames }) = sound {
            let soundtrack = self.soundtrack.get_or_insert_with(|| Soundtrack::new(rate));
            self.samples.extend(soundtrack.samples(game, player.is_playing(), frames));
        }
        json!({
            "uploads": Value::from_iter(self.uploads.iter().map(describe_upload)),
            "batches": Value::from_iter(self.batches.iter().map(describe_batch)),
            "samples": span(&self.samples),
        })
    }

    pub fn file(&mut self, bytes: Vec<u8>) -> Value {
        self.file = bytes;
        json!({ "file": span(&self.file) })
    }
}
