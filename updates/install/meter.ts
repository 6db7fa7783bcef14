import { disk } from '#disk';
import type { Progress } from '../../lib/streams/virtual-stream.js';

type Phase = NonNullable<Progress['phase']>;

/** How far a phase had come. `key` stands for its work. */
interface Mark {
  key: string;
  loaded: number;
  total: number;
}

/** Reports the phases of an update. One that was paused goes on from its mark, and spreads its work over the rest. */
export class Meter {
  #marks: Partial<Record<Phase, Mark>> | undefined;

  /** `path` is where the marks wait during a pause. */
  constructor(
    private readonly path: string,
    private readonly onProgress: ((progress: Progress) => void) | undefined,
  ) {}

  /** Begins a phase with so many bytes to go. Gives what takes the share of them that is done. */
  begin(phase: Phase, key: string, bytes: number): (share: number) => void {
    const { onProgress } = this;
    if (!onProgress) return () => {};
    const marks = (this.#marks ??= this.#load());
    const old = marks[phase];
    const goesOn =
      old?.key === key && old.loaded >= 0 && old.loaded <= old.total && (old.total > 0 || bytes === 0);
    const mark = (marks[phase] = goesOn ? old : { key, loaded: 0, total: bytes });
    const start = (mark.loaded = Math.max(mark.loaded, mark.total - bytes));
    const tell = (): void => onProgress({ phase, loaded: mark.loaded, total: mark.total });
    tell();
    return (share) => {
      const loaded = start + Math.floor((mark.total - start) * Math.min(1, share));
      if (!(loaded > mark.loaded)) return;
      mark.loaded = loaded;
      tell();
    };
  }

  /** It never fails: without its marks, a bar only starts anew. */
  save(): void {
    try {
      if (!this.#marks) return;
      disk.fs.mkdirSync(disk.path.dirname(this.path), { recursive: true });
      disk.fs.writeFileSync(this.path, JSON.stringify(this.#marks));
    } catch {
      // The download reports a folder that cannot be written.
    }
  }

  #load(): Partial<Record<Phase, Mark>> {
    try {
      return { ...JSON.parse(disk.fs.readFileSync(this.path, 'utf8')) };
    } catch {
      return {};
    }
  }
}
