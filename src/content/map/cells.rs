//! The numbers in a tile layer, in each of the ways that Tiled stores them.

use std::io::{self, Read};

use base64::Engine;
use glam::{DVec2, IVec2};

use super::element::{Element, whole};
use crate::content::{Problem, Tiles};
use crate::space::Bounds;

/// A block of Tiled's numbers, row by row.
pub struct Cells {
    pub first: IVec2,
    pub count: IVec2,
    pub numbers: Vec<u32>,
}

/// Reads no more than one number too many.
fn unpack(text: &str, compression: Option<&str>, count: usize) -> io::Result<Vec<u32>> {
    let text: String = text.split_whitespace().collect();
    let packed = base64::prelude::BASE64_STANDARD.decode(text).map_err(io::Error::other)?;
    let reader: Box<dyn Read> = match compression {
        None => Box::new(&packed[..]),
        Some("gzip") => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        Some("zstd") => Box::new(zstd::Decoder::new(&packed[..])?),
        Some(other) => return Err(io::Error::other(format!("\"{other:.40}\" is no compression of Tiled's"))),
    };
    let mut bytes = Vec::new();
    reader.take(4 * (count as u64 + 1)).read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|four| u32::from_le_bytes(*four)).collect())
}

/// Exactly `count` numbers, or else what is wrong. `data` says how `text` is written.
fn numbers(data: &Element, text: &str, count: usize) -> Result<Vec<u32>, String> {
    let numbers = match data.get("encoding") {
        Some("base64") => unpack(text, data.get("compression"), count)
            .map_err(|error| format!("cannot read its tiles: {error}"))?,
        _ => {
            let cells = text.split(',').map(str::trim).filter(|cell| !cell.is_empty());
            cells
                .map(|cell| whole(cell).ok_or_else(|| format!("\"{cell:.20}\" is not a tile's number")))
                .collect::<Result<_, _>>()?
        }
    };
    match numbers.len() {
        found if found == count => Ok(numbers),
        found => Err(format!(
            "its size takes {count} tiles, and it has {}",
            if found < count { "fewer" } else { "more" }
        )),
    }
}

fn block(element: &Element, size: DVec2) -> Result<Bounds, Problem> {
    let size = element.point(["width", "height"], size)?.max(DVec2::ZERO);
    Ok(Bounds::sized(element.point(["x", "y"], DVec2::ZERO)?.floor(), size.floor()))
}

impl Cells {
    /// `size` is the map's, unless that is infinite. `room` is how many more cells the map may have.
    pub fn read(layer: &Element, size: Option<DVec2>, room: &mut f64) -> Result<Cells, Problem> {
        let data = layer.child("data");
        let chunks = data.iter().flat_map(|data| data.all("chunk"));
        let mut parts = chunks
            .map(|chunk| Ok((block(chunk, DVec2::splat(16.0))?, &chunk.text)))
            .collect::<Result<Vec<_>, Problem>>()?;
        let in_one = data.filter(|data| parts.is_empty() && !data.text.trim().is_empty());
        let all = match (size.is_some() && parts.is_empty()) || in_one.is_some() {
            true => block(layer, size.unwrap_or_default())?,
            false => {
                Bounds::around(parts.iter().flat_map(|(part, _)| [part.min, part.max]).chain([DVec2::ZERO]))
            }
        };
        parts.extend(in_one.map(|data| (all, &data.text)));
        let area = |block: &Bounds| block.size().max(DVec2::ONE).element_product();
        *room -= area(&all).max(parts.iter().map(|(part, _)| area(part)).sum());
        if area(&all) > Tiles::MOST_CELLS as f64 || *room < 0.0 {
            return Err(layer
                .refuse("this is more than the limit of 4096 × 4096 tiles a layer, and twice that a map"));
        }
        let (first, count) = (all.min.as_ivec2(), all.size().as_ivec2());
        let mut cells = Cells { first, count, numbers: vec![0; count.element_product() as usize] };
        let Some(data) = data else { return Ok(cells) };
        for (part, text) in parts {
            let (corner, size) = ((part.min - all.min).as_usizevec2(), part.size().as_usizevec2());
            let numbers = numbers(data, text, size.element_product()).map_err(|why| layer.refuse(why))?;
            for (row, numbers) in (corner.y..).zip(numbers.chunks(size.x.max(1))) {
                cells.numbers[row * count.x as usize + corner.x..][..size.x].copy_from_slice(numbers);
            }
        }
        Ok(cells)
    }
}
