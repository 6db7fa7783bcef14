import type { FileSource } from 'jade-vfs';

const PATH = 'Saves/high-score.json';

/** The best score so far, kept in a save file. Where saving fails, it lasts until the page closes. */
export class HighScore {
  value = 0;

  constructor(
    private readonly source: FileSource,
    private readonly onError: (error: unknown) => void,
  ) {}

  async load(): Promise<void> {
    try {
      if (this.source.exists(PATH))
        this.value = Number(JSON.parse(await this.source.readFile(PATH, 'utf8')).score) || 0;
    } catch (error) {
      this.onError(error);
    }
  }

  /** Saves at once, so that a record survives a reload in the middle of a round. */
  offer(score: number): void {
    if (score <= this.value) return;
    this.value = score;
    this.source.writeFile(PATH, JSON.stringify({ score })).catch(this.onError);
  }
}
