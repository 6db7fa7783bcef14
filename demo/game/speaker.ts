const VOLUME = 0.35;

/** Plays sounds. M turns it off and on. */
export class Speaker {
  /** Made on first use, because browsers let it run only after a key press. */
  private context: AudioContext | undefined;
  private isMuted = false;

  constructor() {
    addEventListener('keydown', ({ key }) => {
      if (key.toLowerCase() === 'm') this.isMuted = !this.isMuted;
    });
  }

  play(buffer: AudioBuffer | undefined, semitones = 0): void {
    if (!buffer || this.isMuted) return;
    const context = (this.context ??= new AudioContext());
    const voice = new AudioBufferSourceNode(context, { buffer, detune: semitones * 100 });
    voice.connect(new GainNode(context, { gain: VOLUME })).connect(context.destination);
    voice.start();
  }
}
