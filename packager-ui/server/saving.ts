import { basename, dirname, isAbsolute, relative, sep } from 'node:path';
import { HardDiskSource, type Project, VfsError } from '../../index.js';
import type { Drops } from './drops.js';
import { isSameFile } from './losses.js';
import type { Work } from './work.js';

/** The library's default `configSize`: a larger file would be saved but never opened. */
const LARGEST_PROJECT = 4 * 2 ** 20;

/** Whether a file on disk is one of the project's inputs, by whatever link it is reached. */
export function isInput({ inputs = [] }: Project, path: string): boolean {
  return inputs.some((input) => isSameFile(typeof input === 'string' ? input : input.path, path));
}

/** One input, edit or rule a line, which is easy to read and to merge. */
function format(project: object): string {
  const inline = (value: unknown): string => JSON.stringify(value, null, 1).replace(/\n */g, ' ');
  const fields = Object.entries(project)
    .filter(([name, value]) => value !== undefined && (value.length !== 0 || name === 'filters'))
    .map(([name, value]) => {
      const lines = Array.isArray(value) ? value.map((item) => `    ${inline(item)}`) : [];
      return `  "${name}": ${lines.length > 0 ? `[\n${lines.join(',\n')}\n  ]` : inline(value)}`;
    });
  return `{\n${fields.join(',\n')}\n}\n`;
}

/** Writes the work as a project file, atomically. Dropped files are copied into a folder beside it. */
export async function writeProject(
  work: Work,
  path: string,
  drops: Drops,
  largest = LARGEST_PROJECT,
): Promise<void> {
  const portable = (target: string): string => {
    const near = isAbsolute(target) ? relative(dirname(path), target) : target;
    return near.replaceAll(sep, '/') || '.';
  };
  const project = work.packable();
  const { version, comment, inputs, edits, output, ...settings } = project;
  const dropHome = path.replace(/\.json$/i, '.files');
  const text = format({
    version,
    comment,
    inputs: inputs?.map((input) =>
      typeof input === 'string' ? portable(input) : { ...input, path: portable(input.path) },
    ),
    edits: edits?.map((edit) =>
      'add' in edit ? { ...edit, add: portable(drops.keep(edit.add, dropHome)) } : edit,
    ),
    // Built over its own input, a project would make its edits a second time on the next run.
    output: output && !isInput(project, output) ? portable(output) : undefined,
    ...settings,
  });
  if (Buffer.byteLength(text) > largest) {
    const advice = 'Build the archive and go on from that, or use patterns in place of large selections.';
    throw new VfsError('ERR_VFS_LIMIT', `There are too many single changes for a project file. ${advice}`);
  }
  const folder = new HardDiskSource(dirname(path), { writable: true });
  await folder.writeFile(`/${basename(path)}`, text).finally(() => folder.close());
}
