import type { Publishing } from '../formats/jpak/publish-job.js';
import { withLock } from '../io/disk/process-lock.js';
import { checkFields } from '../lib/check-options.js';
import { VfsError, quote } from '../lib/errors.js';
import { enforceLimit, resolveLimits } from '../lib/limits.js';
import { Glob } from '../lib/paths/glob.js';
import { fold } from '../lib/paths/fold.js';
import { cleanPath, folderOf, partsOf } from '../lib/paths/path.js';
import type {
  ArchiveFormat,
  PackItem,
  WriteJob,
  WriteSummary,
  WriterFeature,
} from '../lib/plugins/archive-format.js';
import type { FilterSpec } from '../lib/plugins/filter.js';
import { PluginSet } from '../lib/plugins/plugin-set.js';
import type { Warning } from '../lib/source-values.js';
import { type PackOutput, outputPath } from '../updates/archive-output.js';
import { arrange, byFolderAndKind } from './file-order.js';
import type { InputOptions } from './input/open-input.js';
import type { ReleaseOptions } from './releases/release-options.js';
import { type Origin, approveOutput } from './releases/replacing.js';
import { LiveRelease } from '../updates/publish/live-release.js';
import { removeFormerParts } from '../updates/publish/site-folder.js';
import type { Site } from '../updates/publish/site.js';
import { writeInParts } from '../updates/publish/write-in-parts.js';
import { runWriter } from './run-writer.js';
import { workOnThreads } from './threads/thread-jobs.js';
import type { Reporter } from './reporter.js';
import type { ShippingOptions } from './shipping/private-files.js';
import type { Withheld } from './shipping/withheld.js';

/** Another filter chain for the files that match. */
export interface PackRule {
  /** Globs on the name, or on the whole path if they have a `/`. */
  pattern?: string | readonly string[];
  /** Files and folders by their literal paths. A folder covers all that lies in it. */
  paths?: readonly string[];
  filters: readonly FilterSpec[];
}

/** For `pack` and `diff`. With a `secret`, contents and names are encrypted. */
export interface PackOptions extends InputOptions, ReleaseOptions, ShippingOptions {
  /** The id of a format. Default: `jpak`. */
  format?: string;
  /** The default chain, in the order in which data passes through it. Default: deflate. */
  filters?: readonly FilterSpec[];
  /** The first rule that matches a file gives its chain. */
  rules?: readonly PackRule[];
  /** Globs for what to leave out, besides system litter. */
  exclude?: string | readonly string[];
  /** Keeps the stored bytes of every file that the archive at the output path holds already. */
  update?: boolean;
  /** Paths to lay out first, in this order. Those that are not in the input are passed over. */
  order?: readonly string[];
  /** At most how many threads work on files. It changes no byte of the archive. Default: one for each core, up to 8. */
  threads?: number;
  /** @internal For a copy that stays on this machine: the rule of what ships does not apply. */
  verbatim?: boolean;
  /** @internal See `InspectionOptions`. */
  refusesAnyKey?: boolean;
}

/** The summary of a pack. */
export interface PackResult {
  format: string;
  files: number;
  /** Bytes of all the files. */
  size: number;
  /** Bytes of the archive, with any parts. */
  storedSize: number;
  /** Files that equal an earlier one, and take no room of their own. */
  duplicates: number;
  /** With `update` or `previous`: files whose stored bytes were kept. */
  reused: number;
  contentId?: string;
  /** The number and id that it was given. */
  release?: number;
  id?: string;
  /** With `partSize`: the names of the parts that the head uses. */
  parts?: string[];
  /** Those of them that were not there before, and must be uploaded before the head. */
  newParts?: string[];
  /** With `order`: the files that it does not name. */
  unordered?: string[];
  /** What was left out for safety, if anything was. */
  withheld?: Withheld[];
  warnings: Warning[];
}

/** What goes into an archive, before its chain is chosen. */
export type Entry = Omit<PackItem, 'filters'>;

/** The format's writer, if it can honour all that is asked. */
function writerFor(
  format: ArchiveFormat,
  asked: Record<WriterFeature, unknown>,
  published: Record<string, unknown>,
): NonNullable<ArchiveFormat['writer']> {
  const { writer, id } = format;
  if (!writer)
    throw new VfsError('ERR_VFS_UNSUPPORTED', `The format ${quote(id)} can be read, but not written.`);
  for (const [feature, value] of Object.entries({ ...asked, ...(!writer.publishes && published) })) {
    if (value === undefined || value === false || writer.features.includes(feature as WriterFeature))
      continue;
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `The format ${quote(id)} has no support for "${feature}". Leave that out, or use jpak.`,
    );
  }
  return writer;
}

