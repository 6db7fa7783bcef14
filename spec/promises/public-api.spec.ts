import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const linesOf = (text) => text.trim().split(/\r?\n/);

// Additions pass. `node scripts/public-api.mjs --record` makes promises of them too.
test('every export, member, command, flag and XML attribute on record is still there, in a form that fits', () => {
  const script = join(__dirname, '../../scripts/public-api.mjs');
  const present = new Set(
    linesOf(execFileSync(process.execPath, [script], { encoding: 'utf8', maxBuffer: Infinity })),
  );
  const promised = linesOf(readFileSync(join(__dirname, 'public-api.txt'), 'utf8'));
  expect(promised).toContain('jade-vfs exports the value loadVfs');
  expect(promised.filter((fact) => !present.has(fact))).toEqual([]);
});
