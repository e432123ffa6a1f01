//! The `Kind` of each of Retake's Lua types. `pairs` returns keys of these types in this order.

use crate::lua::Kind;

impl Kind {
    pub const ENTITY: Kind = Kind::WITH_ID;
    pub const POINT: Kind = Kind::numbered::<2>();
    pub const ACTION: Kind = Kind::numbered::<3>();
    pub const BEHAVIOR: Kind = Kind::numbered::<4>();
    pub const CUTSCENE: Kind = Kind::numbered::<5>();
    pub const TIMER: Kind = Kind::numbered::<6>();
    pub const PATH: Kind = Kind::shared(10);
    pub const MOTION: Kind = Kind::shared(11);
}
