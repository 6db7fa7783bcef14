import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { HardDiskSource, type Project, VfsError, openProject } from '../../index.js';
import { featuresOf } from './chains.js';
import { typedPath } from './disk-browser.js';
import type { Drops } from './drops.js';
import { assertAccepted, isInput, lossOfFile } from './losses.js';
import type { CallRequest } from './protocol.js';
import type { Work } from './work.js';

/** The reader takes `\t` for a slip in a Windows path, and U+FFFD for a wrong encoding. A file's name may hold either. */
function spellOut(json: string): string {
  return json.replace(/\\.|\ufffd/g, (found) => {
    if (/["\\u]$/.test(found)) return found;
    return `\\u${JSON.parse(`"${found}"`).charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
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
  return spellOut(`{\n${fields.join(',\n')}\n}\n`);
}

/** A file past the library's limit would be saved but never opened, so an empty project of that size is tried first. */
async function assertOpensAtSize(size: number): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'jade-vfs-'));
  const trial = join(folder, 'trial.json');
  try {
    writeFileSync(trial, '{"version":1}'.padEnd(size));
    await (await openProject(trial)).source.close();
  } catch (error) {
    if ((error as VfsError).code !== 'ERR_VFS_LIMIT') throw error;
    const advice = 'Build the archive and go on from that, or use patterns in place of large selections.';
    throw new VfsError('ERR_VFS_LIMIT', `There are too many single changes for a project file. ${advice}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The settings that the project has, but its format cannot use. `jade-vfs pack` would refuse them. */
function unusedSettings({ project, settings, inputs }: Work): (keyof Project)[] {
  const features = featuresOf(settings.format, inputs.settings.plugins);
  const needs = { filters: 'filters', rules: 'filters', order: 'order' } as const;
  return (['filters', 'rules', 'order'] as const).filter(
    (field) =>
      !features.includes(needs[field]) && (field === 'filters' ? project.filters : project[field]?.length),
  );
}

/** Writes the work as a project file, atomically. Dropped files are copied into a folder beside it. */
export async function writeProject(
  work: Work,
  path: string,
  drops: Drops,
  { isRescue = false } = {},
): Promise<void> {
  const portable = (target: string): string => {
    const near = isAbsolute(target) ? relative(dirname(path), target) : target;
    // Only in a path from the root is a backslash part of a name.
    if (sep === '/' && near.includes('\\')) return target;
    return near.replaceAll(sep, '/') || '.';
  };
  const { format: kind, encrypt, deltaFrom, keyFile, previous } = work.settings;
  const project: Project = {
    ...work.project,
    ...work.settings,
    ...Object.fromEntries((isRescue ? [] : unusedSettings(work)).map((field) => [field, undefined])),
    format: kind === 'jpak' ? undefined : kind,
    encrypt: encrypt || undefined,
    keyFile: keyFile && portable(keyFile),
    previous: previous && portable(previous),
    deltaFrom: deltaFrom?.map(portable),
  };
  const { version, comment, inputs, edits, output, cache, ...settings } = project;
  const dropHome = path.replace(/\.json$/i, '.files');
  const text = format({
    version,
    comment,
    inputs: inputs?.map((input) =>
      typeof input === 'string'
        ? portable(drops.keep(input, dropHome))
        : { ...input, path: portable(input.path) },
    ),
    edits: edits?.map((edit) =>
      'add' in edit ? { ...edit, add: portable(drops.keep(edit.add, dropHome)) } : edit,
    ),
    // Built over its own input, a project would make its edits a second time on the next run.
    output: output && !isInput(project, output) ? portable(output) : undefined,
    cache: cache && portable(cache),
    ...settings,
  });
  if (!isRescue) await assertOpensAtSize(Buffer.byteLength(text));
  const folder = new HardDiskSource(dirname(path), { writable: true });
  await folder.writeFile(`/${basename(path)}`, text).finally(() => folder.close());
}

export async function saveProject(
  work: Work,
  request: CallRequest<'saveProject'>,
  drops: Drops,
): Promise<void> {
  work.assertEditable();
  const path = typedPath(request.path).replace(/(\.json)?$/i, (extension) => extension || '.json');
  const isOwn = path === work.projectFile;
  const unused = unusedSettings(work).join(' and ');
  const losses = [
    ...(isOwn ? [] : lossOfFile(path)),
    ...(isOwn && work.isFileChanged
      ? [`Another program has changed “${work.name}”. Its changes will be lost.`]
      : []),
    ...(unused ? [`A .${work.settings.format} has no use for the ${unused}, which will not be saved.`] : []),
  ];
  assertAccepted(losses, request);
  await writeProject(work, path, drops);
  work.keepIn(path);
  work.markSaved();
  // The file may lie among the assets.
  if (!isOwn) await work.refresh();
}