/** Checks the chains once, and returns what picks one for a path. */
function chainChooser(
  { filters, rules = [], limits }: PackOptions,
  plugins: PluginSet,
): (path: string) => PackItem['filters'] {
  const resolve = (chain: readonly FilterSpec[]): FilterSpec[] => {
    if (Array.isArray(chain) && chain.every((spec) => typeof spec?.type === 'string')) {
      return chain.map((spec) => plugins.resolveFilter(spec));
    }
    throw new VfsError('EINVAL', `Filters are a list such as [{ type: 'deflate', level: 9 }].`);
  };
  const fallback = filters && resolve(filters);
  const choices = [rules].flat().map((rule) => {
    if (rule.pattern === undefined && rule.paths === undefined) {
      throw new VfsError('EINVAL', `A rule looks like { pattern: '*.ogg', filters: [] }.`);
    }
    checkFields(rule, 'a rule', { pattern: true, paths: true, filters: true });
    const glob = new Glob(rule.pattern ?? [], { limits });
    const keys = new Set([rule.paths ?? []].flat().map((path) => fold(cleanPath(path))));
    const covers = (key: string): boolean => keys.has(key) || (key !== '' && covers(folderOf(key)));
    return {
      matches: (path: string) => glob.matches(path) || (keys.size > 0 && covers(fold(path))),
      chain: resolve(rule.filters),
    };
  });
  return (path) => choices.find(({ matches }) => matches(path))?.chain ?? fallback;
}

/** @internal Writes the entries as one archive. Whatever fails, what was at the output stays as it was. */
export async function writeArchive(
  entries: readonly Entry[],
  patch: WriteJob['patch'],
  to: PackOutput,
  options: PackOptions,
  reporter: Reporter,
  deltas: Pick<Publishing, 'deltaBase' | 'deltaFrom'>,
  origin: Origin,
): Promise<PackResult> {
  const { secret, signal, update, order, partSize, keep, signingKey, release, delta, threads } = options;
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1))
    throw new VfsError('EINVAL', '"threads" must be a whole number, 1 or more.');
  const plugins = new PluginSet(options.plugins);
  const limits = resolveLimits(options.limits);
  const format = plugins.format(options.format ?? 'jpak');
  const writer = writerFor(
    format,
    {
      secret,
      update,
      order,
      patch,
      filters: options.filters ?? [options.rules].flat()[0],
    },
    { partSize, signingKey, release, id: options.id, delta, deltaFrom: deltas.deltaFrom?.[0] },
  );
  const chainFor = chainChooser(options, plugins);
  const path = outputPath(to);
  if (update && path === undefined)
    throw new VfsError('EINVAL', 'An update needs the path of the archive as its output.');
  if (partSize !== undefined && path === undefined)
    throw new VfsError('EINVAL', 'An archive in parts needs the path of its head as its output.');

  // An archive is held to the limits that its readers will apply.
  enforceLimit(limits, 'entries', entries.length);
  const all = entries.map((entry): PackItem => {
    const { path: name, type, size } = entry;
    enforceLimit(limits, 'pathLength', name.length);
    enforceLimit(limits, 'fileSize', size);
    if (name.length > limits.folderDepth) enforceLimit(limits, 'folderDepth', partsOf(name).length);
    return {
      path: name,
      type,
      size,
      filters: type === 'file' ? chainFor(name) : undefined,
      open: () => entry.open(),
      plainFile: entry.plainFile,
      diskInput: entry.diskInput,
    };
  });
  const grouped = writer.publishes ? byFolderAndKind(all) : all;
  const { items, unordered } = order ? arrange(grouped, order) : { items: grouped, unordered: undefined };
  const size = reporter.expect(items);

  const job = {
    items,
    secret,
    patch,
    limits,
    signal,
    plugins,
    ...workOnThreads(plugins, threads),
    advance: reporter.advance,
    warn: reporter.warn,
  };
  const live =
    options.previous === undefined
      ? undefined
      : await LiveRelease.open(options.previous, path!, { ...options, onWarning: reporter.warn });
  const write = async (site?: Site): Promise<WriteSummary & { storedSize: number }> => {
    const numbering = await approveOutput(to, live, origin, patch, options);
    await site?.prepare();
    const publishing = { signingKey, ...numbering, parts: site, ...deltas };
    const beforeCommit = (): Promise<void> | undefined => site?.commit();
    return {
      ...(await runWriter(writer, { ...job, publishing }, to, { update, live, beforeCommit })),
      ...numbering,
    };
  };
  // Signed packs to one path take turns, or two would take the same number.
  const writeWhole = (): ReturnType<typeof write> =>
    signingKey === undefined || path === undefined ? write() : withLock(path, signal, write);
  const summary = await (partSize === undefined
    ? writeWhole()
    : writeInParts(to, { partSize, keep, update, live }, job, write));
  if (partSize === undefined && path !== undefined && writer.publishes) await removeFormerParts(path, job);
  const files = items.filter((item) => item.type === 'file').length;
  const result = { format: format.id, files, size, duplicates: 0, reused: 0, ...summary };
  return { ...result, ...(unordered && { unordered }), warnings: reporter.warnings };
}
