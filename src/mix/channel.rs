//! Plays one sound on the audio thread, with a volume and a speed that can change while it plays.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rodio::{ChannelCount, SampleRate, Source};

use crate::content::SoundDecoder;

/// The volume takes this long to change by 1, so that no start, stop or change causes a click.
const VOLUME_RAMP_SECONDS: f64 = 0.005;

#[derive(Clone)]
pub struct SoundData {
    pub bytes: Arc<[u8]>,
    pub seconds: f64,
}

/// Each field holds the bits of an `f64`. The channel stops when it holds the only reference to its controls.
#[derive(Default)]
pub struct ChannelControls {
    volume: AtomicU64,
    speed: AtomicU64,
    time: AtomicU64,
}

fn read(control: &AtomicU64) -> f64 {
    f64::from_bits(control.load(Relaxed))
}

impl ChannelControls {
    pub fn set(&self, volume: f64, speed: f64) {
        self.volume.store(volume.clamp(0.0, 16.0).to_bits(), Relaxed);
        self.speed.store(speed.clamp(0.0, 32.0).to_bits(), Relaxed);
    }

    /// Returns the playback position in seconds, including every completed loop.
    pub fn time(&self) -> f64 {
        read(&self.time)
    }
}

/// Produces stereo samples at the file's own sample rate.
pub struct Channel {
    sound: SoundData,
    decoder: SoundDecoder,
    looping: bool,
    controls: Arc<ChannelControls>,
    rate: SampleRate,
    /// The two frames that playback is between.
    frames: [[f32; 2]; 2],
    /// How far playback is from the first frame to the second.
    fraction: f64,
    /// This starts as `None` for a sound that plays from its beginning, so that its volume does not ramp up.
    volume: Option<f64>,
    /// The right sample of the current frame, until it has been returned.
    right: Option<f32>,
}

impl Channel {
    pub fn new(sound: SoundData, from: f64, looping: bool) -> Option<(Channel, Arc<ChannelControls>)> {
        let start = if looping { from % sound.seconds } else { from };
        let decoder = SoundDecoder::open(&sound.bytes, start).ok()?;
        let controls =
            Arc::new(ChannelControls { time: from.to_bits().into(), ..ChannelControls::default() });
        let channel = Channel {
            sound,
            rate: SampleRate::new(decoder.rate)?,
            decoder,
            looping,
            controls: controls.clone(),
            frames: [[0.0; 2]; 2],
            fraction: 2.0,
            volume: (from > 0.0).then_some(0.0),
            right: None,
        };
        Some((channel, controls))
    }

    fn decode(&mut self) -> Option<[f32; 2]> {
        self.decoder.next().or_else(|| {
            self.decoder = self.looping.then(|| SoundDecoder::open(&self.sound.bytes, 0.0))?.ok()?;
            self.decoder.next()
        })
    }

    fn frame(&mut self) -> Option<[f32; 2]> {
        let has_owner = Arc::strong_count(&self.controls) > 1;
        let speed = read(&self.controls.speed);
        let target_volume = if has_owner { read(&self.controls.volume) } else { 0.0 };
        let seconds = 1.0 / f64::from(self.rate.get());
        let volume = self.volume.get_or_insert(target_volume);
        *volume +=
            (target_volume - *volume).clamp(-seconds / VOLUME_RAMP_SECONDS, seconds / VOLUME_RAMP_SECONDS);
        let volume = Some(*volume as f32).filter(|volume| has_owner || *volume > 0.0)?;
        while self.fraction >= 1.0 {
            self.frames = [self.frames[1], self.decode()?];
            self.fraction -= 1.0;
        }
        let [from, to] = self.frames;
        let fraction = self.fraction as f32;
        self.fraction += speed;
        self.controls.time.store((self.controls.time() + speed * seconds).to_bits(), Relaxed);
        Some([0, 1].map(|side| (from[side] + (to[side] - from[side]) * fraction) * volume))
    }
}

impl Iterator for Channel {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        self.right.take().or_else(|| {
            let [left, right] = self.frame()?;
            self.right = Some(right);
            Some(left)
        })
    }
}

impl Source for Channel {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).expect("two is not zero") }
    }

    fn sample_rate(&self) -> SampleRate {
        self.rate
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
