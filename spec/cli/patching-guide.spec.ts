import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeTree } from '../support/trees.js';
import { BIN, ROOT } from './command-line.js';

/** The lines that a page's steps share: each stops at a failure, and has the secret that the first one exported. */
const PRELUDE =
  'set -e; PATH="$PWD/node_modules/.bin:$PATH"; export JADE_VFS_SECRET="$(cat game.key 2>/dev/null)"\n';

(process.platform === 'win32' ? test.skip : test)(
  'the guide to patching runs as written, and prints what it says',
  () => {
    const cwd = tempFolder({ 'node_modules/.bin/': '' });
    symlinkSync(ROOT, join(cwd, 'node_modules/jade-vfs'));
    symlinkSync(BIN, join(cwd, 'node_modules/.bin/jade-vfs'));
    const blocks = [
      ...readFileSync(join(ROOT, 'docs/patching.md'), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms),
    ];
    expect(blocks.map(([, language]) => language)).toContain('text');

    let printed;
    for (const [, language, text] of blocks) {
      if (language === 'sh') printed = execFileSync('sh', ['-c', PRELUDE + text], { cwd, encoding: 'utf8' });
      else if (language === 'text') expect(printed).toBe(text);
      // Any other block is a file, and its first line is a comment with its name.
      else writeTree(cwd, { [text.split(/\s/)[1]]: text });
    }
  },
);
