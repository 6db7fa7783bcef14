import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

const ROOT = join(__dirname, '..');

describe.each(['esm', 'web', 'cjs'])('the source maps of dist/%s', (build) => {
  const folder = join(ROOT, 'dist', build);

  test('lead a stack trace to the lines of TypeScript', () => {
    const script = `import('./index.js').then(({ MemorySource }) => new MemorySource().readFileSync('missing'));`;
    const { stderr } = spawnSync(process.execPath, ['--enable-source-maps', '-e', script], {
      cwd: folder,
      encoding: 'utf8',
    });
    const lines = [...stderr.matchAll(/^ +at .*\((.*\.ts):(\d+):\d+\)$/gm)].map(
      ([, file, line]) => readFileSync(file, 'utf8').split('\n')[line - 1],
    );
    expect(lines).toContainEqual(expect.stringContaining('new VfsError('));
  });

  test('hold the TypeScript itself, which the package does not ship', () => {
    const maps = readdirSync(folder, { recursive: true }).filter((file) => /(?<!yauzl)\.js\.map$/.test(file));
    expect(maps.length).toBeGreaterThan(50);
    const wrong = maps.flatMap((map) => {
      const { sources, sourcesContent } = JSON.parse(readFileSync(join(folder, map), 'utf8'));
      return sources.filter((source, at) => {
        // What the build leaves of a module that it joins into core.js has no source.
        if (/^export \{.*\} from 'core';\n$/.test(sourcesContent[at])) return false;
        // The one library that is bundled into a module of ours.
        if (source.endsWith('/fossil-delta.js')) return false;
        const path = resolve(folder, map, '..', source);
        return (
          !path.endsWith('.ts') || !existsSync(path) || readFileSync(path, 'utf8') !== sourcesContent[at]
        );
      });
    });
    expect(wrong).toEqual([]);
  });
});
