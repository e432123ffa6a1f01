//! The parts of an Aseprite file that its pictures are made from.

use std::collections::BTreeMap;
use std::io::Read;
use std::rc::Rc;

use aseprite_loader::binary::chunks::cel::{CelChunk, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::{LayerChunk, parse_layer_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::parse_tileset_chunk;
use aseprite_loader::binary::header::{Header, parse_header};

/// The most that the pixels of one cel, or of all tilesets, may take.
const MOST_BYTES: usize = 256 << 20;

pub type Palette = [[u8; 4]; 256];

pub struct Frame<'a> {
    pub milliseconds: u16,
    /// By their layers.
    pub cels: BTreeMap<usize, CelChunk<'a>>,
    pub palette: Rc<Palette>,
}

/// Its tiles lie one under another.
pub struct Tileset {
    pub size: [usize; 2],
    pub pixels: Vec<u8>,
}

pub struct Document<'a> {
    pub header: Header,
    /// The bytes of one pixel.
    pub depth: usize,
    pub layers: Vec<LayerChunk<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub tilesets: BTreeMap<u32, Tileset>,
}

/// Exactly so many bytes.
pub fn inflate(packed: &[u8], count: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::ZlibDecoder::new(packed).take(count.min(MOST_BYTES) as u64).read_to_end(&mut bytes).ok()?;
    (bytes.len() == count).then_some(bytes)
}

/// Takes a little-endian number of so many bytes off the front.
fn number(bytes: &mut &[u8], size: usize) -> Option<usize> {
    Some(bytes.split_off(..size)?.iter().rfold(0, |number, byte| (number << 8) | usize::from(*byte)))
}

/// Takes a frame or a chunk off the front. Each begins with its whole size and its kind.
fn part<'a>(bytes: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let (size, kind) = (number(bytes, 4)?, number(bytes, 2)?);
    Some((kind, bytes.split_off(..size.checked_sub(6)?)?))
}

/// The crate's parser refuses a palette of more than 256 colours.
fn read_palette(mut bytes: &[u8], palette: &mut Palette) -> Option<()> {
    let [_, first, last, _, _] = [4; 5].map(|size| number(&mut bytes, size));
    for color in palette.iter_mut().take(last? + 1).skip(first?) {
        let has_name = number(&mut bytes, 2)? & 1 == 1;
        *color = bytes.split_off(..4)?.try_into().ok()?;
        let name = if has_name { number(&mut bytes, 2)? } else { 0 };
        bytes.split_off(..name)?;
    }
    Some(())
}

/// `brightest` is the value of a full channel.
fn read_old_palette(mut bytes: &[u8], palette: &mut Palette, brightest: usize) -> Option<()> {
    let mut index = 0;
    for _ in 0..number(&mut bytes, 2)? {
        index += number(&mut bytes, 1)?;
        for _ in 0..(number(&mut bytes, 1)? + 255) % 256 + 1 {
            let mut channel = || number(&mut bytes, 1).map(|value| (value * 255 / brightest) as u8);
            *palette.get_mut(index)? = [channel()?, channel()?, channel()?, 255];
            index += 1;
        }
    }
    Some(())
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Document<'a>> {
        let (header, mut rest) = (parse_header(bytes).ok()?.1, bytes.get(128..)?);
        let (count, depth) = (header.frames, header.color_depth.pixel_size()?);
        let (layers, frames, tags, tilesets) = Default::default();
        let mut document = Document { header, depth, layers, frames, tags, tilesets };
        for _ in 0..count {
            let (_, frame) = part(&mut rest).filter(|(kind, _)| *kind == 0xf1fa)?;
            document.read_frame(frame)?;
        }
        Some(document)
    }

    fn read_frame(&mut self, mut bytes: &'a [u8]) -> Option<()> {
        let [old_count, milliseconds, _, count] = [2, 2, 2, 4].map(|size| number(&mut bytes, size));
        let palette = self.frames.last().map_or_else(|| Rc::new([[0; 4]; 256]), |last| last.palette.clone());
        let (mut frame, mut has_palette) =
            (Frame { milliseconds: milliseconds? as u16, cels: BTreeMap::new(), palette }, false);
        for _ in 0..count.filter(|count| *count > 0).or(old_count)? {
            match part(&mut bytes)? {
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
        let bytes = (size[0] * size[1] * self.depth).checked_mul(set.number_of_tiles as usize)?;
        let room = MOST_BYTES - self.tilesets.values().map(|set| set.pixels.len()).sum::<usize>();
        let pixels = set
            .tiles
            .map_or(Some(Vec::new()), |tiles| inflate(tiles.data, (bytes <= room).then_some(bytes)?))?;
        self.tilesets.insert(set.id, Tileset { size, pixels });
        Some(())
    }
}
