// `npm run test:quick`: the specs that stay in one process. It goes by imports, so a new spec needs no entry here.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import whole from '../jest.config.js';
import { root } from './manifest.mjs';

const folder = join(root, 'spec');
const STARTS_PROGRAMS = ['node:child_process', 'playwright-core'];

/** Whether a spec, or a helper of it, starts a program or a browser. */
function startsPrograms(file, seen = new Set()) {
  if (seen.has(file) || !file.startsWith(folder) || !existsSync(file)) return false;
  seen.add(file);
  return [...readFileSync(file, 'utf8').matchAll(/ from '(.*)';$/gm)].some(([, name]) =>
    name.startsWith('.')
      ? startsPrograms(join(file, '..', name.replace(/\.js$/, '.ts')), seen)
      : STARTS_PROGRAMS.includes(name),
  );
}

const testMatch = readdirSync(folder, { recursive: true })
  .map((name) => join(folder, name))
  .filter((file) => /\.spec\.[jt]s$/.test(file) && !startsPrograms(file))
  .map((file) => `<rootDir>/${relative(root, file).replaceAll(sep, '/')}`)
  // Those try thousands of cases each.
  .filter((file) => !file.includes('/spec/reliability/'));

export default { ...whole, rootDir: root, testMatch };
