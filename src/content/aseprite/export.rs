//! A sheet's JSON, as Aseprite and texture packers export it.

use std::rc::Rc;

use glam::{DVec2, IVec2};
use serde::Deserialize;
use serde_json::Value;

use super::{TagRange, sheet};
use crate::content::{Image, Problem, Sheet, Slice, SliceKey, SpriteFrame};
use crate::space::Bounds;

#[derive(Deserialize)]
pub struct Export {
    /// A list, or an object whose keys are in the frames' order.
    frames: Value,
    #[serde(default)]
    meta: Meta,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Meta {
    image: Option<String>,
    frame_tags: Vec<TagRange>,
    slices: Vec<ExportedSlice>,
}

#[derive(Deserialize)]
struct ExportedSlice {
    name: String,
    #[serde(default)]
    keys: Vec<ExportedKey>,
}

#[derive(Deserialize)]
struct ExportedKey {
    frame: usize,
    bounds: Rectangle,
    center: Option<Rectangle>,
}

impl From<ExportedSlice> for Slice {
    fn from(ExportedSlice { name, keys }: ExportedSlice) -> Slice {
        let corner_and_size = |Rectangle { x, y, w, h }| [IVec2::new(x, y), IVec2::new(w.into(), h.into())];
        let keys = keys.into_iter().map(|ExportedKey { frame, bounds, center }| SliceKey {
            frame,
            bounds: corner_and_size(bounds),
            centre: center.map(corner_and_size),
        });
        Slice { name, keys: keys.collect() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedFrame {
    filename: Option<String>,
    frame: Rectangle,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Rectangle>,
    source_size: Option<Rectangle>,
    duration: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
struct Rectangle {
    #[serde(default)]
    x: i32,
    #[serde(default)]
    y: i32,
    w: u16,
    h: u16,
}

impl From<Rectangle> for Bounds {
    fn from(Rectangle { x, y, w, h }: Rectangle) -> Bounds {
        Bounds::sized(DVec2::new(x.into(), y.into()), DVec2::new(w.into(), h.into()))
    }
}

impl ExportedFrame {
    /// Aseprite's Inner Padding makes `frame` larger than the picture by the same amount on each side.
    fn source_rect(&self) -> Bounds {
        let stored = Bounds::from(self.frame);
        let padding =
            self.sprite_source_size.map_or(DVec2::ZERO, |it| (stored.size() - Bounds::from(it).size()) / 2.0);
        let is_padded = padding.x > 0.0 && padding.x == padding.y && padding.x.fract() == 0.0;
        if is_padded { Bounds { min: stored.min + padding, max: stored.max - padding } } else { stored }
    }

    /// Returns the frame's number in its Aseprite file, from a name such as `hero 3.aseprite`.
    fn number(&self) -> Option<u16> {
        let name = self.filename.as_deref()?;
        let stem = name.strip_suffix(".aseprite").or(name.strip_suffix(".ase"))?;
        stem.rsplit_once(' ')?.1.parse().ok()
    }
}

/// With Ignore Empty, Aseprite leaves empty frames out, but its tags and slices still count them. This puts them
/// back, each as long as the frame before it.
fn with_empty_frames(frames: Vec<SpriteFrame>, numbers: &[u16], meta: &Meta) -> Vec<SpriteFrame> {
    let Some(last) = numbers.last().map(|last| usize::from(*last)) else { return frames };
    let last_tagged = meta.frame_tags.iter().map(|tag| tag.to).max().unwrap_or(0);
    let has_gap = numbers.windows(2).any(|pair| pair[1] > pair[0] + 1);
    // Frames that count from 1, or from the start of one exported tag, have no gap and fit their tags.
    let is_complete = !has_gap && last_tagged < frames.len();
    if is_complete || !numbers.is_sorted_by(|a, b| a < b) || last_tagged > usize::from(u16::MAX) {
        return frames;
    }
    let frame = |number: usize| match numbers.binary_search(&(number as u16)) {
        Ok(index) => frames[index].clone(),
        Err(next) => SpriteFrame { source_rect: Bounds::default(), ..frames[next.saturating_sub(1)].clone() },
    };
    (0..=last.max(last_tagged)).map(frame).collect()
}

impl Export {
    pub fn parse(file: &str, text: &str) -> Result<Export, Problem> {
        serde_json::from_str(text).map_err(|error| {
            if serde_json::from_str(text).is_ok_and(|json: Value| json["textures"].is_array()) {
                return Problem::in_file(file, "this is a Phaser 3 atlas, which Retake does not read")
                    .advise("export it again as \"JSON (Hash)\" or \"JSON (Array)\".");
            }
            Problem::from_json_error(file, text, &error)
                .advise("a sprite's JSON comes from Aseprite's Export Sprite Sheet.")
        })
    }

    /// Returns the image's path, as it was on the artist's machine.
    pub fn image(&self) -> Option<&str> {
        self.meta.image.as_deref()
    }

    pub fn sheet(self, file: &str, image: &Rc<Image>) -> Result<Sheet, Problem> {
        let listed = match self.frames {
            Value::Object(by_name) => Value::from_iter(by_name.into_iter().map(|(name, mut frame)| {
                frame.as_object_mut().map(|fields| fields.insert("filename".into(), name.into()));
                frame
            })),
            list => list,
        };
        let listed: Vec<ExportedFrame> =
            serde_json::from_value(listed).map_err(|error| Problem::from_json_error(file, "", &error))?;
        let size =
            listed.first().map_or(DVec2::ZERO, |it| Bounds::from(it.source_size.unwrap_or(it.frame)).size());
        let frames = listed.iter().map(|exported| SpriteFrame {
            image: image.clone(),
            source_rect: exported.source_rect(),
            is_rotated: exported.rotated,
            offset: exported.sprite_source_size.map_or(DVec2::ZERO, |rect| Bounds::from(rect).min),
            seconds: f64::from(exported.duration.unwrap_or(100).max(1)) / 1000.0,
        });
        let numbers: Option<Vec<u16>> = listed.iter().map(ExportedFrame::number).collect();
        sheet(
            file,
            size,
            with_empty_frames(frames.collect(), &numbers.unwrap_or_default(), &self.meta),
            &self.meta.frame_tags,
            self.meta.slices.into_iter().map(Slice::from).collect(),
        )
    }
}
