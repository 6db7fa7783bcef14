// The steps that `pull` and `checkForUpdate` are made of: what the host offers, and how that comes into use.
import { disk } from '#disk';
import { equalBytes, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import { displayUrl, isRemote } from '../../lib/paths/location.js';
import { isLocation } from '../../sources/storage/open-storage.js';
import { outputPath } from '../archive-output.js';
import type { Copy } from './copy.js';
import { checkForm, isSameForm } from './form.js';
import { InstallPlace } from './install-place.js';
import { Installed } from './installed.js';
import { Meter } from './meter.js';
import { Published } from './published.js';
import type { PullOptions } from './pull-options.js';
import { RemoteHead } from './remote-head.js';
import { writeSpare } from './spare.js';
import { type Attempt, type Numbered, isSameRelease, reformPrevious } from './staging.js';
import { Stash } from './stash.js';

/** Whether a copy is sound, and is this build in the form that the install is to have. */
export const isReady = (
  copy: Copy | undefined,
  installed: Installed,
  identity = copy?.origin,
): copy is Copy =>
  copy !== undefined &&
  copy.isWhole &&
  equalBytes(copy.origin!, identity!) &&
  isSameForm(copy.form, installed.form);

/** Whether this is the release that the install was rolled back from. */
export async function isDeclined(installed: Installed, release: Numbered): Promise<boolean> {
  const declined = await installed.declined();
  return (
    declined !== undefined &&
    isSameRelease(declined.index, release) &&
    !isSameRelease(installed.current!.index, release)
  );
}

/** Takes up a `next` that an earlier call has written, if the rules still allow it. */
export async function adopt(attempt: Attempt, next: Copy): Promise<void> {
  attempt.installed.assertReplaceableBy(next.index);
  await reformPrevious(attempt, next);
}

/** Puts `next` in use. `installed` is closed, since Windows does not replace an open file. */
export async function applyNext({ installed, stash, options }: Attempt, next: Numbered): Promise<void> {
  const { place, current } = installed;
  const isSame = current !== undefined && isSameRelease(current.index, next);
  const succession = isSame ? 'same release' : current?.isWhole ? 'kept for a rollback' : 'lost';
  await installed.close();
  await place.housekeeping(() => stash.clear());
  await place.applyNext(succession);
  await place.housekeeping(() =>
    Installed.using(place, { ...options, signal: undefined }, async (applied) => {
      if (applied.current) await writeSpare(place.pathOf('spare'), applied.current.index);
    }),
  );
}

/** For `run`. */
export interface Step extends Pick<PullOptions, 'signal' | 'onProgress'> {
  verb: string;
  changes: boolean;
  /** Reads and checks the installed files first. */
  isCareful?: boolean;
}

async function scan(copy: Copy, meter: Meter, signal: AbortSignal | undefined): Promise<void> {
  const total = (await copy.stock()).contents.reduce((sum, { files }) => sum + files[0].size, 0);
  const onShare = meter.begin('checking', toHex(copy.origin ?? new Uint8Array()) + total, total);
  let hashed = 0;
  await copy.scan({ signal, onHashed: (length) => onShare((hashed += length) / total) });
  onShare(1);
}

/** One archive, and where its updates come from. It holds nothing open between its steps. */
export class Updater {
  /** What has been fetched in all steps and tries. */
  downloaded = 0;
  readonly #path: string;
  readonly #remote: RemoteHead | undefined;
  readonly #options: PullOptions;
  /** That of a check, with the index that it fetched. */
  #stash: Stash | undefined;

  constructor(
    private readonly from: string | URL,
    private readonly to: string | URL,
    options: PullOptions,
    call: string,
  ) {
    if (!isLocation(from) || !isLocation(to) || isRemote(to))
      throw new VfsError(
        'EINVAL',
        `${call} takes the URL or path of an archive, and the path to install it at.`,
      );
    checkForm(options);
    const counting = {
      ...options,
      cache: undefined,
      onBytes: (length: number) => void (this.downloaded += length),
    };
    this.#options = counting;
    this.#path = outputPath(to)!;
    this.#remote = isRemote(from) ? new RemoteHead(from, counting) : undefined;
  }

  /**
   * Runs a step, and again with care if bytes fail a check. One that `changes` the install has it to itself. `verb`
   * is for the error.
   */
  async run<T>(
    { verb, changes, isCareful = false, signal, onProgress }: Step,
    step: (attempt: Attempt) => Promise<T>,
  ): Promise<T> {
    const options = { ...this.#options, signal, onProgress: undefined };
    const place = new InstallPlace(this.#path, options);
    const { folder } = new Stash(this.#path);
    const meter = new Meter(disk.path.join(folder, 'progress.json'), onProgress);
    const attempt = (careful: boolean): Promise<T> =>
      Installed.using(place, options, async (installed) => {
        signal?.throwIfAborted();
        const stash = new Stash(this.#path, this.#stash);
        if (!changes) this.#stash = stash;
        if (careful && installed.current) await scan(installed.current, meter, signal);
        return step({ installed, stash, meter, options, isCareful: careful });
      });
    const twice = (): Promise<T> =>
      attempt(isCareful)
        .catch((error) => {
          if (!changes || !['ERR_VFS_CORRUPT', 'ERR_VFS_SIGNATURE'].includes(codeOf(error) ?? ''))
            throw error;
          this.#stash = undefined;
          this.#remote?.forget();
          return attempt(true);
        })
        .catch((error) => {
          if (changes && (signal?.aborted || disk.fs.existsSync(folder))) meter.save();
          throw error;
        });
    try {
      return await (changes ? place.changing(twice) : twice());
    } catch (error) {
      const shown = isRemote(this.from) ? displayUrl(this.from) : String(this.from);
      throw explain(error, `Cannot ${verb} ${quote(shown)} to ${quote(String(this.to))}`, {}, signal);
    }
  }

  /** The copy on the disk that the host is expected to have too, if one request shows that it has. */
  async confirmed({ installed, options }: Attempt): Promise<Copy | undefined> {
    const next = await installed.beside('next');
    const declined = await installed.declined();
    const expected = isReady(next, installed)
      ? next
      : (declined ?? (isReady(installed.current, installed) ? installed.current : undefined));
    return expected?.origin && (await this.#remote?.is(expected.origin, options.signal))
      ? expected
      : undefined;
  }

  /** Opens the published archive under the keys that the install trusts, if it may take the install's place. */
  async withPublished<T>(
    { installed, stash, options }: Attempt,
    use: (published: Published) => Promise<T>,
  ): Promise<T> {
    const open = async (publicKey: PullOptions['publicKey']): Promise<Published> => {
      const published = await Published.open(this.#remote ?? this.from, stash, { ...options, publicKey });
      try {
        installed.assertReplaceableBy(published.index);
        return published;
      } catch (error) {
        await published.close();
        throw error;
      }
    };
    const published = await open(installed.publicKey).catch(async (error) => {
      // The caller gave no key, so the rules explain a wrong signer better than the reader does.
      if (codeOf(error) === 'ERR_VFS_SIGNATURE' && installed.publicKey !== options.publicKey)
        await (await open(undefined)).close();
      throw error;
    });
    return use(published).finally(() => published.close());
  }
}
