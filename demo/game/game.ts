import type { IniSection } from 'jade-vfs/engine';
import type { Content } from './content.js';
import type { HighScore } from './high-score.js';
import { element, notify, popUp, show } from './hud.js';
import { Keyboard } from './keyboard.js';
import type { Round, Thing } from './rules.js';
import { Speaker } from './speaker.js';
import { View } from './view.js';

/** A longer gap between frames, as in a hidden tab, pauses the game. */
const LONGEST_FRAME_SECONDS = 0.25;

/** The loop: keys go to the Lua rules, and what they answer goes to the screen and the speaker. */
export class Game {
  private readonly keyboard = new Keyboard();
  private readonly speaker = new Speaker();
  private readonly view: View;
  private phase: 'ready' | 'playing' | 'over' = 'ready';
  /** Each of these is made by the next frame when it is `undefined`. */
  private round: Round | undefined;
  private scenery: Thing[] | undefined;
  private scoreToBeat = 0;
  private time = 0;

  constructor(
    private readonly content: Content,
    private readonly highScore: HighScore,
  ) {
    this.view = new View(element('view'), content, notify);
    for (const handle of [content.files.rules, content.files.settings]) {
      handle.onReload(() => {
        this.scenery = undefined;
        if (this.phase === 'ready') this.round = undefined;
      });
    }
    addEventListener('keydown', (event) => {
      if (event.code !== 'Space' || this.phase !== 'over') return;
      event.preventDefault();
      this.round = undefined;
      this.phase = 'ready';
    });
  }

  run(): void {
    const frame = (milliseconds: number): void => {
      requestAnimationFrame(frame);
      const seconds = Math.min(milliseconds / 1000 - this.time, LONGEST_FRAME_SECONDS);
      this.time = milliseconds / 1000;
      try {
        this.play(seconds);
      } catch (error) {
        // A script that fails holds the game still until it is mended.
        notify(error);
      }
    };
    requestAnimationFrame(frame);
  }

  private play(elapsed: number): void {
    const [rules, settings] = [this.content.files.rules.value, this.content.files.settings.value];
    const keys = this.keyboard.direction;
    if (this.phase === 'ready' && (keys.x || keys.z)) {
      this.phase = 'playing';
      this.scoreToBeat = this.highScore.value;
    }
    const seconds = this.phase === 'playing' ? elapsed : 0;
    const input = { keys, seconds, time: this.time };
    const { round, events, things } = rules.frame(this.round ?? rules.new(settings), input, settings);
    this.round = round;
    this.scenery ??= rules.scenery(settings);

    for (const event of events) {
      popUp(event.text, event.color, this.view.splash(event));
      this.speaker.play(this.content.sound(event.sound), event.note);
    }
    if (this.phase === 'playing' && round.seconds <= 0) {
      this.phase = 'over';
      this.speaker.play(this.content.sound('fanfare'), -5);
    }
    this.highScore.offer(round.score);
    this.view.leaveWake(round.boat, seconds);
    this.view.draw([...this.scenery, ...things], round.boat, this.time);
    this.showStanding(round, rules.goal, settings.game);
  }

  private showStanding(
    { score, seconds, streak }: Round,
    goal: string,
    { title, version }: IniSection,
  ): void {
    const isOver = this.phase === 'over';
    const verdict = score > this.scoreToBeat ? 'A new record!' : `Your record is ${this.highScore.value}.`;
    document.body.dataset.phase = this.phase;
    element('seconds').classList.toggle('urgent', seconds < 10);
    show({
      score,
      seconds: Math.ceil(seconds),
      best: this.highScore.value,
      streak: streak > 1 && !isOver ? `streak of ${streak}` : '',
      version: `${title} ${version}`,
      headline: isOver ? `${score} points` : title,
      message: isOver ? verdict : goal,
      prompt: isOver ? 'Press Space to sail again' : 'Steer with the arrow keys or W A S D',
    });
  }
}
