//! One sound on the device's thread, with a volume and a pace that can be changed while it plays.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rodio::{ChannelCount, Decoder, SampleRate, Source};

/// Seconds over which a volume changes by one, so that no start, stop or change clicks.
const RAMP: f64 = 0.005;

#[derive(Clone)]
pub struct Recording {
    pub bytes: Arc<[u8]>,
    pub seconds: f64,
}

impl Recording {
    fn decoder(&self) -> Option<Decoder<Cursor<Arc<[u8]>>>> {
        let builder = Decoder::builder().with_data(Cursor::new(self.bytes.clone()));
        builder.with_byte_len(self.bytes.len() as u64).with_seekable(true).with_gapless(true).build().ok()
    }
}

/// Each is the bits of an `f64`. The channel stops when nothing else holds them.
#[derive(Default)]
pub struct Controls {
    volume: AtomicU64,
    pace: AtomicU64,
    time: AtomicU64,
}

fn read(control: &AtomicU64) -> f64 {
    f64::from_bits(control.load(Relaxed))
}

impl Controls {
    pub fn set(&self, volume: f64, pace: f64) {
        self.volume.store(volume.clamp(0.0, 16.0).to_bits(), Relaxed);
        self.pace.store(pace.clamp(0.0, 32.0).to_bits(), Relaxed);
    }

    /// The seconds of the file that the channel has come to, counting every round.
    pub fn time(&self) -> f64 {
        read(&self.time)
    }
}

/// It gives two channels, at its file's own rate.
pub struct Channel {
    recording: Recording,
    decoder: Decoder<Cursor<Arc<[u8]>>>,
    looping: bool,
    controls: Arc<Controls>,
    rate: SampleRate,
    /// The frames that it is between, and how far it is from the first to the second.
    frames: [[f32; 2]; 2],
    between: f64,
    /// None until it has begun, if that is at the file's start.
    volume: Option<f64>,
    /// The second half of the frame that is being given.
    right: Option<f32>,
}

impl Channel {
    pub fn new(recording: Recording, from: f64, looping: bool) -> Option<(Channel, Arc<Controls>)> {
        let mut decoder = recording.decoder()?;
        let place = if looping { from % recording.seconds } else { from };
        if place > 0.0 {
            decoder
                .try_seek(Duration::try_from_secs_f64(place).ok().filter(|_| place < recording.seconds)?)
                .ok()?;
        }
        let controls = Arc::new(Controls { time: from.to_bits().into(), ..Controls::default() });
        let (rate, frames, volume) = (decoder.sample_rate(), [[0.0; 2]; 2], (from > 0.0).then_some(0.0));
        let channel = Channel {
            recording,
            decoder,
            looping,
            controls: controls.clone(),
            rate,
            frames,
            between: 2.0,
            volume,
            right: None,
        };
        Some((channel, controls))
    }

    fn decode(&mut self) -> Option<[f32; 2]> {
        let left = self.decoder.next().or_else(|| {
            self.decoder = self.looping.then(|| self.recording.decoder())??;
            self.decoder.next()
        })?;
        let others = self.decoder.channels().get() - 1;
        let right = (0..others).fold(None, |right, _| right.or(self.decoder.next()));
        Some([left, right.unwrap_or(left)])
    }

    fn frame(&mut self) -> Option<[f32; 2]> {
        let (is_wanted, pace) = (Arc::strong_count(&self.controls) > 1, read(&self.controls.pace));
        let (wanted, seconds) =
            (if is_wanted { read(&self.controls.volume) } else { 0.0 }, 1.0 / f64::from(self.rate.get()));
        let volume = self.volume.get_or_insert(wanted);
        *volume += (wanted - *volume).clamp(-seconds / RAMP, seconds / RAMP);
        let volume = Some(*volume as f32).filter(|volume| is_wanted || *volume > 0.0)?;
        while self.between >= 1.0 {
            (self.frames, self.between) = ([self.frames[1], self.decode()?], self.between - 1.0);
        }
        let ([from, to], share) = (self.frames, self.between as f32);
        self.between += pace;
        self.controls.time.store((self.controls.time() + pace * seconds).to_bits(), Relaxed);
        Some([0, 1].map(|side| (from[side] + (to[side] - from[side]) * share) * volume))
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
