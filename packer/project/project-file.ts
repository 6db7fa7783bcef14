import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { decodeFile } from '../../lib/bytes/text.js';
import { unlessMissing } from '../../io/disk/file-system.js';

/** Text that is left open is one token too, or each quote in it would start a search to the line's end. */
const TOKEN = /"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?|[{}[\],:]|[^ \t\r\n{}[\],:]+/g;

/** Each token with the one after it, and the one two before, which for a value is its key. */
function* tokensOf(text: string): Generator<{ token: string; at: number; next: string; key: string }> {
  let [key, previous, token, at] = ['', '', '', 0];
  for (const { 0: next, index } of text.matchAll(TOKEN)) {
    if (token) yield { token, at, next, key };
    [key, previous, token, at] = [previous, token, next, index];
  }
  if (token) yield { token, at, next: '', key };
}

/** Finds the slips of hand editing, which `JSON.parse` reports without a line or not at all. */
function findSlip(text: string, limits: Limits): { at: number; advice: string } | undefined {
  const keysByDepth: Set<string>[] = [];
  for (const { token, at, next, key } of tokensOf(text)) {
    const isText = /^".*"$/s.test(token);
    if (token === '{' || token === '[') enforceLimit(limits, 'configDepth', keysByDepth.push(new Set()));
    if (token === '}' || token === ']') keysByDepth.pop();
    if (token.includes('\ufffd')) return { at, advice: 'The file is not in UTF-8. Save it as UTF-8.' };
    if (/^\/[/*]|^#/.test(token)) return { at, advice: 'JSON has no comments. Use a "comment" field.' };
    if (token === ',' && /^[\]}]/.test(next)) return { at, advice: `Remove the comma before "${next}".` };
    // "art\textures" is valid JSON, with a tab in it.
    const hasLoneBackslash = /\\(?!["/]|u[\da-f]{4})/i.test(token.replaceAll('\\\\', ''));
    if (isText && hasLoneBackslash && key !== '"comment"') {
      return { at, advice: 'Write paths with "/", or double each backslash.' };
    }
    if (!isText && !/^([{}[\],:]|true|false|null|-?\d[\d.eE+-]*)$/.test(token)) {
      return { at, advice: `${quote(token)} is not JSON. Text goes between straight double quotes.` };
    }
    if (!/^[{[,:]$/.test(token) && /^["{[]/.test(next))
      return { at, advice: 'A comma or a colon is missing.' };
    if (isText && next === ':') {
      if (keysByDepth.at(-1)?.has(token)) return { at, advice: `${token} is given twice. Keep one.` };
      keysByDepth.at(-1)?.add(token);
    }
  }
  return undefined;
}

/** The JSON value in a project file, not yet checked. */
export function readProjectFile(path: string, limits: Limits): unknown {
  const stats = unlessMissing(() => disk.fs.statSync(path));
  if (!stats?.isFile()) throw new VfsError(stats ? 'EISDIR' : 'ENOENT', 'There is no such file.');
  enforceLimit(limits, 'configSize', stats.size);
  const text = decodeFile(disk.fs.readFileSync(path), 'utf8');
  if (text.trim() === '') throw new VfsError('ERR_VFS_CONFIG', 'The file is empty.');
  const slip = findSlip(text, limits);
  if (slip) {
    const line = text.slice(0, slip.at).split(/\r\n?|\n/).length;
    throw new VfsError('ERR_VFS_CONFIG', `Line ${line}: ${slip.advice}`);
  }
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new VfsError('ERR_VFS_CONFIG', 'It is not whole JSON. Check that every { and [ is closed.', {
      cause,
    });
  }
}
