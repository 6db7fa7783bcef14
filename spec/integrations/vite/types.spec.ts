import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { run, succeed } from '../../cli/command-line.js';
import { tempFolder, writeTree } from '../../support/trees.js';
import { build, viteProject } from '../../support/vite.js';

const GAME = {
  'game.xml':
    '<VFS><FilesSource Type="HardDisk" Path="assets"><DefinedPath Name="Art" Path="art"/></FilesSource></VFS>',
  'assets/art/hero.png': '',
  "assets/it's */ ${odd}.txt": '',
  'assets/.DS_Store': '',
};
const PATHS = ['Art:hero.png', 'art/hero.png', "it's */ ${odd}.txt"];

/** What an editor makes of `game.ts`: the lines that have errors, and what it offers after a text. */
function editorOf(project, declaration, lines) {
  const text = lines.join('\n');
  const [file, ...others] = ['game.ts', declaration].map((name) => join(project, name).replaceAll('\\', '/'));
  writeTree(project, { 'game.ts': text });
  const service = ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getScriptFileNames: () => [file, ...others],
    getScriptVersion: () => '1',
    getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(ts.sys.readFile(name) ?? ''),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getCompilationSettings: () => ({
      strict: true,
      module: ts.ModuleKind.Preserve,
      target: ts.ScriptTarget.ES2022,
      types: [],
    }),
  });
  return {
    faults: service
      .getSemanticDiagnostics(file)
      .map(({ start }) => lines[text.slice(0, start).split('\n').length - 1]),
    offersAfter: (start) =>
      service
        .getCompletionsAtPosition(file, text.indexOf(start) + start.length, {})
        .entries.map(({ name }) => name.replaceAll('\\', ''))
        .sort(),
  };
}

test("the plugin's declaration completes paths, and refuses a misspelt one only in asset()", async () => {
  const project = viteProject(`'game.xml'`, GAME);
  await build(project);
  const wrong = [`asset('art/hreo.png');`, `const bytes: number = await vfs.readFile('art/hero.png');`];
  const { faults, offersAfter } = editorOf(project, 'jade-vfs-env.d.ts', [
    `import { asset, openVfs } from 'virtual:jade-vfs';`,
    `const vfs = await openVfs({ onProgress: ({ loaded }) => loaded.toFixed() });`,
    `const text: string = await vfs.readFile('saves/1.json', 'utf8');`,
    `const hero: Uint8Array = await vfs.readFile(asset('Art:hero.png'));`,
    ...wrong,
  ]);
  expect(faults).toEqual(wrong);
  for (const start of [`asset('`, `text: string = await vfs.readFile('`])
    expect(offersAfter(start)).toEqual(PATHS);
});

test('jade-vfs types declares the same paths without Vite', async () => {
  const folder = tempFolder(GAME);
  await succeed(folder, 'types game.xml -o src/paths.d.ts');
  const wrong = `'hero.png' satisfies AssetPath;`;
  const { faults, offersAfter } = editorOf(folder, 'src/paths.d.ts', [
    `import type { AssetPath } from './src/paths.js';`,
    `const hero: AssetPath = 'art/hero.png';`,
    wrong,
  ]);
  expect([faults, offersAfter(`AssetPath = '`)]).toEqual([[wrong], PATHS]);
  expect((await succeed(folder, 'types game.xml')).stdout).toBe(
    readFileSync(join(folder, 'src/paths.d.ts'), 'utf8'),
  );
});

test("jade-vfs types replaces its own file, and never the user's", async () => {
  const folder = tempFolder({ 'empty/': '', 'assets/a.txt': '', 'main.ts': 'my game' });
  await succeed(folder, 'types assets -o paths.d.ts');
  await succeed(folder, 'types empty -o paths.d.ts');
  expect(readFileSync(join(folder, 'paths.d.ts'), 'utf8')).toContain('AssetPath = never;');
  expect((await run(folder, 'types assets -o main.ts --json')).json.error.code).toBe('EEXIST');
  expect(readFileSync(join(folder, 'main.ts'), 'utf8')).toBe('my game');
});
