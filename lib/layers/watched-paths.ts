/** Past this many paths times followers, further paths count as the root: watching all of each mod then costs less. */
const MOST_PAIRS = 20_000;

/** `undefined` stands for a watcher of a `Vfs` whose folder holds nothing of this source. */
type Path = string | undefined;
type Start = (path: Path) => () => void;

/** The paths of one source that somebody watches. */
export class WatchedPaths {
  readonly #counts = new Map<Path, number>();
  readonly #followers = new Map<Start, Map<Path, () => void>>();

  get isEmpty(): boolean {
    return this.#counts.size === 0;
  }

  /** Returns a function that takes it out again, to be called once. */
  add(asked: Path): () => void {
    const counts = this.#counts;
    const path = counts.has(asked) || counts.size * this.#followers.size < MOST_PAIRS ? asked : '';
    const count = (step: number): number => counts.set(path, (counts.get(path) ?? 0) + step).get(path)!;
    if (count(1) === 1) this.#followers.forEach((stops, start) => stops.set(path, start(path)));
    return () => {
      if (count(-1) > 0) return;
      counts.delete(path);
      for (const stops of this.#followers.values()) {
        stops.get(path)?.();
        stops.delete(path);
      }
    };
  }

  /** Calls `start` for each path, now and later, and what that returns when the path goes. Returns a function that ends all. */
  follow(start: Start): () => void {
    const stops = new Map([...this.#counts.keys()].map((path) => [path, start(path)]));
    this.#followers.set(start, stops);
    return () => {
      this.#followers.delete(start);
      stops.forEach((stop) => stop());
    };
  }
}
