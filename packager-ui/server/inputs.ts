import { basename } from 'node:path';
import { type FileSource, type OpenSourceOptions, type Secret, VfsError, openSource } from '../../index.js';

/** From the command line: what every piece of work is opened with. */
export type Settings = Pick<OpenSourceOptions, 'plugins' | 'secret' | 'variables' | 'nameEncoding'>;

/** Each secret that a configuration names is asked for, and remembered, by itself. */
const keyOfSecret = (path: string, name: string | undefined): string =>
  name === undefined ? path : `${path}\0${name}`;

let versions = 0;

/** The sources that one piece of work reads, each opened once. Their passwords stay in memory, and end with it. */
export class Inputs {
  readonly sources = new Map<string, FileSource>();
  readonly warnings = new Set<string>();
  /** The paths on disk that the configurations name, such as a load order, or an optional archive that is absent. */
  readonly namedPaths = new Set<string>();
  /** Differs for each time that the disk is read afresh. */
  readonly version = ++versions;
  readonly #secrets = new Map<string, Secret>();

  constructor(readonly settings: Settings) {}

  remember(secrets: Record<string, Secret>): void {
    for (const [path, secret] of Object.entries(secrets)) this.#secrets.set(path, secret);
  }

  /** The password that the user typed for a path. A configuration with several has none that stands for it. */
  typedFor(path: string | undefined): Secret | undefined {
    const named = new Set(Object.values(this.#namedSecretsOf(path ?? '')));
    return this.#secrets.get(path ?? '') ?? (named.size === 1 ? [...named][0] : undefined);
  }

  secretFor(path: string): Secret | undefined {
    return this.typedFor(path) ?? this.settings.secret;
  }

  /** What a secret of the source at a path can be remembered under: the path, and each name that has been asked for. */
  keysFor(path: string): string[] {
    return [path, ...Object.keys(this.#namedSecretsOf(path)).map((name) => keyOfSecret(path, name))];
  }

  /** For the option `secrets` of a build, so that their files stay out even where nothing is encrypted with them. */
  get secretsInUse(): Record<string, Secret> {
    const { secret } = this.settings;
    return { ...Object.fromEntries(this.#secrets), ...(secret !== undefined && { JADE_VFS_SECRET: secret }) };
  }

  /** The source stays open until `close`. */
  async get(path: string, signal?: AbortSignal): Promise<FileSource> {
    if (!this.sources.has(path)) this.sources.set(path, await this.#open(path, this, signal));
    return this.sources.get(path)!;
  }

  /** The source as it is on disk now. The caller closes it. */
  open(path: string): Promise<FileSource> {
    return this.#open(path);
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

  #namedSecretsOf(path: string): Record<string, Secret> {
    const prefix = keyOfSecret(path, '');
    const own = [...this.#secrets].filter(([key]) => key.startsWith(prefix));
    return Object.fromEntries(own.map(([key, secret]) => [key.slice(prefix.length), secret]));
  }

  /** `notes` is told what the opening finds. */
  async #open(
    path: string,
    notes?: Pick<Inputs, 'warnings' | 'namedPaths'>,
    signal?: AbortSignal,
  ): Promise<FileSource> {
    try {
      return await openSource(path, {
        ...this.settings,
        signal,
        secret: this.#secrets.get(path) ?? this.settings.secret,
        secrets: this.#namedSecretsOf(path),
        onWarning: ({ message }) => notes?.warnings.add(message),
        onPath: (named) => notes?.namedPaths.add(named),
      });
    } catch (error) {
      const { code, secretName } = error as VfsError;
      if (code !== 'ERR_VFS_SECRET') throw error;
      const key = keyOfSecret(path, secretName);
      const name = `“${basename(path)}”`;
      const need =
        secretName === undefined ? `${name} is encrypted.` : `${name} needs the secret “${secretName}”.`;
      const slip =
        secretName === undefined ? `That does not open ${name}.` : `That is not the secret “${secretName}”.`;
      const message = this.#secrets.delete(key) ? `${slip} Check Caps Lock and try again.` : need;
      throw new VfsError('LOCKED', message, { path: key });
    }
  }
}
