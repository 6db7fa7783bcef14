// Writing archives: whole ones, and patches.
import {
  type CommonOptions,
  type CompareOptions,
  type FileSource,
  type PackResult,
  type Secret,
  StorageSource,
  VfsError,
  compare as compareSources,
  diff,
} from '../../index.js';
import { warningOf } from '../../packer/shipping/withheld.js';
import { settingsOf, withSettings } from './build-settings.js';
import { typedPath } from './disk-browser.js';
import { encryptedSourceIn } from './encryption.js';
import {
  assertAccepted,
  assertNotOriginal,
  inputPathsOf,
  layerPathsOf,
  lockAt,
  lossOfFile,
  lossOfOutput,
  lossOfPassword,
  lossesOfBuild,
  originalsOf,
  soleArchiveAt,
} from './losses.js';
import { packWithDeltas } from './older-versions.js';
import { packOptionsOf, secretOf } from './pack-options.js';
import type { BuildSummary, CallRequest, CallResult, Versions } from './protocol.js';
import { readKey } from './signing-keys.js';
import { hostWarningsOf, lossOfKey, partsOf, uploadOf } from './upload.js';
import type { Work } from './work.js';

function summaryOf(result: PackResult, output: string, secret: Secret | undefined): BuildSummary {
  const { files, size, storedSize, duplicates, reused, withheld = [] } = result;
  // The library's words for these name options of the command line.
  const plain = new Map(
    withheld.map((one) => [
      warningOf(one).message,
      `“${one.path ?? one.source}” is left out: ${one.reason}.`,
    ]),
  );
  const warnings = result.warnings.map(({ message }) => plain.get(message) ?? message);
  if (typeof secret === 'string' && secret !== secret.trim()) {
    const advice = '“--secret-file” drops such spaces, so give it in JADE_VFS_SECRET.';
    warnings.push(`The password begins or ends with a space. ${advice}`);
  }
  const encrypted = secret !== undefined;
  return { output, files, size, storedSize, duplicates, reused, encrypted, listable: true, warnings };
}

export async function keepSettings(work: Work, request: CallRequest<'keepSettings'>): Promise<void> {
  const settings = settingsOf(request);
  assertAccepted(lossOfOutput(work, settings.output), request);
  await work.amend(withSettings(work, settings));
  work.nextSecret = settings.encrypt ? request.secret || work.nextSecret : undefined;
}

/** The project takes the settings once they have given an archive. */
export async function build(
  work: Work,
  request: CallRequest<'build'>,
  job: CommonOptions,
): Promise<BuildSummary> {
  const asked = settingsOf(request);
  const { output } = asked;
  await work.prepareToBuild(job.signal);
  const isInPlace = soleArchiveAt(work, output) !== undefined;
  if (!isInPlace) assertNotOriginal(work, output);
  const options = await packOptionsOf(work, request, job);
  const { secret, signingKey } = options;
  const lock = await lockAt(work, output, secret);
  const ownLosses = [...lossesOfBuild(work, asked, lock), ...lossOfKey(work, asked)];
  const formerParts = await partsOf(output);

  const result = await packWithDeltas(work, output, asked.deltaFrom, {
    ...options,
    confirm: (losses) => assertAccepted([...ownLosses, ...losses], request),
  });
  const { parts, newParts, release } = result;
  const settings = { ...asked, release };

  work.built.add(output);
  if (!request.once) work.nextSecret = undefined;
  // The open archive may have been reached by a link.
  for (const path of [output, ...(isInPlace ? inputPathsOf(work.project) : [])])
    if (secret !== undefined) work.inputs.remember({ [path]: secret });
  const listable = await work.inputs.using(output, async (archive) => {
    await work.catalogue.learn(archive as StorageSource);
    return (archive as StorageSource).info.listable;
  });
  if (isInPlace && listable) {
    // What the edits and the importers did is in the archive now.
    const project = { ...work.project, ...settings, edits: undefined, imports: undefined };
    await work.restart(project, { inputs: work.inputs.renewed() });
    if (!work.projectFile) work.markSaved();
  } else if (!isInPlace) {
    await (request.once ? work.refresh() : work.amend(withSettings(work, settings)));
    if (!request.once) work.markBuilt();
  }
  const upload = await uploadOf(output, formerParts);
  const summary = summaryOf(result, output, secret);
  summary.warnings.unshift(...hostWarningsOf(upload, settings.host));
  return { ...summary, listable, parts, newParts, upload, release, signed: !!signingKey };
}

async function withVersions<T>(
  work: Work,
  { older, newer }: Versions,
  job: CommonOptions,
  use: (older: FileSource, newer: FileSource) => Promise<T>,
): Promise<T> {
  if (newer === undefined) await work.prepareToBuild(job.signal);
  const { inputs } = work;
  return inputs.using(older, (before) =>
    newer === undefined ? use(before, work.open.source) : inputs.using(newer, (after) => use(before, after)),
  );
}

/** What decides which files a patch has. Comparing and building must agree on it. */
const shippingOf = ({
  project: { exclude, allow },
  inputs,
}: Work): Pick<CompareOptions, 'exclude' | 'allow' | 'secrets'> => ({
  exclude,
  allow,
  secrets: inputs.secretsInUse,
});

export function compare(work: Work, versions: Versions, job: CommonOptions): Promise<CallResult<'compare'>> {
  return withVersions(work, versions, job, async (older, newer) => ({
    ...(await compareSources(older, newer, { ...job, ...shippingOf(work) })),
    encrypted: encryptedSourceIn(older) !== undefined,
  }));
}

export function patch(work: Work, request: CallRequest<'patch'>, job: CommonOptions): Promise<BuildSummary> {
  const { older, newer, output, approved } = request;
  assertNotOriginal(work, output, [older, newer ?? older, ...originalsOf(work)]);
  const secret = secretOf(request, work.inputs.secretFor(older));
  const signingKey = request.keyFile ? readKey(typedPath(request.keyFile)) : undefined;
  const { filters, rules } = work.project;
  const isApproved = ({ baseId, contentId }: typeof approved): boolean =>
    baseId === approved.baseId && contentId === approved.contentId;
  return withVersions(work, request, job, async (before, after) => {
    assertNotOriginal(work, output, [before, after].flatMap(layerPathsOf));
    const ownLosses = [...lossOfFile(output), ...(await lossOfPassword(work, before, secret))];
    const confirm = (losses: string[]): void => assertAccepted([...ownLosses, ...losses], request);
    if (!isApproved(await compareSources(before, after, { ...job, ...shippingOf(work) })))
      throw new VfsError('OUTDATED', 'Files have changed since they were compared, so no patch was built.');

    const result = await diff(before, after, output, {
      ...job,
      filters,
      rules,
      ...shippingOf(work),
      secret,
      signingKey,
      confirm,
    });
    if (secret !== undefined) work.inputs.remember({ [output]: secret });
    return { ...summaryOf(result, output, secret), deleted: result.deleted.length, signed: !!signingKey };
  });
}
