// Whatever a parser is given, it must give a result or a VfsError that names a cause. `npm run fuzz` runs this for longer.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Assets } from '../../engine/index.js';
import {
  DeflateFilter,
  FilteredSource,
  Glob,
  MemorySource,
  diff,
  loadVfs,
  openProject,
  openStorage,
  verify,
} from '../../index.js';
import { asarOf, flipped, pakOf, wadOf, zipOf } from '../support/foreign-archives.js';
import { layered } from '../support/sources.js';
import { collector, packed, prose, tempFolder } from '../support/trees.js';
import { RELEASE_TARGETS } from './release-targets.js';
import { mutate, mutateFiltered, mutateJpak, mutateJson, randomFrom } from './mutations.js';

const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const FEWEST_CASES = 300;
const LEAST_SHARE_TAKEN = 0.03;

const FILES = {
  'a.txt': 'plain',
  'Dir/b.txt': 'squeeze '.repeat(30),
  'Dir/sub/é': '',
  blocks: Buffer.alloc(140_000, 'ab'),
  'hollow/': '',
};
const DATA = prose(300);
const project = (path) => readFileSync(join(__dirname, '../..', path));

/** Runs a step whose failure is allowed, as long as it is a proper one. */
async function attempt(step) {
  try {
    return await step();
  } catch (error) {
    // EIO is what a slip in our own code, such as a TypeError, is wrapped as.
    if (error?.name !== 'VfsError' || error.code === 'EIO') throw error;
  }
}

async function readAll(source) {
  for (const path of [
    ...((await attempt(() => source.getFiles('', { recurse: true }))) ?? []),
    'DIR/B.TXT',
    'dir/SUB/É',
  ]) {
    await attempt(() => source.readFileSync(path));
    await attempt(() => source.open(path).read(70_000, 100));
  }
}

async function useArchive(bytes) {
  const storage = await openStorage(bytes, { secret: 'password' });
  await readAll(layered(storage));
  if (storage.info.listable) await verify(storage);
}

function asFile(name, use) {
  const folder = tempFolder({ 'assets/a.txt': '', 'mods/a/b.txt': '' });
  return (bytes) => (writeFileSync(join(folder, name), bytes), use(join(folder, name)));
}

const asAsset = (name) => async (bytes) => {
  const assets = new Assets(new MemorySource({ [name]: bytes }), { hotReload: false });
  (await assets.load(name)).release();
};

async function patch() {
  const output = collector();
  await diff(new MemorySource({ gone: '', 'Dir/old/c': '' }), new MemorySource(FILES), output);
  return output.bytes;
}

async function save() {
  const inner = new MemorySource();
  await new FilteredSource(inner, [new DeflateFilter()]).writeFile('save', FILES.blocks);
  return inner.readFileSync('save');
}

const XML = `<?xml version="1.0"?><!DOCTYPE VFS [<!ENTITY a "assets">]><VFS><DefinedPath Name="T" Path="t"/>
<FilesSource Type="Memory" Name="M" MountAt="m" Include="*.{a,b};c/**"><Filter Type="Deflate" Level="9"/></FilesSource>
<FilesSource Type="Memory" Name="\${NAME}&#65;&a;" Optional="true"><DefinedPath Name="S" Path='s\\t'/></FilesSource></VFS>`;

const PROJECT = JSON.stringify({
  version: 1,
  edits: [{ folder: 'a/b' }, { move: 'a', to: 'c' }, { delete: 'c/b' }],
  exclude: ['*.psd'],
  filters: [{ type: 'deflate', level: 9 }],
  rules: [{ pattern: '*.ogg', paths: ['c'], filters: [] }],
});

