//! Aseprite's own files and its JSON exports, both read into a `Sheet`.

use std::rc::Rc;

use aseprite_loader::binary::chunks::tags::AnimationDirection;
use aseprite_loader::loader::{AsepriteFile, LayerSelection};
use glam::{DVec2, UVec2};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::assets::unfailing;
use super::file::LARGEST_IMAGE;
use super::{Image, Problem, Sheet, SpriteFrame, Tag};
use crate::space::Bounds;

/// All of an Aseprite file but its pixels.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Aseprite {
    size: UVec2,
    milliseconds: Vec<u16>,
    tags: Vec<Range>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Range {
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

fn sheet(file: &str, size: DVec2, frames: Vec<SpriteFrame>, ranges: &[Range]) -> Result<Sheet, Problem> {
    if frames.is_empty() {
        return Err(Problem::in_file(file, "this sheet has no frames"));
    }
    let tags = ranges.iter().map(|Range { name, from, to, direction, repeat }| {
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
    Ok(Sheet { size, tags: tags.collect::<Result<_, _>>()?, frames })
}

impl Aseprite {
    fn columns(&self) -> u32 {
        (self.milliseconds.len() as u32).min(LARGEST_IMAGE / self.size.x.max(1)).max(1)
    }

    fn corner(&self, frame: u32) -> UVec2 {
        UVec2::new(frame % self.columns(), frame / self.columns()).saturating_mul(self.size)
    }

    fn whole_size(&self) -> UVec2 {
        UVec2::new(self.columns(), (self.milliseconds.len() as u32).div_ceil(self.columns()))
            .saturating_mul(self.size)
    }

    /// The facts, and all the frames side by side.
    pub fn read(bytes: &[u8]) -> Result<(Aseprite, RgbaImage), String> {
        unfailing(|| Aseprite::decode(bytes))?
    }

    fn decode(bytes: &[u8]) -> Result<(Aseprite, RgbaImage), String> {
        let damaged = || "this Aseprite file is damaged or cut short".to_owned();
        let promised = bytes.first_chunk().map(|size| u32::from_le_bytes(*size) as usize);
        let file =
            AsepriteFile::load(bytes).ok().filter(|_| promised <= Some(bytes.len())).ok_or_else(damaged)?;
        let tags = file.tags().iter().map(|tag| Range {
            name: tag.name.clone(),
            from: usize::from(*tag.range.start()),
            to: usize::from(*tag.range.end()),
            direction: match tag.direction {
                AnimationDirection::Reverse => Direction::Reverse,
                AnimationDirection::PingPong => Direction::Pingpong,
                AnimationDirection::PingPongReverse => Direction::PingpongReverse,
                _ => Direction::Forward,
            },
            repeat: tag.repeat.map(|count| count.to_string()),
        });
        let facts = Aseprite {
            size: UVec2::new(file.size().0.into(), file.size().1.into()),
            milliseconds: file.frames().iter().map(|frame| frame.duration).collect(),
            tags: tags.collect(),
        };
        let whole = facts.whole_size();
        let largest_cel =
            file.images.iter().map(|cel| u32::from(cel.width.max(cel.height))).max().unwrap_or(0);
        if whole.max_element().max(largest_cel) > LARGEST_IMAGE {
            return Err(format!("its frames do not fit in the limit of {LARGEST_IMAGE} px a side"));
        }
        if whole.min_element() == 0 {
            return Err(damaged());
        }
        let mut pixels = RgbaImage::new(whole.x, whole.y);
        for index in 0..facts.milliseconds.len() {
            let mut frame = RgbaImage::new(facts.size.x, facts.size.y);
            file.render_frame(index, &mut frame, &LayerSelection::Visible).map_err(|_| damaged())?;
            let corner = facts.corner(index as u32);
            image::imageops::replace(&mut pixels, &frame, corner.x.into(), corner.y.into());
        }
        Ok((facts, pixels))
    }

    pub fn sheet(&self, file: &str) -> Result<Sheet, Problem> {
        let image = Rc::new(Image { file: file.to_owned(), size: self.whole_size().into(), key: None });
        let frames = (0..).zip(&self.milliseconds).map(|(index, milliseconds)| SpriteFrame {
            image: image.clone(),
            cut: Bounds::sized(self.corner(index).as_dvec2(), self.size.as_dvec2()),
            offset: DVec2::ZERO,
            seconds: f64::from(*milliseconds.max(&1)) / 1000.0,
        });
        sheet(file, self.size.as_dvec2(), frames.collect(), &self.tags)
    }
}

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
    frame_tags: Vec<Range>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedFrame {
    frame: Rectangle,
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
            Problem::of_json(file, text, &error)
                .advise("a sprite's JSON comes from Aseprite's Export Sprite Sheet.")
        })
    }

    /// The image, as the artist's machine named it.
    pub fn image(&self) -> Option<&str> {
        self.meta.image.as_deref()
    }

    pub fn sheet(self, file: &str, image: &Rc<Image>) -> Result<Sheet, Problem> {
        let listed = match self.frames {
            serde_json::Value::Object(by_name) => by_name.into_values().collect(),
            list => list,
        };
        let listed: Vec<ExportedFrame> =
            serde_json::from_value(listed).map_err(|error| Problem::of_json(file, "", &error))?;
        let size =
            listed.first().map_or(DVec2::ZERO, |it| Bounds::from(it.source_size.unwrap_or(it.frame)).size());
        let frames = listed.iter().map(|exported| SpriteFrame {
            image: image.clone(),
            cut: exported.frame.into(),
            offset: exported.sprite_source_size.map_or(DVec2::ZERO, |place| Bounds::from(place).min),
            seconds: f64::from(exported.duration.unwrap_or(100).max(1)) / 1000.0,
        });
        sheet(file, size, frames.collect(), &self.meta.frame_tags)
    }
}
