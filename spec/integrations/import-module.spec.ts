// A zipped mod's JavaScript, imported through the built package: in Node, as ESM and as CommonJS, and in Chromium.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { MemorySource } from '../../index.js';
import { watch } from '../cli/command-line.js';
import { PROJECT_ROOT, bundleForBrowser, describeWithNginx, useBrowser } from '../support/browser.js';
import { projectWith } from '../support/guides.js';
import { useSite } from '../support/site.js';
import { packed } from '../support/trees.js';

const MOD = {
  'scripts/main.js': `#!/usr/bin/env node
    import { count, bump } from './lib/Counter.js';
    import * as again from '/scripts/lib/counter.js?v=2';
    import stats from '../data/stats.json' with {
      type: 'json' };
    export * from "./lib/a%20b.js";
    export { isEven } from './cycle/even.js';
    // import './not/there.js';
    export const text = "import './not/there.js'";
    bump()
    import.meta.url;
    export const live = [count, again.count], health = stats.health;
    export const icon = new URL('../icon.png', import.meta.url).pathname;
    export const level = async (number) => (await import(\`./levels/\${number}.js\`)).default;
    export const foreign = async () => (await import('data:text/javascript,export default 7')).default;
    export const fail = () => { throw new Error('Line 16'); };`,
  'scripts/lib/counter.js': '\ufeffexport let count = 0; export const bump = () => count++;',
  'scripts/lib/a b.js': 'export const late = await Promise.resolve("läte");',
  'scripts/cycle/even.js': `import { isOdd } from './odd.js'; export function isEven(n) { return n === 0 || isOdd(n - 1); }`,
  'scripts/cycle/odd.js': `import { isEven } from './even.js'; isEven(0); export const isOdd = (n) => n > 0 && isEven(n - 1);`,
  'scripts/levels/1.js': `import { count } from '../lib/counter.js'; export default count;`,
  'data/stats.json': '{ "health": 9 }',
  'broken/missing.js': `import './gone.js';`,
  'broken/syntax.js': `\n\nexport const a = 'open;`,
  'broken/deep.js': `import '../scripts/typo.js';`,
  'scripts/typo.js': `export const a = 1;\nlet b = = 2;`,
  'broken/parses.js': `throw new SyntaxError('its own');`,
  'api.js': `import api, { spawned, spawn } from 'game:api';
    spawn('orc');
    export const shared = [api, spawned, (await import('game:api')).default];`,
  'broken/export.js': `import { nothing } from '../scripts/lib/counter.js';`,
  'broken/outside.js': `import '../../secret.js';`,
  'broken/throws.js': `throw new RangeError('its own');`,
};

/** Runs wherever `jade` and `importModule` are. It is text, since Jest would turn its imports into `require`. */
const SCENARIO = `async (zip) => {
  const [vfs, edits] = [new jade.Vfs(), new jade.MemorySource()];
  vfs.mount(edits);
  vfs.mount(await jade.openStorage(zip, { name: 'Orcs' }));
  vfs.definePath('Scripts', 'scripts');
  const load = (path) => importModule(vfs, path);
  const [mod, twin] = await Promise.all([load('scripts/main.js'), load('/SCRIPTS/main.js')]);
  const { live, health, icon, late, text } = mod;
  const result = { live, health, icon, late, text, once: mod === twin && mod === (await load('scripts/main.js')) };
  result.cycle = [mod.isEven(4), mod.isEven(5)];
  result.dynamic = [await mod.level(1), await mod.foreign(), await mod.level(2).catch(({ code }) => code)];
  result.defined = (await load('Scripts:cycle/odd.js')).isOdd(3);
  try { mod.fail(); } catch ({ stack }) { result.stack = /scripts\\/main.js:\\d+/.exec(stack)?.[0]; }

  await edits.writeFile('data/stats.json', '{ "health": 10 }');
  const edited = await load('scripts/main.js');
  result.edited = [edited.health, edited.live, edited.isEven === mod.isEven];

  const [api, other] = [1, 2].map(() => { const spawned = []; return { spawned, spawn: (name) => spawned.push(name) }; });
  const given = (object) => importModule(vfs, 'api.js', { imports: { 'game:api': object } });
  const [{ shared }] = [await given(api), await given(api), await given(other)];
  result.imports = [shared[0] === api, shared[1] === api.spawned, shared[2] === api, api.spawned, other.spawned];
  result.refused = await given('text').catch(({ code }) => code);

  result.errors = {};
  for (const { name, path } of vfs.list('broken'))
    result.errors[name] = await load(path).catch((error) => (error.code ?? error.name) + ' ' + error.message);
  await edits.writeFile('broken/gone.js', '');
  result.mended = Object.keys(await load('broken/missing.js'));
  return result;
}`;

