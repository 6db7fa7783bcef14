// Making, comparing, checking and unpacking archives.
import { checkOptions } from '../lib/check-options.js';
import { VfsError } from '../lib/errors.js';
import type { SigningKeys } from '../lib/plugins/publishing.js';
import { isLocation } from '../sources/storage/open-storage.js';
import type { PackOutput } from '../updates/archive-output.js';
import type { CompareOptions, Comparison, DiffResult } from '../packer/diff.js';
import type { ExtractOptions, ExtractResult } from '../packer/extract/extract.js';
import type { OpenSourceOptions, SourceInput, WithCacheFolder } from '../packer/input/open-input.js';
import type { OpenProject, OpenProjectOptions, Project } from '../packer/project/project.js';
import type { VerifyResult } from '../packer/verify.js';
import type { PackOptions, PackResult } from '../packer/write-archive.js';
import { withAllBuiltIns, withCacheApart } from './all-built-ins.js';
import { loaded } from './loaded.js';

export type {
  OpenProject,
  OpenProjectOptions,
  Project,
  ProjectEdit,
  ProjectInput,
} from '../packer/project/project.js';
export type { LeftOut } from '../packer/project/project-source.js';
export type { Withheld } from '../packer/shipping/withheld.js';
export type { ImportResult, ImportRule } from '../packer/importers/importing.js';
export type { Problem } from '../packer/verify.js';
export type { PackRule } from '../packer/write-archive.js';
export type {
  CompareOptions,
  Comparison,
  DiffResult,
  ExtractOptions,
  ExtractResult,
  PackOptions,
  PackOutput,
  PackResult,
  SigningKeys,
  SourceInput,
  VerifyResult,
  WithCacheFolder,
};

/** Runs a whole job, and aborts an output that the caller gave if it fails before the writing began. */
async function guardOutput<T>(to: PackOutput, job: () => Promise<T>): Promise<T> {
  if (!isLocation(to) && typeof to?.abort !== 'function') {
    throw new VfsError('EINVAL', 'An archive is written to a path or to an OutputStream.');
  }
  try {
    return await job();
  } catch (error) {
    if (!isLocation(to)) await to.abort(error);
    throw error;
  }
}

/** Opens the inputs of a project file as one source, with the options to pack it with. */
export async function openProject(
  from: string | URL | Project,
  options: OpenProjectOptions = {},
): Promise<OpenProject> {
  checkOptions(options, 'openProject');
  return (await loaded(import('../packer/project/project.js'))).openProject(from, withAllBuiltIns(options));
}

/** Writes what ships of `from` as one archive: all but private files, saves and mods. If it fails, what was at `to` stays as it was. */
export function pack(
  from: SourceInput,
  to: PackOutput,
  options: WithCacheFolder<PackOptions> = {},
): Promise<PackResult> {
  return guardOutput(to, async () => {
    checkOptions(options, 'pack');
    return (await loaded(import('../packer/pack.js'))).pack(from, to, withCacheApart<PackOptions>(options));
  });
}

/** Writes the patch that, mounted over `older`, reads as `newer`. */
export function diff(
  older: SourceInput,
  newer: SourceInput,
  to: PackOutput,
  options: WithCacheFolder<PackOptions> = {},
): Promise<DiffResult> {
  return guardOutput(to, async () => {
    checkOptions(options, 'diff');
    return (await loaded(import('../packer/diff.js'))).diff(
      older,
      newer,
      to,
      withCacheApart<PackOptions>(options),
    );
  });
}

/** Says what `diff` would put in a patch, without writing one. */
export async function compare(
  older: SourceInput,
  newer: SourceInput,
  options: WithCacheFolder<CompareOptions> = {},
): Promise<Comparison> {
  checkOptions(options, 'compare');
  return (await loaded(import('../packer/diff.js'))).compare(
    older,
    newer,
    withCacheApart<CompareOptions>(options),
  );
}

/** Writes the files of `from` into a folder, and never outside it. If it fails, the folder stays as it was. */
export async function extract(
  from: SourceInput,
  to: string | URL,
  options: ExtractOptions = {},
): Promise<ExtractResult> {
  checkOptions(options, 'extract');
  return (await loaded(import('../packer/extract/extract.js'))).extract(from, to, withAllBuiltIns(options));
}

/** Reads every file of every layer and reports all faults. It rejects only if `from` cannot be opened or listed. */
export async function verify(from: SourceInput, options: OpenSourceOptions = {}): Promise<VerifyResult> {
  checkOptions(options, 'verify');
  return (await loaded(import('../packer/verify.js'))).verify(from, withAllBuiltIns(options));
}

/** Makes a pair of Ed25519 keys: one for `pack` and `diff` to sign with, and one for games to check with. */
export async function generateSigningKeys(): Promise<SigningKeys> {
  return (await loaded(import('../formats/jpak/signing/keys.js'))).generateSigningKeys();
}
