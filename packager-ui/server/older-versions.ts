// Opens the versions that players have.
import { basename } from 'node:path';
import {
  type FileSource,
  type PackOptions,
  type PackResult,
  type Secret,
  StorageSource,
  VfsError,
  pack,
} from '../../index.js';
import type { Inputs } from './inputs.js';
import type { Work } from './work.js';

/** The build's own secret is tried first. If the version has another, the page asks for that. */
export async function openOlder(
  inputs: Inputs,
  path: string,
  secret: Secret | undefined,
): Promise<FileSource> {
  const trial = inputs.renewed();
  if (secret !== undefined) trial.remember({ [path]: secret });
  const source = await trial.open(path).catch((error) => {
    if (error.code !== 'LOCKED') throw error;
    return inputs.open(path);
  });
  if (!(source instanceof StorageSource) || source.info.baseId === undefined) return source;
  await source.close();
  throw new VfsError('EINVAL', `“${basename(path)}” is a patch. Choose a whole version, as players have it.`);
}

/** Packs the work, with deltas from those of the older versions that are there. */
export async function packWithDeltas(
  work: Work,
  to: string,
  older: readonly string[] = [],
  options: PackOptions,
): Promise<PackResult> {
  const deltaFrom: FileSource[] = [];
  const warnings: PackResult['warnings'] = [];
  try {
    for (const path of older) {
      try {
        deltaFrom.push(await openOlder(work.inputs, path, options.secret));
      } catch (cause) {
        if ((cause as VfsError).code !== 'ENOENT') throw cause;
        warnings.push({
          message: `“${path}” is not there, so its players download changed files whole.`,
          cause,
        });
      }
    }
    const result = await pack(work.open.source, to, { ...options, deltaFrom });
    return { ...result, warnings: [...warnings, ...result.warnings] };
  } finally {
    await Promise.all(deltaFrom.map((source) => source.close()));
  }
}
