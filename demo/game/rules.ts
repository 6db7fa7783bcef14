// What Scripts/rules.lua gives the page.
import type { IniSection } from 'jade-vfs/engine';

/** The script's state. It has more fields, which the page only hands back. */
export interface Round {
  score: number;
  seconds: number;
  streak: number;
  boat: { x: number; z: number; dx: number; dz: number };
}

/** One thing to draw. `mesh` names a file in `Models:`. */
export interface Thing {
  mesh: string;
  x: number;
  y?: number;
  z: number;
  turn?: number;
  lean?: number;
  scale?: number;
  glow?: number;
  /** It rides the waves. */
  afloat?: boolean;
}

/** A catch or a sting. `sound` names a file in `Sounds:`, and `note` raises it by semitones. */
export interface GameEvent {
  x: number;
  z: number;
  text: string;
  color: string;
  sound: string;
  note?: number;
}

/** `seconds` is the time to play, and `time` a clock that also runs between rounds. */
export interface Input {
  keys: { x: number; z: number };
  seconds: number;
  time: number;
}

/** The table that the script returns. */
export interface Rules {
  goal: string;
  ['new'](settings: IniSection): Round;
  scenery(settings: IniSection): Thing[];
  frame(
    round: Round,
    input: Input,
    settings: IniSection,
  ): { round: Round; events: GameEvent[]; things: Thing[] };
}
