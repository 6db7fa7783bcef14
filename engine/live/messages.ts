// What a game and the Storage Packager say to each other. The game posts a report, and the answer is its orders.

/** Times are in milliseconds since the game connected. */
export type LiveRead = [path: string, layer: string, bytes: number, start: number, duration: number];

export interface LiveLayer {
  /** The names of the groups around it and its own, as JSON. */
  id: string;
  name: string;
  depth: number;
  isOn: boolean;
  /** Why it cannot be switched, if it cannot. */
  fixed?: string;
}

export interface LiveReport {
  /** Differs for each run of a game. */
  game: string;
  name: string;
  /** Since the last report. Past a limit they are only counted, in `dropped`. */
  reads: LiveRead[];
  dropped: number;
  /** Each file that was read since the last report, dropped or not, in the order of first use. */
  paths: string[];
  missing: { path: string; times: number; nearest?: string }[];
  assets: { path: string; holders: number; dependents: number }[];
  layers: LiveLayer[];
  /** The first of the reads that are held, and how many there are. */
  waiting: string[];
  waitingCount: number;
}

export interface LiveOrders {
  hold: boolean;
  /** How many of the held reads to let through. */
  steps: number;
  switches: [id: string, isOn: boolean][];
}
