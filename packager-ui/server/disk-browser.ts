import { type Stats, existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { VfsError } from '../../index.js';
import type { DiskListing, Setup } from './protocol.js';

/** A path as people type and paste it, made absolute. Windows' "Copy as path" adds quotes. A URL is left alone. */
export function typedPath(text: string, from = '.'): string {
  const path = text.trim().replace(/^"(.*)"$/, '$1');
  if (/^https?:/i.test(path)) return path;
  if (existsSync(resolve(from, text))) return resolve(from, text);
  return resolve(
    from,
    path.replace(/^~(?=$|[/\\])/, () => homedir()),
  );
}

/** Broken links and files without permission are simply not offered. */
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function startingPlaces(): Setup['places'] {
  const drives = [...'CDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => ({
    label: `${letter}:`,
    path: `${letter}:\\`,
  }));
  return [
    { label: 'Working folder', path: process.cwd() },
    { label: 'Home', path: homedir() },
    ...['Desktop', 'Documents', 'Downloads'].map((label) => ({ label, path: join(homedir(), label) })),
    ...(sep === '/' ? [{ label: 'Computer', path: '/' }] : drives),
  ].filter(({ path }) => statOf(path)?.isDirectory());
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith('.'));
  } catch (cause) {
    throw new VfsError('EACCES', `The folder “${folder}” cannot be read. Check its permissions.`, { cause });
  }
}

/** For the file picker: the folder at a path, or the nearest one around it. */
export function browse(text: string, from?: string): DiskListing {
  const asked = typedPath(text, from);
  const stats = statOf(asked);
  let path = resolve(asked);
  while (!statOf(path)?.isDirectory() && dirname(path) !== path) path = dirname(path);

  const trail = [{ name: basename(path) || path, path }];
  for (let folder = dirname(path); folder !== trail[0].path; folder = dirname(folder)) {
    trail.unshift({ name: basename(folder) || folder, path: folder });
  }
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const entries = namesIn(path)
    .flatMap((name) => {
      const entry = statOf(join(path, name));
      return entry ? [{ name, path: join(path, name), isFolder: entry.isDirectory(), size: entry.size }] : [];
    })
    .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || compare(a.name, b.name));
  const type = !stats ? 'missing' : stats.isDirectory() ? 'folder' : 'file';
  return { path, trail, separator: sep, asked: { path: asked, type }, entries };
}
