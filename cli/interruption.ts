import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import { VfsError } from '../index.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** `npm run` passes on a Ctrl-C that the terminal has already delivered, and that echo is not a second one. */
const ECHO_MS = 1000;

/** Turns Ctrl-C into an abort, so that a command can take its temporary files away. A second one ends it at once. */
export class Interruption {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #first: { name: NodeJS.Signals; time: number } | undefined;

  readonly #receive = (name: NodeJS.Signals): void => {
    this.#first ??= { name, time: performance.now() };
    if (performance.now() - this.#first.time > ECHO_MS) process.exit(this.passOn());
    this.#controller.abort(new VfsError('ERR_INTERRUPTED', 'Interrupted.'));
  };

  listen(): void {
    // Every read in flight may listen to this one signal.
    setMaxListeners(0, this.signal);
    SIGNALS.forEach((name) => process.on(name, this.#receive));
  }

  /** Dies of the signal, which tells a shell to stop its script too. Where that cannot be, gives the status for it. */
  passOn(): number {
    const { name } = this.#first!;
    SIGNALS.forEach((each) => process.off(each, this.#receive));
    if (process.platform !== 'win32') process.kill(process.pid, name);
    return 128 + constants.signals[name];
  }
}
