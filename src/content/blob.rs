//! Byte strings that share memory with similar byte strings.
//!
//! A blob is cut into pieces by content-defined chunking. So two blobs that differ a little have most of
//! their pieces in common, and each such piece is stored once, in memory and in takes.

use std::rc::Rc;

use fastcdc::v2020::FastCDC;
use rustc_hash::FxHashSet;

/// The sizes of a piece, in bytes.
const MIN_PIECE_SIZE: usize = 128;
const AVERAGE_PIECE_SIZE: usize = 512;
const MAX_PIECE_SIZE: usize = 4096;

pub type Piece = Rc<[u8]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blob(Rc<[Piece]>);

impl Blob {
    /// The new blob shares every piece that it has in common with the `similar` blobs.
    pub fn new<'a>(bytes: &[u8], similar: impl IntoIterator<Item = &'a Blob>) -> Blob {
        let known: FxHashSet<&Piece> = similar.into_iter().flat_map(Blob::pieces).collect();
        let pieces = FastCDC::new(bytes, MIN_PIECE_SIZE, AVERAGE_PIECE_SIZE, MAX_PIECE_SIZE).map(|cut| {
            let piece = Piece::from(&bytes[cut.offset..][..cut.length]);
            known.get(&piece).map_or(piece, |same| Rc::clone(same))
        });
        pieces.collect()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.0.concat()
    }
}

impl FromIterator<Piece> for Blob {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Blob {
        Blob(pieces.into_iter().collect())
    }
}

#[cfg(test)]
#[test]
fn a_blob_with_a_few_bytes_inserted_shares_all_but_a_few_pieces() {
    for mut rng in crate::rng::Rng::seeds(20) {
        let mut bytes: Vec<u8> = (0..100_000).map(|_| rng.number(0.0, 256.0) as u8).collect();
        let before = Blob::new(&bytes, []);
        let index = rng.number(0.0, 100_000.0) as usize;
        bytes.splice(index..index, *b"new");
        let after = Blob::new(&bytes, [&before]);
        assert_eq!(after.to_vec(), bytes);
        let own = after.pieces().iter().filter(|piece| Rc::strong_count(piece) == 1);
        assert!((1..10_000).contains(&own.map(|piece| piece.len()).sum::<usize>()));
    }
}
