//! Bindings for `tiles` and the methods of a tile layer.

use std::rc::Rc;

use glam::{DVec2, IVec2};

use super::points::point;
use super::{RETURN_NOTHING, return_one};
use crate::content::{Color, Tile, TileGrid, TileKey, Tiles};
use crate::lua::{Lua, Native, Reply, Value};
use crate::script::Host;
use crate::script::objects::fields::fill;
use crate::script::values::data::brief;
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::space::{Convex, convex_pieces};
use crate::world::{EntityId, World, navigation};

pub const GLOBALS: &[Native<Host>] = &[Native("tiles", tiles)];
pub static METHODS: &[Native<Host>] =
    &[Native("cell", cell), Native("cell_at", cell_at), Native("get", get), Native("set", set)];

pub fn method<'a>(host: &Host, lua: &'a Lua, id: EntityId) -> Option<Value<'a>> {
    host.world.entities[id].extras.tiles.as_ref().and_then(|_| super::camera::push_method(lua, METHODS))
}

fn letter(arg: Arg) -> Result<char, NativeError> {
    let text = arg.value.numeral().map_or_else(|| arg.text(), Ok)?;
    text.parse().map_err(|_| arg.expected("one character"))
}

fn not_in_legend(what: String, kinds: &[Tile]) -> NativeError {
    let letters = kinds.iter().filter_map(|kind| {
        if let (TileKey::Letter(it), false) = (&kind.key, kind.blank) {
            Some(format!("\"{it}\""))
        } else {
            None
        }
    });
    misuse_with(
        format!("has no {what} in its legend"),
        letters.reduce(|a, b| format!("{a}, {b}")).map(|known| format!("the legend has {known}.")),
    )
}

/// Reads a shape whose points are fractions of a tile, and returns its convex pieces in pixels.
fn pieces(world: &World, arg: Arg, size: DVec2) -> Result<Vec<Convex>, NativeError> {
    let points = arg.outline(world)?;
    if let Some(outside) = points.iter().find(|point| point.clamp(DVec2::ZERO, DVec2::ONE) != **point) {
        let message = format!(
            "expects a shape of points from {{0, 0}} to {{1, 1}}, got {{{}, {}}}",
            outside.x, outside.y
        );
        return Err(misuse_with(message, "they are shares of a tile, not pixels.".to_owned()));
    }
    let pieces = convex_pieces(&points.iter().map(|point| *point * size).collect::<Vec<_>>());
    if pieces.is_empty() {
        Err(misuse("expects a shape with room inside, got one that encloses nothing"))
    } else {
        Ok(pieces)
    }
}

fn legend(host: &mut Host, arg: Arg, size: DVec2) -> Result<Vec<Tile>, NativeError> {
    let mut kinds = Vec::new();
    arg.optional(Arg::table)?.map_or(Ok(()), |legend| {
        legend.try_for_each(|key, entry| {
            let [color, sprite, solidity, shape] =
                entry.named("a legend's entry").options(["color", "sprite", "solid", "shape"])?;
            kinds.push(Tile {
                color: color.optional(Arg::color)?.unwrap_or(Color::WHITE),
                sprite: sprite.optional(|name| Ok(host.assets.sprite(&name.text()?)?))?,
                solid: solidity.optional(Arg::solid)?,
                shapes: shape.optional(|shape| pieces(&host.world, shape, size))?.unwrap_or_default(),
                ..Tile::plain(TileKey::Letter(letter(key.named("a legend's key"))?), size)
            });
            Ok::<(), NativeError>(())
        })
    })?;
    let blanks =
        ['.', ' '].map(TileKey::Letter).into_iter().filter(|key| kinds.iter().all(|kind| kind.key != *key));
    kinds.extend(blanks.map(|key| Tile { blank: true, ..Tile::plain(key, size) }).collect::<Vec<_>>());
    Ok(kinds)
}

