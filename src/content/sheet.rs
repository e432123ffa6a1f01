//! A sprite: frames cut from images, and the tags that play them.

use std::rc::Rc;

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};

use crate::motion::INSTANT;
use crate::space::Bounds;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub file: String,
    pub size: [u32; 2],
    /// A colour key: pixels of this colour are drawn as transparent.
    pub key: Option<[u8; 3]>,
}

impl Image {
    pub fn bounds(&self) -> Bounds {
        Bounds::sized(DVec2::ZERO, glam::UVec2::from(self.size).as_dvec2())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpriteFrame {
    pub image: Rc<Image>,
    pub source_rect: Bounds,
    /// Whether the frame is stored in the image rotated 90° clockwise. The size of `source_rect` is the
    /// unrotated size.
    pub is_rotated: bool,
    /// Where `source_rect` lies in the untrimmed frame.
    pub offset: DVec2,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    pub name: String,
    /// The frames of one pass, in order. For a ping-pong, one pass goes in one direction.
    pub frames: Vec<usize>,
    pub pingpong: bool,
    /// How many passes it takes to play the tag once, if the artist set a repeat count.
    pub passes: Option<u32>,
}

impl Tag {
    /// Returns the place of one of the tag's frames in the order of playing, from 1.
    pub fn place_of(&self, frame: usize) -> u32 {
        1 + frame.abs_diff(self.frames[0]) as u32
    }
}

/// A named box on a sheet's frames. Takes store this struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub name: String,
    pub keys: Vec<SliceKey>,
}

/// A slice's box from one frame until its next key. Each box is a corner and a size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliceKey {
    pub frame: usize,
    /// In the untrimmed frame.
    pub bounds: [IVec2; 2],
    /// The middle of a nine-patch, relative to `bounds`.
    pub centre: Option<[IVec2; 2]>,
}

impl Slice {
    fn key_at(&self, frame: usize) -> Option<&SliceKey> {
        self.keys.iter().filter(|key| key.frame <= frame).max_by_key(|key| key.frame)
    }

    /// Returns the slice's box in a frame, unless the slice is absent or empty there.
    pub fn bounds_at(&self, frame: usize) -> Option<Bounds> {
        let [corner, size] = self.key_at(frame)?.bounds;
        (size.min_element() > 0).then(|| Bounds::sized(corner.as_dvec2(), size.as_dvec2()))
    }

    /// Returns the middle of the slice's nine-patch in a frame.
    pub fn centre_at(&self, frame: usize) -> Option<Bounds> {
        let [corner, size] = self.key_at(frame)?.centre.filter(|[_, size]| size.min_element() > 0)?;
        Some(Bounds::sized(self.bounds_at(frame)?.min + corner.as_dvec2(), size.as_dvec2()))
    }
}

#[derive(Clone, Debug)]
pub struct Sheet {
    pub size: DVec2,
    /// There is always at least one frame.
    pub frames: Vec<SpriteFrame>,
    pub tags: Vec<Tag>,
    pub slices: Vec<Slice>,
}

impl Sheet {
    pub fn still(image: Rc<Image>, source_rect: Bounds) -> Sheet {
        Sheet {
            size: source_rect.size(),
            frames: vec![SpriteFrame {
                image,
                source_rect,
                is_rotated: false,
                offset: DVec2::ZERO,
                seconds: 0.1,
            }],
            tags: vec![],
            slices: vec![],
        }
    }

    /// Finds a tag by name, however its words are joined: `walk_left`, `WalkLeft` or `walk-left`.
    pub fn tag(&self, name: &str) -> Option<usize> {
        let normalized =
            |name: &str| name.chars().filter(|it| it.is_alphanumeric()).collect::<String>().to_lowercase();
        let exact = self.tags.iter().position(|tag| tag.name == name);
        exact.or_else(|| self.tags.iter().position(|tag| normalized(&tag.name) == normalized(name)))
    }

    /// Whether another differs at most in how long its frames last.
    pub fn has_same_frames(&self, other: &Sheet) -> bool {
        let untimed = |frame: &SpriteFrame| SpriteFrame { seconds: 0.0, ..frame.clone() };
        (self.size, &self.tags, &self.slices) == (other.size, &other.tags, &other.slices)
            && self.frames.iter().map(untimed).eq(other.frames.iter().map(untimed))
    }

    pub fn seconds(&self, frames: impl Iterator<Item = usize>) -> f64 {
        frames.map(|frame| self.frames[frame].seconds).sum()
    }

    /// Returns the frame that is shown at `time` when `frames` play in a loop.
    pub fn frame_at(&self, mut frames: impl Iterator<Item = usize> + Clone, time: f64) -> usize {
        let mut left = (time + INSTANT) % self.seconds(frames.clone());
        let shown = frames.find(|frame| {
            left -= self.frames[*frame].seconds;
            left < 0.0
        });
        shown.unwrap_or(0)
    }
}
