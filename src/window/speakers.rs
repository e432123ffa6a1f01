//! Playing a game's sound on the machine's device.

use rodio::{DeviceSinkBuilder, MixerDeviceSink};

use crate::content::Source;
use crate::game::Game;
use crate::mix::Mix;
use crate::system::terminal;

pub struct Speakers {
    device: Option<(MixerDeviceSink, Mix)>,
    has_warned_of_no_sound: bool,
}

impl Speakers {
    pub fn open() -> Speakers {
        // Otherwise ALSA prints a page about each device that it fails to find.
        #[cfg(target_os = "linux")]
        let _ = alsa::Output::local_error_handler();
        let device = DeviceSinkBuilder::open_default_sink().ok().map(|mut sink| {
            sink.log_on_drop(false);
            let mix = Mix::new(sink.mixer().clone());
            (sink, mix)
        });
        Speakers { device, has_warned_of_no_sound: false }
    }

    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some((_, mix)) = &mut self.device {
            mix.reload(file, source);
        }
    }

    /// Plays the world's current sounds. If `speed` is `None`, all sound stops.
    pub fn sync_to(&mut self, game: &Game, speed: Option<f64>) {
        let world = game.world();
        match &mut self.device {
            Some((_, mix)) if let Some(speed) = speed => mix.sync_to(world, speed, game.source()),
            Some((_, mix)) => mix.stop_all(),
            None if world.cues.has_played_sound && !self.has_warned_of_no_sound => {
                self.has_warned_of_no_sound = true;
                terminal::note("note: there is no sound device; the game runs in silence");
            }
            None => {}
        }
    }
}
