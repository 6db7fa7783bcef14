import type { ValueNode } from '@humanwhocodes/momoa';
import { disk } from '#disk';
import { VfsError } from '../../lib/errors.js';
import { JsonFault } from '../../lib/json/json-fault.js';
import { parseJsonTree } from '../../lib/json/json-tree.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { decodeFile } from '../../lib/bytes/encodings.js';
import { unlessMissing } from '../../io/disk/file-system.js';

/** Refuses the slips of hand editing that are valid JSON. */
function refuseSlips(node: ValueNode, text: string): void {
  const written = ({ loc }: Pick<ValueNode, 'loc'>): string => text.slice(loc.start.offset, loc.end.offset);
  // "art\textures" has a tab in it.
  if (node.type === 'String' && /\\[bfnrt]/.test(written(node).replaceAll('\\\\', '')))
    throw new JsonFault('Write paths with "/", or double each backslash.', text, node.loc.start.offset);
  if (node.type === 'Array') for (const { value } of node.elements) refuseSlips(value, text);
  if (node.type !== 'Object') return;
  const keys = new Set<string>();
  for (const { name, value } of node.members) {
    const key = written(name);
    if (keys.has(key)) throw new JsonFault(`${key} is given twice. Keep one.`, text, name.loc.start.offset);
    keys.add(key);
    if (key !== '"comment"') refuseSlips(value, text);
  }
}

/** The JSON value in a project file, not yet checked. */
export function readProjectFile(path: string, limits: Limits): unknown {
  const stats = unlessMissing(() => disk.fs.statSync(path));
  if (!stats?.isFile()) throw new VfsError(stats ? 'EISDIR' : 'ENOENT', 'There is no such file.');
  enforceLimit(limits, 'configSize', stats.size);
  const text = decodeFile(disk.fs.readFileSync(path), 'utf8');
  if (text.trim() === '') throw new VfsError('ERR_VFS_CONFIG', 'The file is empty.');
  try {
    if (text.includes('\ufffd'))
      throw new JsonFault('The file is not in UTF-8. Save it as UTF-8.', text, text.indexOf('\ufffd'));
    refuseSlips(parseJsonTree(text, limits), text);
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    throw new VfsError('ERR_VFS_CONFIG', `Line ${error.line ?? 1}: ${error.message}`);
  }
  return JSON.parse(text);
}
