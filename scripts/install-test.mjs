// Installs the package as its users do, outside the checkout, and uses it there.
// `node scripts/install-test.mjs [tarball] [git]` runs the named ways, or both.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { entries, manifest, root } from './manifest.mjs';

const namesOf = (chosen) => chosen.map(({ name }) => name);
/** An integration may need an optional peer. All other entries must work without any. */
const integrations = entries.filter(({ source }) => source.startsWith('integrations/'));
const plainEntries = namesOf(entries.filter((entry) => !integrations.includes(entry)));

const env = { ...process.env, JADE_VFS_SECRET: `hex:${'0123456789abcdef'.repeat(4)}` };
// Inside a git hook these would point every git command back at the checkout.
for (const name of ['GIT_DIR', 'GIT_INDEX_FILE', 'GIT_WORK_TREE']) delete env[name];

function run(cwd, program, ...args) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && program === 'npm';
  const options = { cwd, env, shell, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const { status, stdout, error } = spawnSync(program, shell ? args.map((arg) => `"${arg}"`) : args, options);
  if (status === 0) return stdout;
  throw error ?? new Error(`"${program} ${args.join(' ')}" failed in ${cwd}.\n${stdout}`);
}

/** A copy of the checkout as git would see it, edits included, so that building leaves the real dist/ alone. */
function copyCheckout(folder) {
  const files = run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter(
    (name) => name && name !== 'node_modules' && existsSync(join(root, name)),
  )) {
    cpSync(join(root, file), join(folder, file));
  }
}

/** Each way turns a copy of the checkout into an argument for `npm install`. */
const WAYS = {
  tarball(copy) {
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'), 'junction');
    run(copy, 'npm', 'pack', '--loglevel=error');
    const tarball = join(copy, `${manifest.name}-${manifest.version}.tgz`);
    const typed = entries.map(({ name }) => name.replace(manifest.name, '.'));
    run(copy, 'npm', 'exec', '--no', '--', 'publint', 'run', '--strict', tarball);
    // The entries for engines and Vite are ES modules only, as those are. `checkScripts` requires the others.
    const flags = [
      '--no-definitely-typed',
      '--ignore-rules',
      'cjs-resolves-to-esm',
      '--entrypoints',
      ...typed,
    ];
    run(copy, 'npm', 'exec', '--no', '--', 'attw', tarball, ...flags);
    return tarball;
  },
  git(copy) {
    const settings = [
      'user.name=install-test',
      'user.email=install-test@example.invalid',
      'commit.gpgsign=false',
    ];
    run(copy, 'git', 'init', '--quiet');
    run(copy, 'git', 'add', '--all');
    run(
      copy,
      'git',
      ...settings.flatMap((setting) => ['-c', setting]),
      'commit',
      '--quiet',
      '--message=Snapshot',
    );
    return `git+${pathToFileURL(copy)}`;
  },
};

/** A game that reads through XML, and then names what each entry exports. `load` is `import` or `require`. */
const gameUsing = (load) => `
async function main() {
  const { loadVfs } = await ${load}('jade-vfs');
  const vfs = await loadVfs('game.xml', { secrets: { GAME_KEY: process.env.JADE_VFS_SECRET } });
  const texts = [vfs.readFileSync('TEXT\\\\Hello.txt', 'utf8'), await vfs.readFile('zipped/text/hello.txt', 'utf8')];
  await vfs.close();
  const exported = {};
  for (const entry of ${JSON.stringify(plainEntries)}) exported[entry] = Object.keys(await ${load}(entry)).sort();
  console.log(JSON.stringify({ texts, exported }));
}
main();
`;

const CONFIGURATION = `<VFS>
  <FilesSource Type="Storage" Path="base.jpak" Secret="GAME_KEY"/>
  <FilesSource Type="Storage" Path="base.zip" MountAt="zipped"/>
</VFS>`;

const TYPED_GAME = `
import { type Bytes, Vfs, openStorage } from 'jade-vfs';
${plainEntries.map((entry, number) => `export * as entry${number} from '${entry}';`).join('\n')}

export async function read(path: string): Promise<[string, Bytes]> {
  const vfs = new Vfs();
  vfs.mount(await openStorage('base.jpak', { secret: 'a password' }));
  // @ts-expect-error If the declarations were missing, anything would pass.
  vfs.readFileSync(42);
  return [vfs.readFileSync(path, 'utf8'), await vfs.readFile(path)];
}
`;

