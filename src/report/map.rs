//! Frames a scene so that its picture holds everywhere that testers went.

use glam::DVec2;

use super::Visit;
use crate::content::Color;
use crate::game::Setup;
use crate::motion::Transform;
use crate::recording::Run;
use crate::space::Bounds;
use crate::system::read_take;
use crate::world::picture::{Picture, picture_with_view};

/// A scene is pictured after this many seconds, when it has set itself up.
const SETTLING_SECONDS: f64 = 1.0;

pub struct SceneMap {
    pub size: DVec2,
    /// The transform from the world to the picture.
    pub view: Transform,
    /// The picture as a JPEG, if it could be drawn.
    pub jpeg: Option<Vec<u8>>,
}

impl SceneMap {
    /// Pictures a scene as it was in the longest of its visits.
    pub fn of(
        setup: &Setup,
        visits: &[(usize, &Visit)],
        draw: impl FnOnce(&Picture) -> Option<Vec<u8>>,
    ) -> Option<SceneMap> {
        let (_, longest) = visits.iter().max_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds))?;
        let (take, _) = read_take(longest.moment.take.as_ref()).ok()?;
        let position =
            take.locate(take.last_tick_by(longest.moment.time + SETTLING_SECONDS.min(longest.seconds / 2.0)));
        let mut run = Run::play_back(setup.clone(), &take);
        run.start_scene(&take, position.scene, false);
        while run.tick() < position.tick && run.game.host.exit.is_none() {
            run.step();
        }

        let world = run.game.world();
        let on_screen = Bounds::sized(DVec2::ZERO, world.size)
            .corners()
            .map(|it| world.view().inverse_transform_point(it));
        let points = visits.iter().flat_map(|(_, visit)| {
            let marks = visit.idle.iter().chain(&visit.missed_clicks).filter_map(|place| place.pos);
            visit.path.iter().flatten().copied().chain(marks)
        });
        let margin = world.size / 20.0;
        let shown = Bounds::around(on_screen);
        let outside =
            points.filter(|point| !shown.contains(*point)).flat_map(|point| [point - margin, point + margin]);
        let area = Bounds::around(outside.chain(on_screen));
        let scale = (world.size / area.size()).min_element();
        let view = Transform { origin: world.size / 2.0 - area.centre() * scale, angle: 0.0, scale };

        let mut picture =
            Picture { fade_color: Color::CLEAR, has_bars: false, ..picture_with_view(world, view) };
        // A scene that nobody moves in, such as a title, is mostly its HUD and its menu.
        if visits.iter().any(|(_, visit)| !visit.path.is_empty()) {
            picture.items.truncate(picture.beneath_hud);
            picture.beneath_dialogue = picture.beneath_hud;
            picture.speeches.clear();
            picture.menu = None;
        }
        Some(SceneMap { size: world.size, view, jpeg: draw(&picture) })
    }
}
