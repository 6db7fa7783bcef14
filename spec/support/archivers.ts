import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { rar4, rar5 } from './rar.js';
import { tempFolder } from './trees.js';

const hasAll = ['7z', 'tar', 'xz', 'bzip2'].every((program) => !spawnSync(program, ['--help']).error);

/** The command lines are those of Linux. There, with CI set, a missing program is a failure. */
export const describeWithArchivers =
  process.platform === 'linux' && (hasAll || process.env.CI) ? describe : describe.skip;

/** Runs a command line in a folder, and gives the file that it writes in place of OUT. */
export function archiveBy(line, cwd, names = ['.']) {
  const output = `${tempFolder()}/archive.out`;
  const [program, ...args] = line.split(' ').map((word) => (word === 'OUT' ? output : word));
  execFileSync(program, [...args, ...names], { cwd, env: { ...process.env, LC_ALL: 'C.UTF-8' } });
  return readFileSync(output);
}

const by = (line) => (files) => archiveBy(line, tempFolder(files), Object.keys(files));

/** Each makes an archive from a record of path to text or bytes. */
export const ARCHIVERS = {
  '7z': by('7z a -t7z OUT'),
  'stored 7z': by('7z a -t7z -m0=copy OUT'),
  'RAR 4': rar4,
  'RAR 5': rar5,
  tar: by('tar -cf OUT'),
  'pax tar': by('tar --format=pax -cf OUT'),
  'tar.gz': by('tar -czf OUT'),
  'tar.xz': by('tar -cJf OUT'),
  'tar.bz2': by('tar -cjf OUT'),
  'ZIP with LZMA': by('7z a -tzip -mm=lzma OUT'),
  'ZIP with bzip2': by('7z a -tzip -mm=bzip2 OUT'),
  'ZIP with xz': by('7z a -tzip -mm=xz OUT'),
  'ZIP with PPMd': by('7z a -tzip -mm=ppmd OUT'),
};
