import { spawnSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tempFolder } from './support/trees.js';

const ROOT = join(__dirname, '..');

/** Runs Node in a project that has our settings and scripts, and only these source files. */
function runOn(files, ...args) {
  const cwd = tempFolder(files);
  for (const name of ['scripts', 'package.json', 'tsconfig.json', 'eslint.config.js'])
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
}

test('ESLint refuses each import that points the wrong way, and no other', () => {
  const wrong = {
    'lib/a.ts': `import '../filters/a.js';`,
    'lib/b.ts': `import 'node:fs';`,
    'io/a.ts': `export type A = import('../formats/a.js').A;`,
    'sources/a.ts': `await import('../index.js');`,
    'packer/a.ts': `export * from '../serving/local/a.js';`,
    'integrations/pixi/a.ts': `import '../../lib/a.js';`,
    'integrations/pixi/b.ts': `import '../three/a.js';`,
    'jpath/a.ts': `import '#disk';`,
    'packager-ui/server/a.ts': `import '../../cli/a.js';`,
  };
  const right = {
    'formats/a.ts': `import '../filters/a.js'; import '#zlib';`,
    'cli/a.ts': `import '../packager-ui/server/a.js'; import '../serving/local/a.js'; import 'node:fs';`,
    'integrations/vite/a.ts': `import '../../index.js'; import '../../engine/index.js'; import './b.js';`,
    'packager-ui/page/a/b.ts': `import '../filters/a.js';`,
  };
  const files = { ...wrong, ...right };
  const { stdout } = runOn(
    files,
    'node_modules/eslint/bin/eslint.js',
    '--format=json',
    ...Object.keys(files),
  );
  const refused = JSON.parse(stdout).filter(({ errorCount }) => errorCount > 0);
  expect(refused.map(({ source }) => source).sort()).toEqual(Object.values(wrong).sort());
});

test('a cycle of runtime imports fails the build', () => {
  const files = { 'a.js': `import './b.js'; console.log(1);`, 'b.js': `import './a.js'; console.log(2);` };
  const script = `
    const { build } = await import('rolldown');
    const { javaScript } = await import(${JSON.stringify(pathToFileURL(join(ROOT, 'rolldown.config.mjs')))});
    await build({ ...javaScript[0], input: './a.js', cwd: process.cwd(), write: false });`;
  const { status, stderr } = runOn(files, '--input-type=module', '-e', script);
  expect([status, stderr]).toEqual([1, expect.stringContaining('Circular dependency')]);
});
