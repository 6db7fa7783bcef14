import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HardDiskSource, HttpCache, MemorySource, loadVfs, openStorage } from '../../../index.js';
import { startHost } from '../../support/range-host.js';
import { buildGame, sprite } from '../../support/remote-game.js';
import { failureOf, tempFolder } from '../../support/trees.js';

const SAMPLE = [sprite(1), sprite(2), sprite(150), 'music/theme.ogg', 'text/story.txt'];
let game, host, url, store;

beforeAll(async () => (game = await buildGame({ sprites: 300 })));
beforeEach(async () => {
  host = await startHost({ 'game.jpak': game.archive }, { ETag: '"one"' });
  url = host.url();
  store = new MemorySource();
});

const storedBytes = () => store.list().reduce((sum, { size }) => sum + size, 0);
const readSample = (source) => game.expectFiles(source, SAMPLE);

/** One visit of a player: nothing but the store is left of the one before. Returns the warnings. */
async function visit(play = readSample, { open = openStorage, ...cacheOptions } = {}) {
  host.reset();
  const warnings = [];
  const cache = new HttpCache(store, { maxBytes: 50_000_000, ...cacheOptions });
  const source = await open(url, { cache, retries: 0, onWarning: ({ message }) => warnings.push(message) });
  await play(source).finally(() => source.close());
  return warnings;
}

describe('the persistent cache', () => {
  test('a second visit asks only whether the archive has changed', async () => {
    await visit();
    await visit(async (source) => {
      for (const path of SAMPLE) await game.expectFiles(source, [path]);
    });
    expect([host.requests.length, host.sent]).toEqual([1, 56]);
  });

  test('a game starts offline, and says which files it lacks', async () => {
    await visit();
    await host.close();
    const warnings = await visit(async (source) => {
      await readSample(source);
      expect(await failureOf(() => source.readFile(sprite(70)))).toMatchObject({ code: 'ERR_VFS_HTTP' });
    });
    expect(warnings).toEqual([expect.stringContaining('used unchecked')]);
  });

  describe('with an optional patch', () => {
    const expectLayers = (...names) =>
      visit(async (vfs) => expect(vfs.sources.map(({ name }) => name)).toEqual(names), { open: loadVfs });
    const deploy = (patch) => (host.files['patch.jpak'] = patch);

    beforeEach(() => {
      url = host.url('game.xml');
      host.files['game.xml'] = Buffer.from(`<VFS>
        <FilesSource Type="Storage" Name="Patch" Path="patch.jpak" Optional="true"/>
        <FilesSource Type="Storage" Name="Base" Path="game.jpak"/>
      </VFS>`);
    });

    test.each([
      ['404', undefined],
      ['its index.html', Buffer.from('<!doctype html><title>Game</title>')],
    ])('a game starts offline if the host answered %s for it', async (_, answer) => {
      deploy(answer);
      await expectLayers('Base');
      await host.close();
      expect(await expectLayers('Base')).toContainEqual(expect.stringContaining('still missing'));
    });

    test('one that was withdrawn does not come back offline', async () => {
      deploy(game.archive);
      await expectLayers('Patch', 'Base');
      deploy(undefined);
      await expectLayers('Base');
      await host.close();
      await expectLayers('Base');
    });

    test('one that is back is used, offline too', async () => {
      for (const patch of [undefined, game.archive, undefined, game.archive]) {
        deploy(patch);
        await expectLayers(...(patch ? ['Patch'] : []), 'Base');
      }
      await host.close();
      await expectLayers('Patch', 'Base');
    });
  });

  test('a configuration is cached with its archives, and an edit is seen', async () => {
    const xml = (name) =>
      Buffer.from(`<VFS><FilesSource Type="Storage" Name="${name}" Path="game.jpak"/></VFS>`);
    url = host.url('game.xml');
    const expectName = (name) => async (vfs) => game.expectFiles(vfs.source(name), SAMPLE);
    for (const name of ['One', 'Two']) {
      host.files['game.xml'] = xml(name);
      await visit(expectName(name), { open: loadVfs });
    }
    await host.close();
    await visit(expectName('Two'), { open: loadVfs });
  });

  test('a new build replaces the old, even under the same ETag', async () => {
    await visit();
    const rebuilt = await buildGame({ sprites: 300, seed: 1000 });
    host.files['game.jpak'] = rebuilt.archive;
    await visit((source) => rebuilt.expectFiles(source, [sprite(150)]));
    expect(storedBytes()).toBeLessThan(200_000);
  });

  test('an archive that the server has removed is missing', async () => {
    await visit();
    host.files = {};
    expect(await failureOf(visit)).toMatchObject({ code: 'ENOENT' });
  });

  test('it stays within its bound, and still starts offline when full', async () => {
    await visit(readSample, { maxBytes: 600_000 });
    expect(storedBytes()).toBeGreaterThan(300_000);
    expect(storedBytes()).toBeLessThanOrEqual(600_000);
    await host.close();
    await visit(async (source) => expect(source.getFiles('sprites')).toHaveLength(300));
  });

  test('a lower bound shrinks it', async () => {
    await visit();
    await visit(async () => {}, { maxBytes: 400_000 });
    expect(storedBytes()).toBeLessThanOrEqual(400_000);
  });

  test('damaged files in a folder are fetched again', async () => {
    const folder = tempFolder();
    store = new HardDiskSource(folder, { writable: true });
    await visit();
    for (const name of readdirSync(folder).filter((file) => file.includes('.data.')))
      writeFileSync(join(folder, name), readFileSync(join(folder, name)).reverse());
    await visit();
    expect(host.sent).toBeGreaterThan(2_900_000);
  });

  test('a damaged answer is not kept', async () => {
    await visit(async (source) => {
      host.bend = (serve) => serve({ bytes: game.archive.map((byte) => byte ^ 1) });
      expect(await failureOf(() => source.readFile(sprite(150)))).toMatchObject({ code: 'ERR_VFS_CORRUPT' });
    });
    host.bend = undefined;
    await visit();
  });

  test('keyOf lets signed URLs share a copy', async () => {
    for (const signature of ['a', 'b']) {
      url = `${host.url()}?signature=${signature}`;
      await visit(readSample, { keyOf: ({ pathname }) => pathname });
    }
    expect(host.sent).toBe(56);
  });

  test('a host without ranges is not downloaded from twice', async () => {
    host.bend = (serve) => serve({ range: '' });
    await visit(async () => {});
    host.bend = (serve) => serve({ range: '', cutAfter: 1, hang: true });
    await visit();
    expect(host.requests).toHaveLength(1);
  });

  test('a store that fails is a warning, and the game goes on', async () => {
    store.writeFile = () => Promise.reject(new Error('The disk is full.'));
    expect(await visit()).toContainEqual(expect.stringContaining('cannot be cached: The disk is full'));
  });

  test('clear removes its own files only', async () => {
    await store.writeFile('slot1.json', '{}');
    await visit();
    const cache = new HttpCache(store, { maxBytes: 1e9 });
    expect(cache.size).toBe(storedBytes() - 2);
    await cache.clear();
    expect([cache.size, store.getFiles()]).toEqual([0, ['slot1.json']]);
  });

  test('it needs a writable store and a bound', () => {
    expect(() => new HttpCache(new MemorySource({}, { writable: false }), { maxBytes: 1 })).toThrow(
      'writable',
    );
    expect(() => new HttpCache(store)).toThrow('maxBytes');
  });
});
