// What a path turns into when the user opens it.
import { statSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Project, StorageSource, Vfs, VfsError, listPlugins } from '../../index.js';
import { chainsIn } from './chains.js';
import { encryptedSourceIn } from './encryption.js';
import type { Inputs } from './inputs.js';
import type { WorkState } from './protocol.js';

/** How a piece of work begins. */
export interface Beginning {
  kind: WorkState['kind'];
  project: Project | string;
}

/** Whether a file has more before its ZIP, such as a program, which writing the ZIP again would lose. */
async function hasPreamble(path: string): Promise<boolean> {
  const file = await openFile(path);
  const { buffer } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return buffer.toString() !== 'PK';
}

/** An archive does not record its part size, so the next whole MiB stands for it. */
const partSizeOf = (parts: readonly { size: number }[]): number =>
  Math.ceil(parts.reduce((most, { size }) => Math.max(most, size), 1) / 2 ** 20) * 2 ** 20;

async function beginningOfArchive(archive: StorageSource, path: string, inputs: Inputs): Promise<Beginning> {
  const { format, encrypted, listable, parts, release, signed } = archive.info;
  if (!listable) {
    const advice = 'Extract files by name with: jade-vfs cat <archive> <path>';
    throw new VfsError('ERR_VFS_UNSUPPORTED', `“${basename(path)}” stores no names to list. ${advice}`);
  }
  const isWritable = listPlugins(inputs.settings.plugins).formats.some(
    ({ id, writer }) => id === format && writer,
  );
  const isReplaceable =
    isWritable && !/^https?:/i.test(path) && !(format === 'zip' && (await hasPreamble(path)));
  return {
    kind: 'archive',
    project: {
      ...{ version: 1, inputs: [path], ...(await chainsIn(archive)) },
      output: isReplaceable ? path : undefined,
      format: isWritable ? format : 'jpak',
      encrypt: encrypted,
      // A signed archive takes its next number by itself.
      release: signed ? undefined : release,
      partSize: parts && partSizeOf(parts),
    },
  };
}

/** For a folder, an archive, a configuration or a project file; or with no path, for nothing yet. */
export async function beginningOf(
  path: string | undefined,
  inputs: Inputs,
  signal?: AbortSignal,
): Promise<Beginning> {
  if (path === undefined) return { kind: 'new', project: { version: 1 } };
  if (/\.json$/i.test(path) && !statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return { kind: 'project', project: path };
  const source = await inputs.get(path, signal);
  if (source instanceof StorageSource) return beginningOfArchive(source, path, inputs);
  return {
    kind: source instanceof Vfs ? 'configuration' : 'folder',
    project: { version: 1, inputs: [path], encrypt: encryptedSourceIn(source) !== undefined },
  };
}
