//! Which of Retake's things a table or a userdata is. `pairs` gives them in this order.

use crate::lua::Kind;

impl Kind {
    pub const ENTITY: Kind = Kind::with_id(1);
    pub const POINT: Kind = Kind::plain(2);
    pub const ACTION: Kind = Kind::plain(3);
    pub const BEHAVIOR: Kind = Kind::plain(4);
    pub const CUTSCENE: Kind = Kind::plain(5);
    pub const TIMER: Kind = Kind::plain(6);
    pub const PATH: Kind = Kind::shared(7);
    pub const MOTION: Kind = Kind::shared(8);
}
