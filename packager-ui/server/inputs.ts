import { basename } from 'node:path';
import { type FileSource, type OpenSourceOptions, type Secret, VfsError, openSource } from '../../index.js';

/** From the command line: what every piece of work is opened with. */
export type Settings = Pick<OpenSourceOptions, 'plugins' | 'secret' | 'variables' | 'nameEncoding'>;

/** The sources that one piece of work reads, each opened once. Their passwords stay in memory, and end with it. */
export class Inputs {
  readonly sources = new Map<string, FileSource>();
  readonly warnings = new Set<string>();
  readonly #secrets = new Map<string, Secret>();

  constructor(readonly settings: Settings) {}

  remember(secrets: Record<string, Secret>): void {
    for (const [path, secret] of Object.entries(secrets)) this.#secrets.set(path, secret);
  }

  secretFor(path: string | undefined): Secret | undefined {
    return this.#secrets.get(path ?? '') ?? this.settings.secret;
  }

  /** The source stays open until `close`. */
  async get(path: string): Promise<FileSource> {
    if (!this.sources.has(path)) this.sources.set(path, await this.#open(path, this.warnings));
    return this.sources.get(path)!;
  }

  /** Runs `use` on the source as it is on disk now. */
  async using<T>(path: string, use: (source: FileSource) => Promise<T>): Promise<T> {
    const source = await this.#open(path);
    try {
      return await use(source);
    } finally {
      await source.close();
    }
  }

  /** Inputs with the same passwords, which open everything afresh. */
  renewed(): Inputs {
    const next = new Inputs(this.settings);
    next.remember(Object.fromEntries(this.#secrets));
    return next;
  }

  async close(): Promise<void> {
    await Promise.all([...this.sources.values()].map((source) => source.close()));
  }

  async #open(path: string, warnings?: Set<string>): Promise<FileSource> {
    try {
      return await openSource(path, {
        ...this.settings,
        secret: this.secretFor(path),
        onWarning: ({ message }) => warnings?.add(message),
      });
    } catch (error) {
      if ((error as VfsError).code !== 'ERR_VFS_SECRET') throw error;
      const message = this.#secrets.delete(path)
        ? `That does not open “${basename(path)}”. Check Caps Lock and try again.`
        : `“${basename(path)}” is encrypted.`;
      // A configuration may need several secrets, and only its own error says which one is lacking.
      const detail = /\.xml$/i.test(path) ? (error as VfsError).message : undefined;
      throw new VfsError('LOCKED', detail ?? message, { path });
    }
  }
}
