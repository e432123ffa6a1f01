//! Tests the Aseprite reader on small files that are built here byte by byte.

use std::io::Write;

use super::Aseprite;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const CLEAR: [u8; 4] = [0; 4];

fn u16_bytes(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| (*number as u16).to_le_bytes()).collect()
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn chunk(kind: i32, parts: &[&[u8]]) -> Vec<u8> {
    [u16_bytes(&[parts.concat().len() as i32 + 6, 0, kind]), parts.concat()].concat()
}

/// `kind` is 0 for pixels, 1 for a group and 2 for a tilemap.
fn layer(flags: i32, kind: i32, level: i32, mode: i32, opacity: i32) -> Vec<u8> {
    chunk(0x2004, &[&u16_bytes(&[flags, kind, level, 0, 0, mode, opacity, 0, 0, 0, 0])])
}

fn plain() -> Vec<u8> {
    layer(1, 0, 0, 0, 255)
}

/// Returns a cel with one pixel at the top left.
fn cel(layer: i32, opacity: u8, z: i32, pixel: &[u8]) -> Vec<u8> {
    chunk(
        0x2005,
        &[
            &u16_bytes(&[layer, 0, 0]),
            &[opacity],
            &u16_bytes(&[2, z]),
            &[0; 5],
            &u16_bytes(&[1, 1]),
            &compressed(pixel),
        ],
    )
}

/// Builds a 2 × 2 file with one frame.
fn file_with(bits: i32, flags: i32, chunks: &[Vec<u8>]) -> Vec<u8> {
    let frame = chunk(0xf1fa, &[&u16_bytes(&[chunks.len() as i32, 100, 0, 0, 0]), &chunks.concat()]);
    let mut file = u16_bytes(&[128 + frame.len() as i32, 0, 0xa5e0, 1, 2, 2, bits, flags]);
    file.resize(128, 0);
    file.extend(frame);
    file
}

/// Returns the four painted pixels of such a file.
fn painted(bits: i32, flags: i32, chunks: &[Vec<u8>]) -> Vec<[u8; 4]> {
    let file = file_with(bits, flags, chunks);
    assert!(Aseprite::read(&file[..file.len() - 1]).is_err());
    Aseprite::read(&file).unwrap().2.pixels().map(|pixel| pixel.0).collect()
}

fn pixel(chunks: &[Vec<u8>]) -> [u8; 4] {
    painted(32, 1, chunks)[0]
}

#[test]
fn hidden_groups_and_reference_layers_are_left_out() {
    let green = cel(0, 255, 0, &GREEN);
    let red = |layer| cel(layer, 255, 0, &RED);
    let [hidden, group, inner] = [layer(0, 1, 0, 0, 0), layer(1, 1, 1, 0, 0), layer(1, 0, 2, 0, 255)];
    assert_eq!(pixel(&[plain(), hidden.clone(), group.clone(), inner.clone(), green.clone(), red(3)]), GREEN);
    assert_eq!(pixel(&[hidden, group, inner, plain(), red(3)]), RED);
    assert_eq!(pixel(&[plain(), layer(1 | 64, 0, 0, 0, 255), green, red(1)]), GREEN);
}

#[test]
fn a_cels_opacity_and_z_index_count() {
    assert_eq!(pixel(&[layer(1, 0, 0, 0, 128), cel(0, 128, 0, &RED)]), [255, 0, 0, 64]);
    assert_eq!(painted(32, 0, &[layer(1, 0, 0, 0, 0), cel(0, 255, 0, &RED)])[0], RED);
    for [below, above] in [[1, 0], [0, -1]] {
        assert_eq!(pixel(&[plain(), plain(), cel(0, 255, below, &GREEN), cel(1, 255, above, &RED)]), GREEN);
    }
}

#[test]
fn a_group_has_its_opacity_as_a_whole_if_the_file_says_so() {
    let inner = layer(1, 0, 1, 0, 255);
    let chunks = [layer(1, 1, 0, 0, 51), inner.clone(), inner, cel(1, 255, 0, &RED), cel(2, 255, 0, &GREEN)];
    assert_eq!((painted(32, 3, &chunks)[0], pixel(&chunks)), ([0, 255, 0, 51], GREEN));
}

