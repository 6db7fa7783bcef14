// Every version of every file has a marker of its own. After each random step, what is published is searched for them.
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { diff, generateSigningKeys, openStorage, pack } from '../../../index.js';
import { BIN, watch } from '../../cli/command-line.js';
import { randomFrom } from '../../reliability/mutations.js';
import { KEY, noise, writeTree } from '../../support/trees.js';
import { VITE, build, viteProject } from '../../support/vite.js';

const STEPS = 40;
const PRIVATE_NAMES = [
  '.env',
  'sub/.env.local',
  '.git/config',
  'sub/.npmrc',
  'a.lua~',
  'prod.env',
  'store.p12',
];
/** Each is shipped only with the right options. */
const ORDINARY_NAMES = ['a.bin', 'b.bin', 'c.bin', 'sub/d.bin', 'sub/e.bin', 'art.psd', 'fire.pfx'];

const filesIn = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
    : [];
const markersOf = (bytes) =>
  Buffer.from(bytes)
    .toString('latin1')
    .match(/MARK-\d+-END/g) ?? [];
const markersIn = (files) => [...new Set(files.flatMap((file) => markersOf(readFileSync(file))))].sort();

class Studio {
  project = viteProject(`'assets', JSON.parse(process.env.OPTIONS)`, { 'assets/': '', 'cache/': '' });
  /** By marker, the file that had it. */
  paths = new Map();
  /** By the path of an ordinary file, its marker now. */
  current = new Map();
  secret;

  constructor(seed, signingKey) {
    this.random = randomFrom(seed);
    this.signingKey = signingKey;
    writeTree(this.project, { 'assets/publisher.key': signingKey });
    for (const path of [...PRIVATE_NAMES, 'tls.key', ...ORDINARY_NAMES]) this.edit(path);
  }

  at = (path) => join(this.project, path);
  pick = (choices) => choices[this.random(choices.length)];

  edit(path) {
    const marker = `MARK-${this.paths.size}-END`;
    this.paths.set(marker, path);
    let contents =
      path === 'tls.key' ? `-----BEGIN PRIVATE KEY-----\n${marker}\n${'A'.repeat(64)}\n` : marker;
    if (ORDINARY_NAMES.includes(path)) {
      this.current.set(path, marker);
      contents = Buffer.concat([Buffer.from(marker), noise(3000, this.paths.size)]);
    }
    writeTree(this.at('assets'), { [path]: contents });
  }

  remove(path) {
    rmSync(this.at(`assets/${path}`), { force: true });
    this.current.delete(path);
  }

  /** Options for any route, and the markers that they ship. Nothing is compressed, so that a marker shows. */
  choose() {
    const [exclude, allow] = [this.pick([[], ['*.psd']]), this.pick([[], ['*.pfx']])];
    const ships = (path) => (path === 'art.psd' ? !exclude.length : path !== 'fire.pfx' || allow.length > 0);
    const shipped = [...this.current].flatMap(([path, marker]) => (ships(path) ? marker : [])).sort();
    return { options: { exclude, allow, filters: [] }, shipped };
  }

  async pack() {
    const { options, shipped } = this.choose();
    const parted = this.pick([{}, { partSize: 2 ** 16 }, { partSize: 2 ** 16, keep: 1 }]);
    const { secret, signingKey } = this;
    const { parts = [] } = await pack(this.at('assets'), this.at('site/game.jpak'), {
      ...{ ...options, ...parted, secret, signingKey },
      ...(!existsSync(this.at('site/game.jpak')) && { release: 1 }),
      update: this.pick([true, true, false]),
      cache: this.pick([undefined, this.at('cache')]),
    });
    const archive = await openStorage(this.at('site/game.jpak'), { secret });
    const read = archive
      .getFiles('', { recurse: true })
      .flatMap((path) => markersOf(archive.readFileSync(path)));
    await archive.close();
    expect(read.sort()).toEqual(shipped);

    if (secret || parted.keep || !parted.partSize)
      return expect(markersIn(filesIn(this.at('site')))).toEqual(secret ? [] : shipped);
    // A part that is kept may have an earlier version of a file, but only of one that still ships.
    const pathsOf = (markers) => new Set(markers.map((marker) => this.paths.get(marker)));
    expect(pathsOf(markersIn(parts.map((name) => this.at(`site/${name}`))))).toEqual(pathsOf(shipped));
  }

  async diff() {
    if (!existsSync(this.at('site/game.jpak'))) await this.pack();
    const { options, shipped } = this.choose();
    const { secret, signingKey } = this;
    const [base, patch] = [this.at('site/game.jpak'), this.at('patches/patch.jpak')];
    await diff(base, this.at('assets'), patch, {
      ...options,
      secret,
      signingKey,
      delta: this.pick([true, false]),
    });
    expect(secret ? [] : shipped).toEqual(expect.arrayContaining(markersIn([patch])));
  }

  async vite() {
    const { options, shipped } = this.choose();
    const OPTIONS = JSON.stringify({ ...options, sign: this.pick([true, false]) });
    await build(this.project, { OPTIONS, JADE_VFS_SIGNING_KEY: this.signingKey });
    expect(markersIn(filesIn(this.at('dist')))).toEqual(shipped);
  }

  /** Kills a build a few milliseconds after it has first changed the folder that it writes to. */
  async kill() {
    const numbering = existsSync(this.at('site/game.jpak')) ? '' : ' --release 1';
    const flags = `--filter none --sign assets/publisher.key${this.secret ? ' --encrypt' : ''}`;
    const [folder, script, line] = this.pick([
      ['site', BIN, `pack assets -o site/game.jpak --update --part-size 64K ${flags}${numbering}`],
      ['patches', BIN, `diff cache assets -o patches/killed.jpak ${flags}`],
      ['node_modules/.vite/jade-vfs', VITE, 'build'],
    ]);
    const delay = this.random(10);
    const listing = () => String(existsSync(this.at(folder)) && readdirSync(this.at(folder)));
    const before = listing();
    const environment = { JADE_VFS_SECRET: this.secret, OPTIONS: '{ "filters": [] }' };
    const { child, ended } = watch(process.execPath, [script, ...line.split(' ')], this.project, environment);
    const timer = setInterval(
      () => listing() !== before && setTimeout(() => child.kill('SIGKILL'), delay),
      1,
    );
    const { status, stderr } = await ended.finally(() => clearInterval(timer));
    if (status) throw new Error(stderr);
  }

  expectNothingPrivate() {
    const files = ['site', 'patches', 'dist'].flatMap((folder) => filesIn(this.at(folder)));
    const paths = markersIn(files).map((marker) => this.paths.get(marker));
    expect(paths.filter((path) => !ORDINARY_NAMES.includes(path))).toEqual([]);
    expect(files.filter((file) => readFileSync(file).includes(this.signingKey.slice(-64)))).toEqual([]);
  }
}

test.each([1, 2, 3])(
  'no marker is published where the rules forbid it, with the seed %i',
  async (seed) => {
    const studio = new Studio(seed, (await generateSigningKeys()).signingKey);
    const anyName = () => studio.pick([...ORDINARY_NAMES, studio.pick([...PRIVATE_NAMES, 'tls.key'])]);
    for (let step = 0; step < STEPS; step++) {
      if (step === 0.75 * STEPS) studio.secret = KEY;
      studio[studio.pick(['edit', 'edit', 'remove'])](anyName());
      await studio[studio.pick(['pack', 'pack', 'pack', 'pack', 'pack', 'diff', 'diff', 'vite', 'kill'])]();
      studio.expectNothingPrivate();
    }
  },
  180_000,
);
