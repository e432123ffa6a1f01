// Queues the samples that the player mixes. A browser allows sound only from the first gesture on.

/** Seconds of sound that are kept in the queue. More would be late, and less would run out in a slow frame. */
const QUEUE_SECONDS = 0.08;
const RESTART_SECONDS = 0.01;

export class Speakers {
  /** @type {AudioContext | undefined} */
  context;
  /** The context's frame at which the queue ends. */
  end = 0;

  /** Must be called for each gesture. */
  allow() {
    this.context ??= new AudioContext();
    if (this.context.state !== "running") this.context.resume().catch(console.warn);
  }

  /** Returns what the next frame should mix, if anything. */
  wanted() {
    if (this.context?.state !== "running") return null;
    const { currentTime, sampleRate } = this.context;
    if (this.end < currentTime * sampleRate) this.end = Math.ceil((currentTime + RESTART_SECONDS) * sampleRate);
    const frames = Math.max(0, Math.floor((currentTime + QUEUE_SECONDS) * sampleRate) - this.end);
    return { rate: Math.round(sampleRate), frames };
  }

  /** @param {Uint8Array} bytes Floats, with left and right interleaved. */
  play(bytes) {
    if (!this.context || bytes.length === 0) return;
    const samples = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    const buffer = this.context.createBuffer(2, samples.length / 2, this.context.sampleRate);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let frame = 0; frame < channel.length; frame++) channel[frame] = samples[2 * frame + side];
    }
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.context.destination);
    source.start(this.end / this.context.sampleRate);
    this.end += buffer.length;
  }
}