#[test]
fn the_transparent_index_shows_only_in_a_background() {
    let entries = [&[0, 0][..], &GREEN].concat().repeat(300);
    let palette = chunk(0x2019, &[&u16_bytes(&[300, 0, 0, 0, 299, 0, 0, 0, 0, 0]), &entries]);
    for (flags, expected) in [(1 | 8, GREEN), (1, CLEAR)] {
        assert_eq!(
            painted(8, 1, &[palette.clone(), layer(flags, 0, 0, 0, 255), cel(0, 255, 0, &[0])])[0],
            expected
        );
    }
}

#[test]
fn each_blend_mode_gives_the_colour_of_its_formula() {
    let expected = [
        [51, 153, 102],
        [41, 61, 20],
        [214, 194, 133],
        [173, 122, 41],
        [51, 102, 51],
        [204, 153, 102],
        [255, 255, 85],
        [0, 0, 0],
        [82, 133, 41],
        [180, 114, 43],
        [153, 51, 51],
        [173, 133, 112],
        [28, 181, 105],
        [178, 110, 76],
        [61, 163, 112],
        [194, 92, 41],
        [255, 255, 153],
        [153, 0, 0],
        [255, 170, 128],
    ];
    for (mode, expected) in (0..).zip(expected) {
        let top = layer(1, 0, 0, mode, 255);
        let front = [51, 153, 102, 255];
        let found =
            pixel(&[plain(), top.clone(), cel(0, 255, 0, &[204, 102, 51, 255]), cel(1, 255, 0, &front)]);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1),
            "{mode}: {found:?}"
        );
        assert_eq!(pixel(&[top, cel(0, 255, 0, &front)]), front, "{mode} over nothing");
    }
}

#[test]
fn a_tilemap_shows_its_tiles_with_their_flips() {
    let tiles = compressed(&[[CLEAR; 4], [RED, GREEN, CLEAR, CLEAR]].concat().concat());
    let set = chunk(
        0x2023,
        &[&u16_bytes(&[0, 0, 6, 0, 2, 0, 2, 2, 1]), &[0; 16], &u16_bytes(&[tiles.len() as i32, 0]), &tiles],
    );
    let [across, down, diagonal] = [1u32 << 31, 1 << 30, 1 << 29];
    let masks = [diagonal - 1, across, down, diagonal].map(u32::to_le_bytes).concat();
    for (tile, expected) in [
        (0, [CLEAR; 4]),
        (1, [RED, GREEN, CLEAR, CLEAR]),
        (1 | across, [GREEN, RED, CLEAR, CLEAR]),
        (1 | down, [CLEAR, CLEAR, RED, GREEN]),
        (1 | diagonal, [RED, CLEAR, GREEN, CLEAR]),
    ] {
        let start = [&[0; 6][..], &[255], &u16_bytes(&[3, 0]), &[0; 5], &u16_bytes(&[1, 1, 32])].concat();
        let map = chunk(0x2005, &[&start, &masks, &[0; 10], &compressed(&tile.to_le_bytes())]);
        assert_eq!(painted(32, 1, &[set.clone(), layer(1, 2, 0, 0, 255), map]), expected);
    }
}

#[test]
fn a_slice_has_a_box_and_a_centre_from_its_key_on() {
    let numbers = |numbers: &[i32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let key = numbers(&[1, -2, 3, 10, 20, 1, 2, 5, 6]);
    let slice = chunk(0x2022, &[&numbers(&[1, 1, 0]), &u16_bytes(&[3]), b"box", &key]);
    let (_, slices, _) = Aseprite::read(&file_with(32, 1, &[plain(), slice])).unwrap();
    let corners = |bounds: crate::space::Bounds| [bounds.min, bounds.max].map(|corner| corner.to_array());
    assert_eq!((&slices[0].name[..], slices[0].bounds_at(0)), ("box", None));
    assert_eq!(slices[0].bounds_at(5).map(corners), Some([[-2.0, 3.0], [8.0, 23.0]]));
    assert_eq!(slices[0].centre_at(1).map(corners), Some([[-1.0, 5.0], [4.0, 11.0]]));
}
