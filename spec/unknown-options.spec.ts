import * as engine from '../engine/index.js';
import * as jade from '../index.js';
import libarchive from '../integrations/libarchive/index.js';
import { JPath } from '../jpath/index.js';
import { checkSource } from '../testing/index.js';
import { failureOf, tempFolder } from './support/trees.js';

const memory = () => new jade.MemorySource({ 'a.txt': 'a' });
const output = () => `${tempFolder()}/out.jpak`;
const method = (name, ...leading) => [name, (options) => memory()[name](...leading, options)];

async function packed() {
  const path = output();
  await jade.pack(memory(), path);
  return path;
}

const CALLS = Object.fromEntries([
  ...[
    'openStorage',
    'loadVfs',
    'openSource',
    'openMods',
    'openProject',
    'verify',
    'openIndexedDb',
    'openDevServer',
  ].map((name) => [name, (options) => jade[name](output(), options)]),
  ...[
    'getFiles',
    'findFile',
    'readFile',
    'readFileSync',
    'readMerged',
    'openWrite',
    'remove',
    'preload',
    'unload',
    'prefetch',
    'downloadSize',
  ].map((name) => method(name, 'a.txt')),
  method('getFile', '', 'a.txt'),
  method('writeFile', 'a.txt', 'b'),
  method('watch', '', () => {}),
  ...Object.entries({
    readFiles: (options) => memory().readFiles('a.txt', options).next(),
    pack: (options) => jade.pack(memory(), output(), options),
    diff: (options) => jade.diff(memory(), memory(), output(), options),
    compare: (options) => jade.compare(memory(), memory(), options),
    extract: (options) => jade.extract(memory(), tempFolder(), options),
    pull: (options) => jade.pull(output(), output(), options),
    checkPatches: (options) => jade.checkPatches(new jade.Vfs(), options),
    mount: (options) => new jade.Vfs().mount(memory(), options),
    async details(options) {
      await using archive = await jade.openStorage(await packed());
      await archive.details('a.txt', options);
    },
    async rescan(options) {
      await using mods = await jade.openMods(tempFolder());
      await mods.rescan(options);
    },
    toText: (options) => jade.toText(new Uint8Array(), options),
    toReadableStream: (options) => jade.toReadableStream(memory().open('a.txt'), options),
    createObjectUrls: (options) => jade.createObjectUrls(memory(), 'a.txt', options),
    createRequestHandler: (options) => jade.createRequestHandler(memory(), options),
    serveThroughWorker: (options) => jade.serveThroughWorker(memory(), options),
    'new Vfs': (options) => new jade.Vfs(options),
    'new MemorySource': (options) => new jade.MemorySource({}, options),
    'new HardDiskSource': (options) => new jade.HardDiskSource(tempFolder(), options),
    'new FilteredSource': (options) => new jade.FilteredSource(memory(), [], options),
    'new DeflateFilter': (options) => new jade.DeflateFilter(options),
    'new Glob': (options) => new jade.Glob('*', options),
    'new HttpCache': (options) => new jade.HttpCache(memory(), options),
    'new Assets': (options) => new engine.Assets(memory(), options),
    load: (options) => new engine.Assets(memory()).load('a.txt', options),
    loadGroup: (options) => new engine.Assets(memory()).loadGroup(['a.txt'], options),
    'new LuaState': (options) => new engine.LuaState(memory(), options),
    luaLoader: engine.luaLoader,
    installRequire: (options) => engine.installRequire({}, memory(), options),
    connectToPackager: (options) => engine.connectToPackager(memory(), undefined, options),
    JPath: (options) => new JPath(memory()).findFile('a.txt', options),
    libarchive,
    checkSource: (options) => checkSource(memory(), {}, options),
  }),
]);

test.each([
  ...Object.keys(CALLS).map((call) => [
    call,
    { singal: 1 },
    `no option "singal" for ${call}. Did you mean "signal"?`,
  ]),
  ['openStorage', { publicKeys: ['key'] }, 'Did you mean "publicKey"?'],
  ['pack', { sign: 'key' }, 'Did you mean "signingKey"?'],
  ['pack', { password: 'sesame' }, 'Did you mean "secret"?'],
  ['pack', { excludes: '*.psd' }, 'Did you mean "exclude"?'],
  ['pack', { rules: [{ pattern: '*', filter: [] }] }, 'Did you mean "filters"?'],
  ['getFile', { recursive: true }, 'Did you mean "recurse"?'],
  ['new HardDiskSource', { secret: 'sesame' }, 'no effect'],
  ['mount', { publicKey: 'key' }, 'no effect'],
  ['createRequestHandler', { exclude: 'saves' }, 'no effect'],
  ['writeFile', { encoding: 'base64' }, 'no effect'],
  ['writeFile', 'base64', 'Options go in an object'],
])('%s refuses %j', async (call, options, advice) => {
  const failure = await failureOf(async () => CALLS[call](options));
  expect(failure).toMatchObject({ code: 'EINVAL', message: expect.stringContaining(advice) });
});

test('one object of options serves several calls', async () => {
  const options = { secret: jade.generateKey(), exclude: '*.psd', force: true, limits: {} };
  const path = output();
  await jade.pack(memory(), path, options);
  await using archive = await jade.openStorage(path, options);
  expect(await archive.readFile('a.txt', 'utf8')).toBe('a');
});
