//! Decodes the tile numbers of a layer, in each of the encodings that Tiled uses.

use std::io::{self, Read};

use base64::Engine;
use glam::{DVec2, IVec2};

use super::element::{Element, integer};
use crate::content::{Problem, Tiles};
use crate::space::Bounds;

/// A block of Tiled's tile numbers, row by row.
pub struct Cells {
    pub first: IVec2,
    pub count: IVec2,
    pub numbers: Vec<u32>,
}

/// Reads at most `count + 1` numbers, which is enough to detect too much data.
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

/// Returns exactly `count` numbers, or an error message. `data` gives the encoding of `text`.
fn numbers(data: &Element, text: &str, count: usize) -> Result<Vec<u32>, String> {
    let numbers = match data.get("encoding") {
        Some("base64") => unpack(text, data.get("compression"), count)
            .map_err(|error| format!("cannot read its tiles: {error}"))?,
        _ => {
            let cells = text.split(',').map(str::trim).filter(|cell| !cell.is_empty());
            cells
                .map(|cell| integer(cell).ok_or_else(|| format!("\"{cell:.20}\" is not a tile's number")))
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
    /// `size` is the map's size, or `None` for an infinite map. `cell_budget` is how many more cells the map
    /// may have.
    pub fn read(layer: &Element, size: Option<DVec2>, cell_budget: &mut f64) -> Result<Cells, Problem> {
        let data = layer.child("data");
        let chunks = data.iter().flat_map(|data| data.all("chunk"));
        let mut parts = chunks
            .map(|chunk| Ok((block(chunk, DVec2::splat(16.0))?, &chunk.text)))
            .collect::<Result<Vec<_>, Problem>>()?;
        let unchunked = data.filter(|data| parts.is_empty() && !data.text.trim().is_empty());
        let all = match (size.is_some() && parts.is_empty()) || unchunked.is_some() {
            true => block(layer, size.unwrap_or_default())?,
            false => {
                Bounds::around(parts.iter().flat_map(|(part, _)| [part.min, part.max]).chain([DVec2::ZERO]))
            }
        };
        parts.extend(unchunked.map(|data| (all, &data.text)));
        let area = |block: &Bounds| block.size().max(DVec2::ONE).element_product();
        *cell_budget -= area(&all).max(parts.iter().map(|(part, _)| area(part)).sum());
        if area(&all) > Tiles::MAX_CELLS as f64 || *cell_budget < 0.0 {
            return Err(
                layer.error("this is more than the limit of 4096 × 4096 tiles a layer, and twice that a map")
            );
        }
        let first = all.min.as_ivec2();
        let count = all.size().as_ivec2();
        let mut cells = Cells { first, count, numbers: vec![0; count.element_product() as usize] };
        let Some(data) = data else { return Ok(cells) };
        for (part, text) in parts {
            let corner = (part.min - all.min).as_usizevec2();
            let size = part.size().as_usizevec2();
            let numbers = numbers(data, text, size.element_product()).map_err(|why| layer.error(why))?;
            for (row, numbers) in (corner.y..).zip(numbers.chunks(size.x.max(1))) {
                cells.numbers[row * count.x as usize + corner.x..][..size.x].copy_from_slice(numbers);
            }
        }
        Ok(cells)
    }
}