const EXPECTED = {
  live: [1, 1],
  health: 9,
  icon: '/icon.png',
  late: 'läte',
  text: "import './not/there.js'",
  once: true,
  cycle: [true, false],
  dynamic: [1, 7, 'ENOENT'],
  defined: true,
  stack: 'scripts/main.js:16',
  edited: [10, [2, 2], true],
  imports: [true, true, true, ['orc'], ['orc']],
  refused: 'EINVAL',
  errors: {
    'deep.js': expect.stringMatching(/^EINVAL Cannot import "scripts\/typo\.js" from "Orcs".* line 2/),
    'parses.js': 'SyntaxError its own',
    'missing.js': expect.stringMatching(/^ENOENT Cannot import "\.\/gone\.js" from "broken\/missing\.js"/),
    'syntax.js': expect.stringMatching(/^EINVAL Cannot import "broken\/syntax\.js".* line 3/),
    'export.js': expect.stringMatching(/^SyntaxError .*scripts\/lib\/counter\.js.*nothing/),
    'outside.js': expect.stringMatching(/^EINVAL .*leaves the root/),
    'throws.js': 'RangeError its own',
  },
  mended: [],
};

const zipped = () => packed(new MemorySource(MOD), { format: 'zip' });
const NODES = [process.execPath, ...(process.env.JADE_VFS_NODES ?? '').split(delimiter).filter(Boolean)];

describe.each(NODES)('in %s', (node) => {
  const run = async (name, files) => {
    const folder = projectWith(files);
    const { stderr, stdout } = await watch(node, [join(folder, name)]).ended;
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  };

  test.each([
    ['game.mjs', `import * as jade from 'jade-vfs'; import { importModule } from 'jade-vfs/fs';`],
    ['game.cjs', `const jade = require('jade-vfs'), { importModule } = require('jade-vfs/fs');`],
  ])('%s imports a zipped mod', async (name, imports) => {
    const program = `${imports} (${SCENARIO})(process.argv[1] + '.zip').then((all) => console.log(JSON.stringify(all)));`;
    expect(await run(name, { [name]: program, [`${name}.zip`]: await zipped() })).toEqual(EXPECTED);
  });

  test("a module shares the game's packages, and two sources share no modules", async () => {
    const program = `
      import { MemorySource } from 'jade-vfs';
      import { importModule } from 'jade-vfs/fs';
      import { mods } from 'game-api';
      const text = "import { mods } from 'game-api'; import { EOL } from 'node:os'; mods.push(typeof EOL);";
      for (const _ of [1, 2]) await importModule(new MemorySource({ 'main.js': text }), 'main.js');
      console.log(JSON.stringify(mods));`;
    const files = {
      'game.mjs': program,
      'node_modules/game-api/package.json': '{ "type": "module", "exports": "./api.js" }',
      'node_modules/game-api/api.js': 'export const mods = [];',
    };
    expect(await run('game.mjs', files)).toEqual(['string', 'string']);
  });
});

const hasVfs = (node) => spawnSync(node, ['--experimental-vfs', '-e', 'require("node:vfs")']).status === 0;
const nodeWithVfs = NODES.find(hasVfs);

(nodeWithVfs ? test : test.skip)('the recipe for node:vfs lets require read an archive', async () => {
  const docs = readFileSync(join(PROJECT_ROOT, 'docs/api.md'), 'utf8');
  const recipe = /```\w+\n([^`]*'node:vfs'[^]*?)```/.exec(docs)[1];
  const scripts = {
    'main.js': 'module.exports = require("./stats.json").health + require("dice");',
    'stats.json': '{ "health": 9 }',
    'node_modules/dice/index.js': 'module.exports = 6;',
  };
  const archive = await packed(new MemorySource(scripts));
  const cwd = projectWith({ 'game.mjs': `${recipe}\nconsole.log(main);`, 'scripts.jpak': archive });
  expect(String(spawnSync(nodeWithVfs, ['--experimental-vfs', 'game.mjs'], { cwd }).stdout)).toBe('15\n');
});

describeWithNginx('in Chromium', () => {
  const browser = useBrowser();
  const site = useSite();
  const IMPORTS = `import * as jade from 'jade-vfs'; import { createFs, importModule } from 'jade-vfs/fs';`;
  beforeAll(async () => site.write({ 'mod.zip': await zipped() }));

  async function resultOf(name, script) {
    await site.addPage(name, script);
    const page = await browser.newPage(new URL(`${name}.html`, site.url).href);
    return (await page.waitForFunction('window.result')).jsonValue();
  }

  test('a page imports a zipped mod', async () => {
    const script = `${IMPORTS} window.result = await (${SCENARIO})('/mod.zip').catch(String);`;
    expect(await resultOf('mod', script)).toEqual(EXPECTED);
  });

  test('a worker imports modules, and says what it cannot do', async () => {
    const worker = `${IMPORTS}
      const mod = await jade.openStorage(new URL('/mod.zip', location.href));
      const cycle = await importModule(mod, 'scripts/cycle/odd.js').catch(({ code, message }) => code + message);
      const fs = await (async () => createFs(mod))().catch(({ code }) => code);
      postMessage([(await importModule(mod, 'scripts/levels/1.js')).default, cycle, fs]);`;
    await bundleForBrowser(worker, site.folder, 'worker');
    const page = `new Worker('worker.js', { type: 'module' }).onmessage = ({ data }) => (window.result = data);`;
    expect(await resultOf('with-worker', page)).toEqual([
      0,
      expect.stringMatching(/^ERR_VFS_UNSUPPORTED.*odd\.js is part of a cycle/),
      'ERR_VFS_UNSUPPORTED',
    ]);
  });
});