const HELLO = 'Hello from the archive. '.repeat(20);

function createProject(project) {
  mkdirSync(join(project, 'assets/text'), { recursive: true });
  const files = {
    'package.json': JSON.stringify({ name: 'game', private: true }),
    'assets/text/hello.txt': HELLO,
    'game.xml': CONFIGURATION,
    'game.mjs': gameUsing('import'),
    'game.cjs': gameUsing('require'),
    'typed.mts': TYPED_GAME,
    'typed.cts': TYPED_GAME,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
}

function checkCommand(project) {
  const jadeVfs = (...args) => run(project, 'npm', 'exec', '--no', '--', 'jade-vfs', ...args);
  assert.equal(jadeVfs('--version').trim(), manifest.version);
  assert.equal(
    JSON.parse(jadeVfs('pack', 'assets', '-o', 'base.jpak', '--encrypt', '--json')).encrypted,
    true,
  );
  jadeVfs('pack', 'assets', '-o', 'base.zip', '--format', 'zip');
}

function checkScripts(project) {
  const play = (...args) => JSON.parse(run(project, process.execPath, ...args));
  const imported = play('game.mjs');
  assert.deepEqual(imported.texts, [HELLO, HELLO]);
  for (const entry of plainEntries)
    assert.notDeepEqual(imported.exported[entry], [], `${entry} exports nothing.`);
  assert.deepEqual(play('game.cjs'), imported);
  // Where require() can load ES modules it does, and then only this flag reaches the CommonJS build.
  if (process.features.require_module) {
    assert.deepEqual(play('--no-experimental-require-module', 'game.cjs'), imported);
  }
}

/**
 * The project has no @types packages, as a browser game has none, and a game for Node has no DOM library. node16 is the mode that cannot require() ESM, and
 * node10 the one that reads no `exports`.
 */
function checkTypes(project) {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const flags = ['--noEmit', '--strict', '--exactOptionalPropertyTypes', '--target', 'es2022'];
  run(project, process.execPath, tsc, ...flags, '--module', 'node16', 'typed.mts', 'typed.cts');
  const older = ['--module', 'commonjs', '--moduleResolution', 'node10', '--ignoreDeprecations', '6.0'];
  run(project, process.execPath, tsc, ...flags, ...older, 'typed.cts');
  const withoutDom = ['--lib', 'es2022', '--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  run(project, process.execPath, tsc, ...flags, '--module', 'node16', ...withoutDom, 'typed.mts');
}

/** Runs last, since it lends the project the checkout's copies of the optional peers. */
function checkIntegrations(project) {
  for (const peer of Object.keys(manifest.peerDependencies)) {
    const link = join(project, 'node_modules', peer);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(join(root, 'node_modules', peer), link, 'junction');
  }
  for (const { name, builds } of integrations) {
    for (const load of builds.has('cjs') ? ['import', 'require'] : ['import']) {
      // PixiJS reads `navigator` on import, and Node 20 has none.
      const script = `globalThis.navigator ??= { userAgent: '' };
        Promise.resolve(${load}('${name}')).then((all) => console.log(Object.keys(all).join()))`;
      assert.notEqual(run(project, process.execPath, '-e', script).trim(), '', `${name} exports nothing.`);
    }
  }
}

for (const way of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
  assert.ok(Object.hasOwn(WAYS, way), `Name "tarball" or "git", not "${way}".`);
  const folder = mkdtempSync(join(tmpdir(), `jade-vfs-${way}-`));
  const [copy, project] = [join(folder, 'checkout'), join(folder, 'game')];
  copyCheckout(copy);
  createProject(project);
  run(
    project,
    'npm',
    'install',
    '--no-audit',
    '--no-fund',
    '--prefer-offline',
    '--loglevel=error',
    WAYS[way](copy),
  );
  checkCommand(project);
  checkScripts(project);
  checkTypes(project);
  checkIntegrations(project);
  // After a failure the folder stays, to be looked at.
  rmSync(folder, { recursive: true });
  console.log(`Installed from ${way}: the command, import, require and the types all work.`);
}
