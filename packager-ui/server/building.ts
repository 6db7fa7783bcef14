// The long jobs: those that write to the disk, check it or compare versions on it.
import { basename } from 'node:path';
import {
  type CommonOptions,
  type FileSource,
  type PackResult,
  type Secret,
  type StorageSource,
  VfsError,
  type Warning,
  compare as compareSources,
  diff,
  extract as extractSource,
  listPlugins,
  pack,
  verify as verifySource,
} from '../../index.js';
import { encryptedSourceIn } from './encryption.js';
import {
  assertAbsent,
  assertFaithfulCopy,
  assertNotEmptied,
  assertNotRecipe,
  assertOriginalsKept,
  isInput,
} from './losses.js';
import type { BuildSummary, CallRequest, CallResult, Versions } from './protocol.js';
import type { Work } from './work.js';

const messagesOf = (warnings: Warning[]): string[] => warnings.map(({ message }) => message);

function summaryOf(result: PackResult, output: string, secret: Secret | undefined): BuildSummary {
  const { files, size, storedSize, duplicates, reused } = result;
  const warnings = messagesOf(result.warnings);
  return { output, files, size, storedSize, duplicates, reused, encrypted: secret !== undefined, warnings };
}

function secretOf(
  request: { encrypt: boolean; secret?: string },
  known: Secret | undefined,
): Secret | undefined {
  if (!request.encrypt) return undefined;
  const secret = request.secret || known;
  if (secret === undefined) throw new VfsError('ERR_VFS_SECRET', 'Type a password, or turn encryption off.');
  return secret;
}

/** A build holds what is on the disk now, and never quietly less than the user saw. */
async function refreshStrictly(work: Work): Promise<void> {
  const known = new Set(work.missing);
  await work.refresh();
  const { missing, listing } = work;
  if (missing.some((message) => !known.has(message) || listing.files.length === 0))
    throw new VfsError('ENOENT', `Nothing was built. ${missing.join(' ')}`);
}

export async function build(
  work: Work,
  request: CallRequest<'build'>,
  job: CommonOptions,
): Promise<BuildSummary> {
  const { output, format, encrypt } = request;
  work.assertEditable();
  const target = { output, format, encrypt };
  assertNotRecipe(work, output);
  if (!request.replace) assertFaithfulCopy(work, target);
  if (!request.replace && output !== work.target.output) assertAbsent(output);
  const secret = secretOf(request, work.secret);
  await refreshStrictly(work);
  if (!request.replace) assertNotEmptied(work, output);

  const { filters, rules, order } = work.packable(target);
  const features = listPlugins(job.plugins).formats.find(({ id }) => id === format)?.writer?.features;
  const write = (update: boolean | undefined): Promise<PackResult> =>
    pack(work.open.source, output, { ...job, format, filters, rules, order, secret, update });
  // Under a new password nothing of the old archive can be kept.
  const result = await write(features?.includes('update')).catch((error) =>
    error.code === 'ERR_VFS_SECRET' ? write(false) : Promise.reject(error),
  );

  work.target = target;
  if (secret !== undefined) work.inputs.remember({ [output]: secret });
  await work.inputs.using(output, (archive) => work.storedSizes.learn(archive as StorageSource));
  if (isInput(work.project, output)) {
    // The edits are in the archive now.
    await work.restart({ ...work.project, inputs: [output], edits: undefined }, work.inputs.renewed());
  } else await work.refresh();
  if (!work.projectFile) work.markSaved();
  return summaryOf(result, output, secret);
}

export async function extract(
  work: Work,
  { to, paths, replace }: CallRequest<'extract'>,
  job: CommonOptions,
): Promise<CallResult<'extract'>> {
  assertOriginalsKept(work, to, paths);
  try {
    const options = { ...job, paths: paths?.map((path) => `/${path}`), force: replace };
    const { files, size, warnings } = await extractSource(work.open.source, to, options);
    return { files, size, warnings: messagesOf(warnings) };
  } catch (error) {
    if (replace || (error as VfsError).code !== 'EEXIST') throw error;
    const message = `That folder has “${(error as VfsError).path}” already. Files of the same name will be replaced.`;
    throw new VfsError('REPLACES', message);
  }
}

/** Without a path: the archive or configuration that was opened, or else the files of the work. */
export async function verify(
  work: Work,
  request: CallRequest<'verify'>,
  job: CommonOptions,
): Promise<CallResult<'verify'>> {
  const path = request.path ?? (['archive', 'configuration'].includes(work.kind) ? work.location : undefined);
  const { files, size, problems } = await (path
    ? work.inputs.using(path, (source) => verifySource(source, job))
    : verifySource(work.open.source, job));
  return { name: path ? basename(path) : work.name, files, size, problems: messagesOf(problems) };
}

async function withVersions<T>(
  work: Work,
  { older, newer }: Versions,
  use: (older: FileSource, newer: FileSource) => Promise<T>,
): Promise<T> {
  if (newer === undefined) {
    work.assertEditable();
    await refreshStrictly(work);
  }
  const { inputs } = work;
  return inputs.using(older, (before) =>
    newer === undefined ? use(before, work.open.source) : inputs.using(newer, (after) => use(before, after)),
  );
}

export function compare(work: Work, versions: Versions, job: CommonOptions): Promise<CallResult<'compare'>> {
  return withVersions(work, versions, async (older, newer) => {
    const { added, changed, deleted } = await compareSources(older, newer, job);
    return { added, changed, deleted, encrypted: encryptedSourceIn(older) !== undefined };
  });
}

export function patch(work: Work, request: CallRequest<'patch'>, job: CommonOptions): Promise<BuildSummary> {
  const { older, newer, output } = request;
  const ownInputs = newer === undefined ? (work.project.inputs ?? []) : [newer];
  if (isInput({ version: 1, inputs: [older, ...ownInputs] }, output)) {
    throw new VfsError(
      'EINVAL',
      'A patch cannot replace a version that it is made from. Choose another name.',
    );
  }
  assertNotRecipe(work, output);
  if (!request.replace) assertAbsent(output);
  const secret = secretOf(request, work.inputs.secretFor(older));
  const { filters, rules } = newer === undefined ? work.project : { filters: undefined, rules: undefined };
  return withVersions(work, request, async (before, after) => {
    const result = await diff(before, after, output, { ...job, filters, rules, secret });
    if (secret !== undefined) work.inputs.remember({ [output]: secret });
    return summaryOf(result, output, secret);
  });
}
