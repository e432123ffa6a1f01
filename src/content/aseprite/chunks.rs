//! Parses the chunks of an Aseprite file that hold its frames, tags and slices.

use std::collections::BTreeMap;
use std::io::Read;
use std::rc::Rc;

use aseprite_loader::binary::chunks::cel::{CelChunk, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::{LayerChunk, parse_layer_chunk};
use aseprite_loader::binary::chunks::slice::{SliceChunk, parse_slice_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::parse_tileset_chunk;
use aseprite_loader::binary::header::{Header, parse_header};

/// The memory limit for the pixels of one cel, and for the pixels of all tilesets together.
const MAX_BYTES: usize = 256 << 20;

pub type Palette = [[u8; 4]; 256];

pub struct DocumentFrame<'a> {
    pub milliseconds: u16,
    /// The key is the layer's index.
    pub cels: BTreeMap<usize, CelChunk<'a>>,
    pub palette: Rc<Palette>,
}

/// The tiles are stacked vertically in `pixels`.
pub struct DocumentTileset {
    pub size: [usize; 2],
    pub pixels: Vec<u8>,
}

pub struct Document<'a> {
    pub header: Header,
    pub bytes_per_pixel: usize,
    pub layers: Vec<LayerChunk<'a>>,
    pub frames: Vec<DocumentFrame<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
    pub tilesets: BTreeMap<u32, DocumentTileset>,
}

/// Decompresses exactly `count` bytes, or fails.
pub fn inflate(packed: &[u8], count: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::ZlibDecoder::new(packed).take(count.min(MAX_BYTES) as u64).read_to_end(&mut bytes).ok()?;
    (bytes.len() == count).then_some(bytes)
}

/// Removes a little-endian number of `size` bytes from the front of `bytes`.
fn take_number(bytes: &mut &[u8], size: usize) -> Option<usize> {
    Some(bytes.split_off(..size)?.iter().rfold(0, |number, byte| (number << 8) | usize::from(*byte)))
}

/// Removes a frame or a chunk from the front of `bytes`. Both begin with their total size and their kind.
fn take_chunk<'a>(bytes: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let size = take_number(bytes, 4)?;
    let kind = take_number(bytes, 2)?;
    Some((kind, bytes.split_off(..size.checked_sub(6)?)?))
}

/// This replaces the parser in `aseprite_loader`, which rejects a palette of more than 256 colours.
fn read_palette(mut bytes: &[u8], palette: &mut Palette) -> Option<()> {
    let [_, first, last, _, _] = [4; 5].map(|size| take_number(&mut bytes, size));
    for color in palette.iter_mut().take(last? + 1).skip(first?) {
        let has_name = take_number(&mut bytes, 2)? & 1 == 1;
        *color = bytes.split_off(..4)?.try_into().ok()?;
        let name = if has_name { take_number(&mut bytes, 2)? } else { 0 };
        bytes.split_off(..name)?;
    }
    Some(())
}

/// `channel_max` is the value of a channel at full brightness.
fn read_old_palette(mut bytes: &[u8], palette: &mut Palette, channel_max: usize) -> Option<()> {
    let mut index = 0;
    for _ in 0..take_number(&mut bytes, 2)? {
        index += take_number(&mut bytes, 1)?;
        for _ in 0..(take_number(&mut bytes, 1)? + 255) % 256 + 1 {
            let mut channel = || take_number(&mut bytes, 1).map(|value| (value * 255 / channel_max) as u8);
            *palette.get_mut(index)? = [channel()?, channel()?, channel()?, 255];
            index += 1;
        }
    }
    Some(())
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Document<'a>> {
        let header = parse_header(bytes).ok()?.1;
        let mut rest = bytes.get(128..)?;
        let count = header.frames;
        let bytes_per_pixel = header.color_depth.pixel_size()?;
        let mut document = Document {
            header,
            bytes_per_pixel,
            layers: Vec::new(),
            frames: Vec::new(),
            tags: Vec::new(),
            slices: Vec::new(),
            tilesets: BTreeMap::new(),
        };
        for _ in 0..count {
            let (_, frame) = take_chunk(&mut rest).filter(|(kind, _)| *kind == 0xf1fa)?;
            document.read_frame(frame)?;
        }
        Some(document)
    }

    fn read_frame(&mut self, mut bytes: &'a [u8]) -> Option<()> {
        let [old_count, milliseconds, _, count] = [2, 2, 2, 4].map(|size| take_number(&mut bytes, size));
        let palette = self.frames.last().map_or_else(|| Rc::new([[0; 4]; 256]), |last| last.palette.clone());
        let mut frame = DocumentFrame { milliseconds: milliseconds? as u16, cels: BTreeMap::new(), palette };
        let mut has_palette = false;
        for _ in 0..count.filter(|count| *count > 0).or(old_count)? {
            match take_chunk(&mut bytes)? {
                (0x0004, chunk) if !has_palette => {
                    read_old_palette(chunk, Rc::make_mut(&mut frame.palette), 255)?
                }
                (0x0011, chunk) if !has_palette => {
                    read_old_palette(chunk, Rc::make_mut(&mut frame.palette), 63)?
                }
                (0x2019, chunk) => {
                    has_palette = read_palette(chunk, Rc::make_mut(&mut frame.palette)).map(|()| true)?
                }
                (0x2004, chunk) => self.layers.push(parse_layer_chunk(chunk).ok()?.1),
                (0x2005, chunk) => {
                    _ = parse_cel_chunk(chunk)
                        .ok()
                        .map(|(_, cel)| frame.cels.insert(cel.layer_index.into(), cel))?
                }
                (0x2018, chunk) => self.tags.extend(parse_tags_chunk(chunk).ok()?.1.tags),
                (0x2022, chunk) => self.slices.push(parse_slice_chunk(chunk).ok()?.1),
                (0x2023, chunk) => self.read_tileset(chunk)?,
                _ => {}
            }
        }
        self.frames.push(frame);
        Some(())
    }

    fn read_tileset(&mut self, chunk: &[u8]) -> Option<()> {
        let set = parse_tileset_chunk(chunk).ok()?.1;
        let size = [set.width, set.height].map(|side| usize::from(side.max(1)));
        let bytes = (size[0] * size[1] * self.bytes_per_pixel).checked_mul(set.number_of_tiles as usize)?;
        let budget = MAX_BYTES - self.tilesets.values().map(|set| set.pixels.len()).sum::<usize>();
        let pixels = set
            .tiles
            .map_or(Some(Vec::new()), |tiles| inflate(tiles.data, (bytes <= budget).then_some(bytes)?))?;
        self.tilesets.insert(set.id, DocumentTileset { size, pixels });
        Some(())
    }
}
