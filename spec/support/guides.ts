// Follows a page of the docs as its reader would, against the built package.
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, ROOT } from '../cli/command-line.js';
import { tempFolder, writeTree } from './trees.js';

/** The lines that a page's steps share: each stops at a failure, and has the secret that the first one exported. */
const PRELUDE =
  'set -e; PATH="$PWD/node_modules/.bin:$PATH"; export JADE_VFS_SECRET="$(cat game.key 2>/dev/null)"\n';

export const testWithShell = process.platform === 'win32' ? test.skip : test;

export function blocksOf(page) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```(\w+)[^\n]*\n(.*?)^```/gms)];
  return blocks.map(([, language, text]) => ({ language, text }));
}

/** A folder with these files, in which the package is installed. */
export function projectWith(files = {}) {
  const folder = tempFolder({ ...files, 'node_modules/.bin/': '' });
  symlinkSync(ROOT, join(folder, 'node_modules/jade-vfs'), 'junction');
  return folder;
}

/** A block that is a file has its name in a comment on its first line. */
export const saveBlock = (folder, { text }) => writeTree(folder, { [text.split(/\s/)[1]]: text });

/** Runs each `sh` block, and expects a `text` block to be what the last one printed. Any other block is a file. */
export function followGuide(page) {
  const cwd = projectWith();
  symlinkSync(BIN, join(cwd, 'node_modules/.bin/jade-vfs'));
  const blocks = blocksOf(page);
  expect(blocks.map(({ language }) => language)).toContain('text');

  let printed;
  for (const { language, text } of blocks) {
    if (language === 'sh') printed = execFileSync('sh', ['-c', PRELUDE + text], { cwd, encoding: 'utf8' });
    else if (language === 'text') expect(printed).toBe(text);
    else saveBlock(cwd, { text });
  }
}
