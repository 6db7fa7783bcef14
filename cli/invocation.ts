import {
  type FileSource,
  type OpenSourceOptions,
  type Plugin,
  type Secret,
  Vfs,
  VfsError,
  openSource,
} from '../index.js';
import art from '../integrations/art/index.js';
import { withEmptyBrowserStorage } from '../packer/input/browser-storage.js';
import type { CliContext } from './cli-context.js';
import { hasCode, withAdvice } from './failure.js';
import type { GlobalOptions } from './arguments/global-options.js';
import { loadPlugin } from './arguments/load-plugin.js';
import { readSecretFile } from './secrets/secret-file.js';
import { askHidden, canPrompt } from './secrets/secret-prompt.js';
import type { Terminal } from './output/terminal.js';
import { trySecret } from './secrets/try-secret.js';

const PROMPTS = 3;
const HOW_TO_GIVE_A_SECRET = 'Set JADE_VFS_SECRET, use --secret-file, or run this in a terminal to be asked.';

interface Opening {
  namesOnly?: boolean;
  /** What the command will leave out, which a project must keep out of its atlases. */
  exclude?: string[];
}

/** One run of the command: its plugins, its secret and its output. */
export class Invocation implements CliContext {
  /** Set by a command that prints its result as usual, but has found a fault. */
  failed = false;
  secret: Secret | undefined;
  /** Where the secret is from, unless it was typed. */
  readonly #secretOrigin: string | undefined;

  private constructor(
    private readonly options: GlobalOptions,
    readonly plugins: readonly Plugin[],
    readonly terminal: Terminal,
    readonly signal: AbortSignal,
  ) {
    const { secretFile } = options;
    // A build server sets a secret that it does not have to the empty text.
    this.secret =
      secretFile === undefined ? process.env.JADE_VFS_SECRET || undefined : readSecretFile(secretFile);
    this.#secretOrigin = this.secret && (secretFile === undefined ? 'JADE_VFS_SECRET' : `"${secretFile}"`);
  }

  static async start(options: GlobalOptions, terminal: Terminal, signal: AbortSignal): Promise<Invocation> {
    const plugins = [];
    for (const name of options.plugin ?? []) plugins.push(await loadPlugin(name));
    return new Invocation(options, [...plugins, art], terminal, signal);
  }

  get openOptions(): OpenSourceOptions {
    const { secret, signal, options, terminal } = this;
    const plugins = withEmptyBrowserStorage(this.plugins);
    const { var: variables, nameEncoding, publicKey } = options;
    return { plugins, secret, signal, variables, nameEncoding, publicKey, onWarning: terminal.warn };
  }

  open(location: string, { namesOnly, exclude }: Opening = {}): Promise<FileSource> {
    return this.unlock(location, async (options) => {
      const source = await openSource(location, { ...options, exclude });
      // A configuration that names a secret has asked for it by now. One that names none has no use for it.
      const takesSecret = !(source instanceof Vfs) || this.secret !== undefined;
      if (!namesOnly && takesSecret) await this.checkPasswords([source], source);
      return source;
    });
  }

  /** For use in `unlock`. Where a prompt can mend it, a ZIP that the secret does not open fails now, and `owner` is closed. */
  async checkPasswords(sources: readonly FileSource[], owner: FileSource): Promise<void> {
    if (this.#secretOrigin || !canPrompt()) return;
    try {
      for (const source of sources) await trySecret(source);
    } catch (error) {
      await owner.close();
      throw error;
    }
  }

  /** Like `withSource`, for a command that reads no contents, and so needs no password for a ZIP. */
  withNames<T>(location: string, use: (source: FileSource) => Promise<T> | T): Promise<T> {
    return this.withSource(location, use, { namesOnly: true });
  }

  /** Opens a `<source>` argument for as long as `use` runs. */
  async withSource<T>(
    location: string,
    use: (source: FileSource) => Promise<T> | T,
    opening?: Opening,
  ): Promise<T> {
    const source = await this.open(location, opening);
    try {
      return await use(source);
    } finally {
      await source.close();
    }
  }

  /** Runs `open`, and again with a secret from the prompt if it needs one and none was given. */
  async unlock<T>(name: string, open: (options: OpenSourceOptions) => Promise<T>): Promise<T> {
    for (let asked = 0; ; asked++) {
      try {
        return await open(this.openOptions);
      } catch (error) {
        if (!hasCode(error, 'ERR_VFS_SECRET') || asked === PROMPTS) throw error;
        if (this.#secretOrigin)
          throw withAdvice(error, `The command's secret is from ${this.#secretOrigin}.`);
        if (!canPrompt()) throw withAdvice(error, HOW_TO_GIVE_A_SECRET);
        if (asked > 0) this.terminal.note(error.message);
        [this.secret] = await askHidden([`Password or key for "${name}"`], this.signal);
      }
    }
  }

  /** The secret to encrypt with. A new one is typed twice, since a slip would lock the archive for good. */
  async secretForWriting(name: string): Promise<Secret> {
    if (this.secret) return this.secret;
    if (!canPrompt())
      throw new VfsError('ERR_VFS_SECRET', `Encrypting needs a secret. ${HOW_TO_GIVE_A_SECRET}`);
    const [secret, again] = await askHidden([`New password or key for "${name}"`, 'Once more'], this.signal);
    if (secret === again) return secret;
    throw new VfsError('ERR_VFS_SECRET', 'The two do not match. Nothing was written.');
  }

  print(value: unknown, lines: readonly string[]): void {
    this.terminal.print(value, lines);
  }

  /** Like `print`, for a command that reads a source: the document ends with the warnings of the whole run. */
  report(result: object, lines: readonly string[]): void {
    this.print({ ...result, warnings: this.terminal.warnings }, lines);
  }

  warn(message: string): void {
    this.terminal.note(`warning: ${message}`);
  }
}