fn tiles(host: &mut Host, lua: &Lua) -> NativeResult {
    let fields = lua.named_arg(1, "").table()?;
    let rows = fields.get("rows").named("rows");
    let tile = fields.get("tile").named("tile");
    let size = tile.optional(Arg::size)?.unwrap_or(DVec2::splat(32.0));
    if size.min_element() < 1e-3 {
        return Err(tile.expected("a size above zero"));
    }
    let rows = rows
        .value
        .text()
        .map_or_else(|| rows.list(Arg::text), |text| Ok(text.lines().map(str::to_owned).collect()))?;
    let kinds = legend(host, fields.get("legend").named("legend"), size)?;
    let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
    if width as u64 * rows.len() as u64 > Tiles::MAX_CELLS {
        return Err(misuse("would have more than the limit of 4096 × 4096 tiles"));
    }
    let mut cells = Vec::with_capacity(width * rows.len());
    for (row, text) in (1..).zip(&rows) {
        for (column, letter) in (1..).zip(text.chars()) {
            let kind = kinds.iter().position(|kind| kind.key == TileKey::Letter(letter));
            cells.push(
                1 + kind.ok_or_else(|| {
                    not_in_legend(format!("\"{letter}\" (row {row}, column {column})"), &kinds)
                })? as u32,
            );
        }
        cells.resize(row * width, 0);
    }
    let tiles = Tiles::new(
        TileGrid::square(size),
        IVec2::ZERO,
        IVec2::new(width as i32, rows.len() as i32),
        cells,
        Rc::new(kinds),
    );
    return_one(fill::spawn(host, fields, &["rows", "tile", "legend"], |host, id, _| {
        host.world.entities[id].extras.edit().tiles = Some(Box::new(tiles));
        host.world.entities[id].art.edit().anchor = DVec2::ZERO;
    })?)
}

fn this<'a>(host: &'a Host, lua: &Lua) -> Result<(EntityId, &'a Tiles), NativeError> {
    let id = lua.this_entity()?;
    Ok((id, host.world.entities[id].extras.tiles.as_deref().ok_or_else(|| lua.not_a_method("a tile layer"))?))
}

fn cell_arg(lua: &Lua) -> Result<IVec2, NativeError> {
    let from_zero = |arg: Arg| Ok::<_, NativeError>((arg.integer()?.clamp(-(1 << 29), 1 << 29) - 1) as i32);
    Ok(IVec2::new(from_zero(lua.named_arg(2, "the column"))?, from_zero(lua.named_arg(3, "the row"))?))
}

fn cell(host: &mut Host, lua: &Lua) -> NativeResult {
    let (id, tiles) = this(host, lua)?;
    point(
        lua,
        navigation::tiles_transform(&host.world.entities, &host.world.entities[id])
            .transform_point(tiles.grid.centre(cell_arg(lua)?)),
    )
}

fn cell_at(host: &mut Host, lua: &Lua) -> NativeResult {
    let (id, tiles) = this(host, lua)?;
    let inside = navigation::tiles_transform(&host.world.entities, &host.world.entities[id])
        .inverse_transform_point(lua.named_arg(2, "").point(&host.world)?);
    for from_zero in tiles.grid.cell_at(inside).to_array() {
        _ = lua.push_integer(i64::from(from_zero) + 1);
    }
    Ok(Reply::Values(2))
}

fn get(host: &mut Host, lua: &Lua) -> NativeResult {
    return_one(lua.push_optional(this(host, lua)?.1.get(cell_arg(lua)?), |tile| match tile.key {
        TileKey::Letter(letter) => lua.push_text(letter.to_string()),
        TileKey::Number(number) => lua.push_integer(number.into()),
    }))
}

fn set(host: &mut Host, lua: &Lua) -> NativeResult {
    let (id, tiles) = this(host, lua)?;
    let cell = cell_arg(lua)?;
    let arg = lua.named_arg(4, "the key");
    let by_number = matches!(tiles.kinds.first(), Some(Tile { key: TileKey::Number(_), .. }));
    let clears = !arg.value.is_truthy()
        || (by_number
            && (arg.value.integer() == Some(0) || arg.value.text().is_some_and(|it| it == "." || it == " ")));
    let key = (!clears).then(|| {
        if by_number {
            arg.integer().map(|it| TileKey::Number(it as u32))
        } else {
            letter(arg).map(TileKey::Letter)
        }
    });
    let missing = || not_in_legend(brief(arg.value, 0), &tiles.kinds);
    let kind = key
        .map(|key| {
            key.and_then(|key| tiles.kinds.iter().position(|kind| kind.key == key).ok_or_else(missing))
        })
        .transpose()?;
    let count = tiles.count;
    let entity = &mut host.world.entities[id];
    let tiles = entity.extras.edit().tiles.as_mut().expect("the entity is a tile layer");
    let solidity = |tiles: &Tiles| {
        tiles.get(cell).filter(|tile| !tile.blank).map(|tile| (tile.solid, tile.shapes.clone()))
    };
    let before = solidity(tiles);
    if !tiles.set(cell, kind) {
        return Err(misuse(format!(
            "has no cell {}, {} in a layer of {} × {}",
            cell.x + 1,
            cell.y + 1,
            count.x,
            count.y
        )));
    }
    entity.extras.edit().tiles_version += u32::from(solidity(tiles) != before);
    host.world.index.invalidate(&mut host.world.entities, id);
    RETURN_NOTHING
}
