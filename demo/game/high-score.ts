import { type Bytes, type FileSource, toText } from 'jade-vfs';
import { type Saves, openSaves } from 'jade-vfs/saves';

const SLOT = 'High score';
/** Where version 0.1.0 of the demo kept it. */
const EARLIER = 'Saves/high-score.json';

const scoreIn = (files: Record<string, Bytes> | undefined): number =>
  Number(files?.score && toText(files.score)) || 0;

/** The best score so far, in any tab. Where saving fails, it lasts until the page closes. */
export class HighScore {
  value = 0;
  #saves: Saves | undefined;

  constructor(
    private readonly source: FileSource,
    private readonly onError: (error: unknown) => void,
  ) {}

  async load(): Promise<void> {
    try {
      this.#saves = await openSaves(this.source, { dir: 'Saves' });
      this.value = scoreIn((await this.#saves.load(SLOT))?.files);
      if (this.source.exists(EARLIER))
        this.offer(Number(JSON.parse(await this.source.readFile(EARLIER, 'utf8')).score) || 0);
    } catch (error) {
      this.onError(error);
    }
  }

  /** Saves at once, so that a record survives a reload in the middle of a round. Another tab may have a better one. */
  offer(score: number): void {
    if (score <= this.value) return;
    this.value = score;
    this.#saves
      ?.update(SLOT, (files) => {
        this.value = Math.max(this.value, scoreIn(files));
        return this.value > scoreIn(files) ? { score: String(this.value) } : undefined;
      })
      .catch(this.onError);
  }
}
