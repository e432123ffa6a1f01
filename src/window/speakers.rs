//! Playing a game's sound on the machine's device, and following that device when it is unplugged or changed.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, DeviceId, StreamError};
use rodio::{DeviceSinkBuilder, MixerDeviceSink};

use crate::content::Source;
use crate::game::Game;
use crate::mix::Mix;
use crate::system::terminal;

/// How often Retake looks for another default device.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

struct Output {
    _sink: MixerDeviceSink,
    mix: Mix,
    is_lost: Arc<AtomicBool>,
}

pub struct Speakers {
    output: Option<Output>,
    /// The system's default device when `output` was opened.
    default_id: Option<DeviceId>,
    checked: Instant,
    has_warned_of_no_sound: bool,
}

fn default_id() -> Option<DeviceId> {
    cpal::default_host().default_output_device()?.id().ok()
}

impl Output {
    fn open(device: cpal::Device) -> Option<Output> {
        let is_lost = Arc::<AtomicBool>::default();
        let flag = is_lost.clone();
        let on_error = move |error| _ = flag.fetch_or(!matches!(error, StreamError::BufferUnderrun), Relaxed);
        let builder = DeviceSinkBuilder::from_device(device).ok()?.with_error_callback(on_error);
        let mut sink = builder.open_sink_or_fallback().ok()?;
        sink.log_on_drop(false);
        Some(Output { mix: Mix::new(sink.mixer().clone()), _sink: sink, is_lost })
    }

    fn open_default() -> Option<Output> {
        Output::open(cpal::default_host().default_output_device()?)
    }

    /// ALSA lists a device that plays nothing, and takes samples as fast as they come.
    fn open_any() -> Option<Output> {
        let is_real =
            |device: &cpal::Device| device.description().is_ok_and(|it| it.driver() != Some("null"));
        Output::open_default()
            .or_else(|| cpal::default_host().output_devices().ok()?.filter(is_real).find_map(Output::open))
    }
}

impl Speakers {
    pub fn open() -> Speakers {
        // Otherwise ALSA prints a page about each device that it fails to find.
        #[cfg(target_os = "linux")]
        let _ = alsa::Output::local_error_handler();
        Speakers {
            output: Output::open_any(),
            default_id: default_id(),
            checked: Instant::now(),
            has_warned_of_no_sound: false,
        }
    }

    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(output) = &mut self.output {
            output.mix.reload(file, source);
        }
    }

    fn follow_device(&mut self) {
        self.output.take_if(|output| output.is_lost.load(Relaxed));
        if self.checked.elapsed() >= CHECK_INTERVAL {
            self.checked = Instant::now();
            let id = default_id();
            if self.output.is_none() || id != self.default_id {
                self.output = Output::open_default().or(self.output.take());
                self.default_id = id;
            }
        }
    }

    /// Plays the world's current sounds. If `speed` is `None`, all sound stops.
    pub fn sync_to(&mut self, game: &Game, speed: Option<f64>) {
        self.follow_device();
        let world = game.world();
        match &mut self.output {
            Some(output) if let Some(speed) = speed => output.mix.sync_to(world, speed, game.source()),
            Some(output) => output.mix.stop_all(),
            None if world.cues.has_played_sound && !self.has_warned_of_no_sound => {
                self.has_warned_of_no_sound = true;
                terminal::note("note: there is no sound device; the game runs in silence until there is one");
            }
            None => {}
        }
    }
}