/** Each is what makes the sample, what uses a mutation of it, and what mutates it. */
const TARGETS = {
  jpak: [() => packed(new MemorySource(FILES)), useArchive, mutateJpak],
  patch: [patch, useArchive, mutateJpak],
  ...RELEASE_TARGETS,
  'filtered file': [
    save,
    async (bytes) => {
      const saves = new FilteredSource(new MemorySource({ save: bytes }), [new DeflateFilter()]);
      await readAll(saves);
      await saves.readFile('save');
    },
    mutateFiltered,
  ],
  zip: [
    () =>
      zipOf([
        { name: 'a', data: DATA },
        { name: 'Dir/b', data: DATA, method: 0 },
        { name: 'c', data: DATA, method: 9 },
      ]),
    useArchive,
  ],
  'zip64 with passwords': [
    () =>
      zipOf(
        [
          { name: 'a', data: DATA, password: 'password' },
          { name: 'b', data: DATA, password: 'password', aes: 128 },
        ],
        { zip64: true },
      ),
    useArchive,
  ],
  wad: [
    () =>
      wadOf([
        ['MAP01', ''],
        ['THINGS', 'things'],
        ['PLAYPAL', 'colours'],
      ]),
    useArchive,
  ],
  pak: [
    () =>
      pakOf([
        ['maps/e1.bsp', 'map'],
        ['a.cfg', 'bind'],
      ]),
    useArchive,
  ],
  asar: [() => asarOf({ 'a.txt': DATA, 'b.txt': 'b' }, { blockSize: 128 }), useArchive],
  tofupak: [() => packed(new MemorySource({ 'dir/b.txt': 'b', c: 'c' }), { format: 'tofupak' }), useArchive],
  configuration: [
    () => XML,
    asFile('game.xml', async (path) =>
      (await loadVfs(path, { variables: { NAME: 'n' }, onWarning() {} })).close(),
    ),
  ],
  'project file': [
    () => PROJECT,
    asFile('project.json', async (path) => {
      const { source, options } = await openProject(path);
      await packed(source, options);
    }),
    (bytes, random) => (random(4) ? mutateJson : mutate)(bytes, random),
  ],
  glob: [() => '{a,b{c,d}}/**/[!a-z]?*.png', (bytes) => new Glob(String(bytes)).matches('bc/x/y/1é.png')],
  mesh: [() => project('demo/Base/Models/gem.mesh.lua'), asAsset('a.mesh.lua')],
};

/** Fails on an improper error, and if too few mutations get past the checks at the door to test what is behind it. */
async function fuzz([makeSample, use, change = mutate], seconds = 0) {
  const sample = Buffer.from(await makeSample());
  await use(sample);
  const end = Date.now() + seconds * 1000;
  let [cases, taken] = [0, 0];
  for (; cases < FEWEST_CASES || Date.now() < end; cases++) {
    const seed = FIRST_SEED + cases;
    const bytes = await change(sample, randomFrom(seed));
    const wasTaken = await attempt(async () => (await use(bytes), true)).catch((cause) => {
      throw new Error(`Seed ${seed}: ${cause?.cause?.stack ?? cause?.stack}`);
    });
    if (wasTaken && !sample.equals(bytes)) taken++;
  }
  const summary = `${taken} of ${cases} mutations were parsed to the end`;
  if (taken < cases * LEAST_SHARE_TAKEN) throw new Error(`Only ${summary}.`);
  return summary;
}

test.each(Object.entries(TARGETS))(
  '%s',
  async (name, target) => {
    const summary = await fuzz(target, SECONDS / Object.keys(TARGETS).length);
    if (SECONDS > 0) process.stdout.write(`${name}: ${summary}\n`);
  },
  120_000 + SECONDS * 1000,
);

test.each([
  ['changes nothing', (bytes) => bytes],
  [
    'nearly always leaves a wrong checksum',
    (bytes, random) => (random(50) ? flipped(bytes, 20) : mutateJpak(bytes, random)),
  ],
])('a run fails if its mutation %s', async (_, change) => {
  const [makeSample, use] = TARGETS.jpak;
  await expect(fuzz([makeSample, use, change])).rejects.toThrow(/^Only \d of 300 mutations/);
});
