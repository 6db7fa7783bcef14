// Makes an archive on disk read as a published one, fetching only what it lacks.
import { disk } from '#disk';
import { type Reuse, isFailedReuse, openReused } from '../reuse.js';
import { type StoredContent, blobsOf, rangeOf, recordedContents } from '../contents.js';
import { withLock } from '../../io/disk/process-lock.js';
import { sweepFolder } from '../../io/disk/temporary-files.js';
import { equalBytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import { displayUrl, isRemote } from '../../lib/paths/location.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { type OpenStorageOptions, isLocation } from '../../sources/storage/open-storage.js';
import { lossesOfReplacing, refuseLosses } from '../release-rules.js';
import { releaseOf } from '../replaced-file.js';
import { outputPath } from '../archive-output.js';
import { type Plan, planUpdate, rangesOf } from '../plan.js';
import type { Update } from '../update.js';
import { install } from './install.js';
import { Installed } from './installed.js';
import { Published, isStill } from './published.js';
import { removeStash } from './stash.js';

/** For `pull`. `onProgress` follows the download. */
export interface PullOptions extends Omit<OpenStorageOptions, 'cache' | 'name' | 'nameEncoding' | 'onBytes'> {
  /** Says what it would fetch, and changes nothing. */
  dryRun?: boolean;
  /** Accepts a lower `release` than the installed one, or other contents under the same. */
  allowOlder?: boolean;
  /** Replaces whatever is installed. It never overrides `publicKey`. */
  force?: boolean;
}

/** What a `pull` did, or with `dryRun` would do. */
export interface PullResult {
  /** Bytes fetched, the index included. */
  downloaded: number;
  /** Stored bytes of the files that were not fetched whole, since the installed archive had them or their base. */
  reused: number;
  contentId: string;
  release?: number;
  /** False if the installed archive was current and whole. */
  changed: boolean;
}

/** One call, with what it has fetched in all its tries. */
interface Pull {
  readonly from: string | URL;
  readonly path: string;
  readonly options: PullOptions;
  readonly count: { bytes: number };
  readonly isLastTry?: boolean;
  readonly onlyFetches?: boolean;
}

const lengthOf = (contents: readonly StoredContent[]): number =>
  contents.reduce((sum, content) => sum + rangeOf(content).length, 0);

function unchanged({ count }: Pull, { index, contents }: Installed): PullResult {
  const { contentId, release } = index!;
  return { downloaded: count.bytes, reused: lengthOf(contents), contentId, release, changed: false };
}

/** Leaves out the deltas that give wrong bytes. The signature does not cover them, so each is checked like a file. */
async function withWorkingDeltas(plan: Plan, options: PullOptions): Promise<Plan> {
  const failed = new Set<Reuse>();
  for (const reuse of plan.reuses.filter(({ delta }) => delta)) {
    const hash = await hashStream(openReused(reuse), options).catch((error) =>
      isFailedReuse(error) ? undefined : Promise.reject(error),
    );
    if (hash === reuse.wanted.hash) continue;
    failed.add(reuse);
    options.onWarning?.({ message: 'A delta does not give the right bytes, so its file is fetched whole.' });
  }
  return failed.size === 0 ? plan : { ...plan, reuses: plan.reuses.filter((reuse) => !failed.has(reuse)) };
}

/** `undefined` if what was put together failed its check, for a reason that another try may not meet. */
async function update(
  pull: Pull,
  installed: Installed,
  published: Published,
): Promise<PullResult | undefined> {
  const { options, count } = pull;
  const { index } = published;
  if (installed.isWhole && equalBytes(installed.origin!, published.identity))
    return unchanged(pull, installed);

  const forget = (error: unknown): never => published.forgetTables(error);
  const hashes = await index.openHashes().read(0, undefined, options).catch(forget);
  const wanted = recordedContents(index, blobsOf(index), hashes);
  // A filter that is missing fails here, and not after the download.
  for (const { files } of wanted) index.filtersOf(files[0]);
  const planned = await planUpdate(index, wanted, await installed.storesFor(published), options).catch(
    forget,
  );
  const resultOf = ({ reuses }: Plan, toCome = 0): PullResult => ({
    downloaded: count.bytes + toCome,
    reused: lengthOf(reuses.map((reuse) => reuse.wanted)),
    contentId: index.contentId,
    release: index.release,
    changed: true,
  });
  if (options.dryRun) return resultOf(planned, await published.costOf(rangesOf(planned)));

  await published.fetch(rangesOf(planned));
  const plan = await withWorkingDeltas(planned, options);
  if (plan !== planned) await published.fetch(rangesOf(plan));
  if (pull.onlyFetches) return resultOf(plan);
  const materials = { published, installed, plan, hashes };
  return (await install(pull.path, materials, options, pull.isLastTry === true)) ? resultOf(plan) : undefined;
}

function assertReplaceable({ replaced }: Installed, { index }: Published, options: PullOptions): void {
  if (!replaced || options.force) return;
  const permissions = {
    allowOlder: options.allowOlder ?? false,
    isSignerTrusted: options.publicKey !== undefined,
  };
  refuseLosses(lossesOfReplacing('The installed file', replaced, releaseOf(index), permissions));
}

/** Opens the published archive under the keys that the install trusts, if it may take the install's place. */
async function openUpdate(
  { from, path }: Pull,
  installed: Installed,
  options: PullOptions,
): Promise<Published> {
  const open = async (publicKey: PullOptions['publicKey']): Promise<Published> => {
    const published = await Published.open(from, options.dryRun ? undefined : path, {
      ...options,
      publicKey,
    });
    try {
      assertReplaceable(installed, published, options);
      return published;
    } catch (error) {
      await published.close();
      if (!options.dryRun) await removeStash(path, options);
      throw error;
    }
  };
  return open(installed.publicKey).catch(async (error) => {
    // The caller gave no key, so the rules explain a wrong signer better than the reader does.
    if (codeOf(error) === 'ERR_VFS_SIGNATURE' && installed.publicKey !== options.publicKey)
      await (await open(undefined)).close();
    throw error;
  });
}

async function attempt(pull: Pull): Promise<PullResult | undefined> {
  const { from, path, count } = pull;
  const options = {
    ...pull.options,
    cache: undefined,
    onBytes: (length: number) => void (count.bytes += length),
  };
  const installed = await Installed.open(path, options);
  try {
    if (installed.isWhole && (await isStill(from, installed.origin!, options)))
      return unchanged(pull, installed);
    const published = await openUpdate(pull, installed, options);
    const trusting = { ...pull, options: { ...pull.options, publicKey: installed.publicKey } };
    return await update(trusting, installed, published).finally(() => published.close());
  } finally {
    await installed.close();
  }
}

/** Install, update, resume and repair. Whatever fails, the old archive or the new one is whole. */
export async function pull(
  from: string | URL,
  to: string | URL,
  options: PullOptions,
  onlyFetches = false,
): Promise<PullResult> {
  if (!isLocation(from) || !isLocation(to) || isRemote(to))
    throw new VfsError('EINVAL', 'pull takes the URL or path of an archive, and the path to install it at.');
  const call: Pull = { from, path: outputPath(to)!, options, count: { bytes: 0 }, onlyFetches };
  const run = async (): Promise<PullResult> => {
    // What a killed pull left may take the room that this one needs.
    if (!options.dryRun) await sweepFolder(disk.fs, disk.path.dirname(call.path));
    const result = (await attempt(call)) ?? (await attempt({ ...call, isLastTry: true }))!;
    if (!options.dryRun && !onlyFetches) await removeStash(call.path, options);
    return result;
  };
  try {
    return await (options.dryRun ? run() : withLock(call.path, options.signal, run));
  } catch (error) {
    const shown = isRemote(from) ? displayUrl(from) : String(from);
    throw explain(error, `Cannot pull ${quote(shown)} to ${quote(String(to))}`, {}, options.signal);
  }
}

export async function checkForUpdate(
  from: string | URL,
  to: string | URL,
  options: PullOptions,
): Promise<Update | undefined> {
  const { changed, release, contentId, downloaded } = await pull(from, to, { ...options, dryRun: true });
  if (!changed) return undefined;
  return {
    release,
    contentId,
    bytes: downloaded,
    download: async (step) => void (await pull(from, to, { ...options, ...step }, true)),
    apply: async (step) => void (await pull(from, to, { ...options, ...step })),
    discard: () => removeStash(outputPath(to)!, options),
  };
}
