import type { FileSource, OpenSourceOptions, Plugin, Secret } from '../index.js';

/** What every command gets. Its members are ready by the time a command's action runs. */
export interface CliContext {
  /** From `--plugin`, and then `jade-vfs/art`. */
  readonly plugins: readonly Plugin[];
  /** From `JADE_VFS_SECRET` or `--secret-file`, or what was typed when `open` asked. */
  readonly secret: Secret | undefined;
  /** Aborted by Ctrl-C and SIGTERM. A server runs until then. */
  readonly signal: AbortSignal;
  /** What the command line says about opening any source: plugins, secret, variables, name encoding and warnings. */
  readonly openOptions: OpenSourceOptions;
  /** Opens a `<source>` argument, and asks for the secret if it needs one. The command closes it. */
  open(source: string): Promise<FileSource>;
  /** Prints a command's result: `value` under `--json`, else the lines. Control characters in them are escaped. */
  print(value: unknown, lines: readonly string[]): void;
  /** Prints to standard error, after `warning: `. */
  warn(message: string): void;
}
