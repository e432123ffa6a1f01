//! Aseprite's own files and its JSON exports, both read into a `Sheet`.

mod blend;
mod chunks;
mod export;
mod painting;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::AnimationDirection;
use glam::{DVec2, IVec2, UVec2};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

pub use export::Export;

use super::assets::catch_decoder_panic;
use super::images::MAX_IMAGE_SIDE;
use super::{Image, Problem, Sheet, Slice, SliceKey, SpriteFrame, Tag};
use crate::space::Bounds;
use chunks::Document;

/// The metadata of an Aseprite file: everything but its pixels and slices.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Aseprite {
    size: UVec2,
    milliseconds: Vec<u16>,
    tags: Vec<TagRange>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct TagRange {
    name: String,
    from: usize,
    to: usize,
    #[serde(default)]
    direction: Direction,
    /// A number, which exports write as text.
    #[serde(default)]
    repeat: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    #[default]
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

fn sheet(
    file: &str,
    size: DVec2,
    frames: Vec<SpriteFrame>,
    ranges: &[TagRange],
    slices: Vec<Slice>,
) -> Result<Sheet, Problem> {
    if frames.is_empty() {
        return Err(Problem::in_file(file, "this sheet has no frames"));
    }
    let tags = ranges.iter().map(|TagRange { name, from, to, direction, repeat }| {
        if from > to || *to >= frames.len() {
            let message = format!("the tag \"{name}\" covers frames {from} to {to}, of {}", frames.len());
            return Err(
                Problem::in_file(file, message).advise("export the sheet again, with all its frames.")
            );
        }
        let mut frames: Vec<usize> = (*from..=*to).collect();
        if matches!(direction, Direction::Reverse | Direction::PingpongReverse) {
            frames.reverse();
        }
        let pingpong = matches!(direction, Direction::Pingpong | Direction::PingpongReverse);
        let passes = repeat.as_ref().and_then(|count| count.parse::<u16>().ok()).filter(|count| *count > 0);
        Ok(Tag { name: name.clone(), frames, pingpong, passes: passes.map(u32::from) })
    });
    Ok(Sheet { size, tags: tags.collect::<Result<_, _>>()?, frames, slices })
}

fn slice_of(chunk: &SliceChunk) -> Slice {
    let rectangle = |x, y, width, height| [IVec2::new(x, y), UVec2::new(width, height).as_ivec2()];
    let keys = chunk.slice_keys.iter().map(|key| SliceKey {
        frame: key.frame_number as usize,
        bounds: rectangle(key.x, key.y, key.width, key.height),
        centre: key.nine_patch.map(|it| rectangle(it.x, it.y, it.width, it.height)),
    });
    Slice { name: chunk.name.to_owned(), keys: keys.collect() }
}

impl Aseprite {
    fn columns(&self) -> u32 {
        (self.milliseconds.len() as u32).min(MAX_IMAGE_SIDE / self.size.x.max(1)).max(1)
    }

    fn corner(&self, frame: u32) -> UVec2 {
        UVec2::new(frame % self.columns(), frame / self.columns()).saturating_mul(self.size)
    }

    fn atlas_size(&self) -> UVec2 {
        UVec2::new(self.columns(), (self.milliseconds.len() as u32).div_ceil(self.columns()))
            .saturating_mul(self.size)
    }

    fn place(&self, atlas: &mut RgbaImage, index: usize, frame: &RgbaImage) {
        let corner = self.corner(index as u32);
        image::imageops::replace(atlas, frame, corner.x.into(), corner.y.into());
    }

    /// Makes an animation of frames of one size, each with its milliseconds. Also returns the atlas.
    pub fn of_frames(frames: &[(RgbaImage, u16)]) -> (Aseprite, RgbaImage) {
        let milliseconds = frames.iter().map(|(_, milliseconds)| *milliseconds).collect();
        let metadata = Aseprite { size: frames[0].0.dimensions().into(), milliseconds, tags: Vec::new() };
        let mut pixels = RgbaImage::new(metadata.atlas_size().x, metadata.atlas_size().y);
        for (index, (frame, _)) in frames.iter().enumerate() {
            metadata.place(&mut pixels, index, frame);
        }
        (metadata, pixels)
    }

    /// Returns the metadata, the slices, and an atlas with all the frames side by side.
    pub fn read(bytes: &[u8]) -> Result<(Aseprite, Vec<Slice>, RgbaImage), String> {
        catch_decoder_panic(|| Aseprite::decode(bytes))?
    }

    fn decode(bytes: &[u8]) -> Result<(Aseprite, Vec<Slice>, RgbaImage), String> {
        let damaged = || "this Aseprite file is damaged or cut short".to_owned();
        let file = Document::read(bytes).ok_or_else(damaged)?;
        let tags = file.tags.iter().map(|tag| TagRange {
            name: tag.name.to_owned(),
            from: usize::from(*tag.frames.start()),
            to: usize::from(*tag.frames.end()),
            direction: match tag.animation_direction {
                AnimationDirection::Reverse => Direction::Reverse,
                AnimationDirection::PingPong => Direction::Pingpong,
                AnimationDirection::PingPongReverse => Direction::PingpongReverse,
                _ => Direction::Forward,
            },
            repeat: (tag.animation_repeat > 0).then(|| tag.animation_repeat.to_string()),
        });
        let metadata = Aseprite {
            size: UVec2::new(file.header.width.into(), file.header.height.into()),
            milliseconds: file.frames.iter().map(|frame| frame.milliseconds).collect(),
            tags: tags.collect(),
        };
        let atlas_size = metadata.atlas_size();
        if atlas_size.max_element() > MAX_IMAGE_SIDE {
            return Err(format!("its frames do not fit in the limit of {MAX_IMAGE_SIDE} px a side"));
        }
        if atlas_size.min_element() == 0 {
            return Err(damaged());
        }
        let mut pixels = RgbaImage::new(atlas_size.x, atlas_size.y);
        for index in 0..metadata.milliseconds.len() {
            metadata.place(&mut pixels, index, &file.paint(index).ok_or_else(damaged)?);
        }
        Ok((metadata, file.slices.iter().map(slice_of).collect(), pixels))
    }

    pub fn sheet(&self, file: &str, slices: &[Slice]) -> Result<Sheet, Problem> {
        let image = Rc::new(Image { file: file.to_owned(), size: self.atlas_size().into(), key: None });
        let frames = (0..).zip(&self.milliseconds).map(|(index, milliseconds)| SpriteFrame {
            image: image.clone(),
            source_rect: Bounds::sized(self.corner(index).as_dvec2(), self.size.as_dvec2()),
            is_rotated: false,
            offset: DVec2::ZERO,
            seconds: f64::from(*milliseconds.max(&1)) / 1000.0,
        });
        sheet(file, self.size.as_dvec2(), frames.collect(), &self.tags, slices.to_vec())
    }
}
