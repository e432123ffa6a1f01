//! A sheet's JSON, as Aseprite and texture packers export it.

use std::rc::Rc;

use glam::{DVec2, IVec2};
use serde::Deserialize;

use super::{TagRange, sheet};
use crate::content::{Image, Problem, Sheet, Slice, SliceKey, SpriteFrame};
use crate::space::Bounds;

#[derive(Deserialize)]
pub struct Export {
    /// A list, or an object whose keys are in the frames' order.
    frames: serde_json::Value,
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

impl Export {
    pub fn parse(file: &str, text: &str) -> Result<Export, Problem> {
        serde_json::from_str(text).map_err(|error| {
            if serde_json::from_str(text).is_ok_and(|json: serde_json::Value| json["textures"].is_array()) {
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
            serde_json::Value::Object(by_name) => by_name.into_values().collect(),
            list => list,
        };
        let listed: Vec<ExportedFrame> =
            serde_json::from_value(listed).map_err(|error| Problem::from_json_error(file, "", &error))?;
        let size =
            listed.first().map_or(DVec2::ZERO, |it| Bounds::from(it.source_size.unwrap_or(it.frame)).size());
        let frames = listed.iter().map(|exported| SpriteFrame {
            image: image.clone(),
            source_rect: exported.frame.into(),
            is_rotated: exported.rotated,
            offset: exported.sprite_source_size.map_or(DVec2::ZERO, |rect| Bounds::from(rect).min),
            seconds: f64::from(exported.duration.unwrap_or(100).max(1)) / 1000.0,
        });
        sheet(
            file,
            size,
            frames.collect(),
            &self.meta.frame_tags,
            self.meta.slices.into_iter().map(Slice::from).collect(),
        )
    }
}
