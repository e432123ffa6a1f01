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
    sink: Option<MixerDeviceSink>,
    mix: Mix,
    is_lost: Arc<AtomicBool>,
}

pub struct Speakers {
    output: Option<Output>,
    /// The system's default device when `output` was opened.
    default_id: Option<DeviceId>,
    checked: Instant,
    /// This grows while a device opens and then fails at once.
    check_interval: Duration,
    has_warned_of_no_sound: bool,
}

fn default_id() -> Option<DeviceId> {
    cpal::default_host().default_output_device()?.id().ok()
}

/// Keeps ALSA from printing errors on this thread, such as a page about each device that it fails to find.
fn silence_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}

impl Drop for Output {
    /// Closing a stream waits for its thread, which a lost device may hold up for ever.
    fn drop(&mut self) {
        let sink = self.sink.take();
        std::thread::spawn(move || drop(sink));
    }
}

impl Output {
    fn open(device: cpal::Device) -> Option<Output> {
        let is_lost = Arc::<AtomicBool>::default();
        let flag = is_lost.clone();
        // After an error, ALSA's thread tries again at once and for ever, and the library prints each failure.
        let on_error = move |error| {
            if !matches!(error, StreamError::BufferUnderrun) && flag.swap(true, Relaxed) {
                silence_alsa();
                std::thread::sleep(CHECK_INTERVAL);
            }
        };
        let builder = DeviceSinkBuilder::from_device(device).ok()?.with_error_callback(on_error);
        let mut sink = builder.open_sink_or_fallback().ok()?;
        sink.log_on_drop(false);
        Some(Output { mix: Mix::new(sink.mixer().clone()), sink: Some(sink), is_lost })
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
        silence_alsa();
        Speakers {
            output: Output::open_any(),
            default_id: default_id(),
            checked: Instant::now(),
            check_interval: CHECK_INTERVAL,
            has_warned_of_no_sound: false,
        }
    }

    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(output) = &mut self.output {
            output.mix.reload(file, source);
        }
    }

    fn follow_device(&mut self) {
        if self.output.take_if(|output| output.is_lost.load(Relaxed)).is_some() {
            self.check_interval *= 2;
        }
        if self.checked.elapsed() >= self.check_interval {
            if self.output.is_some() {
                self.check_interval = CHECK_INTERVAL;
            }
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
