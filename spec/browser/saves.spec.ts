/* global jade, openSaves, saves, source */
import { MemorySource } from '../../index.js';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { useSite } from '../support/site.js';
import { KEY, packed } from '../support/trees.js';

describeWithNginx('saves in a page', () => {
  const browser = useBrowser();
  const site = useSite();
  beforeAll(() =>
    site.addPage(
      'saves',
      `import * as jade from 'jade-vfs'; import * as slots from 'jade-vfs/saves'; Object.assign(window, { jade }, slots);`,
    ),
  );
  async function openTab(context, options = {}) {
    const page = await (context ?? browser).newPage();
    await page.goto(`${site.url}saves.html`);
    await page.evaluate(async (options) => {
      window.source = await jade.openIndexedDb('game', options);
      window.saves = await openSaves(source);
    }, options);
    return page;
  }

  test.each([true, false])(
    'two tabs that each update 50 times give 100, with inMemory %s',
    async (inMemory) => {
      const first = await openTab(undefined, { inMemory });
      const count = (page) =>
        page.evaluate(async () => {
          for (let turn = 0; turn < 50; turn++)
            await saves.update('n', (files) => ({ n: String(Number(files ? jade.toText(files.n) : 0) + 1) }));
        });
      await Promise.all([first, await openTab(first.context(), { inMemory })].map(count));
      expect(await first.evaluate(`saves.readFile('n', 'n', 'utf8')`)).toBe('100');
    },
  );

  test('an awaited read is never stale, even where no news comes from the other tab', async () => {
    const page = await openTab();
    const seen = await page.evaluate(async () => {
      BroadcastChannel.prototype.postMessage = () => {};
      const other = await jade.openIndexedDb('game');
      const vfs = new jade.Vfs();
      vfs.mount(source, { at: 'user' });
      const firstOf = async (paths) => jade.toText((await vfs.readFiles(paths).next()).value.bytes);
      const reads = [
        () => vfs.readFile('user/a.json', 'utf8'),
        () => vfs.readFile('USER/A.JSON', 'utf8'),
        () => firstOf('user'),
        () => firstOf('**/*.json'),
        () => vfs.readMerged('user/a.json'),
        () => vfs.copy('user/a.json', 'user/b').then(() => vfs.readFileSync('user/b', 'utf8')),
      ];
      const seen = [];
      for (const read of reads) {
        await other.writeFile('a.json', String(seen.length));
        seen.push(String(await read()));
      }
      await other.remove('a.json');
      return [...seen, await reads[0]().catch(({ code }) => code)];
    });
    expect(seen).toEqual(['0', '1', '2', '3', '4', '5', 'ENOENT']);
  });

  test('a write at once is taken back if another tab has put something in its way', async () => {
    const page = await openTab();
    const result = await page.evaluate(async () => {
      BroadcastChannel.prototype.postMessage = () => {};
      const other = await jade.openIndexedDb('game');
      await Promise.all([other.writeFile('file', 'one'), other.writeFile('folder/file', 'two')]);
      const writes = ['file/deep/x', 'folder'].map((path) => jade.writeAtOnce(source, path, 'lost'));
      const codes = await Promise.all(writes.map((write) => write.catch(({ code }) => code)));
      const fresh = await jade.openIndexedDb('game');
      return [
        codes,
        fresh.getFiles('', { recurse: true }).map((path) => `${path} ${fresh.readFileSync(path, 'utf8')}`),
      ];
    });
    expect(result).toEqual([
      ['ENOTDIR', 'EISDIR'],
      ['file one', 'folder/file two'],
    ]);
  });

  test('a write in pagehide does not overtake the rename before it', async () => {
    const page = await openTab();
    const texts = await page.evaluate(async () => {
      await source.writeFile('slot', 'old');
      await new Promise((resolve) => {
        addEventListener('pagehide', () =>
          resolve(Promise.all([source.rename('slot', 'kept'), source.writeFile('slot', 'new')])),
        );
        dispatchEvent(new Event('pagehide'));
      });
      return ['kept', 'slot'].map((path) => source.readFileSync(path, 'utf8'));
    });
    expect(texts).toEqual(['old', 'new']);
  });

  test('a write that the closing page loses is finished by the next, unless the file has changed since', async () => {
    const page = await openTab();
    const other = await openTab(page.context());
    const paths = ['kept', 'changed', 'removed'];
    await page.evaluate(async (paths) => {
      for (const path of paths) await source.writeFile(path, 'old');
      IDBTransaction.prototype.commit = function () {
        this.abort();
      };
      addEventListener('pagehide', () =>
        [...paths, 'new/file'].map((path) => source.writeFile(path, 'parting').catch(() => {})),
      );
    }, paths);
    await page.goto(site.url);
    await other.evaluate(`Promise.all([source.writeFile('changed', 'later'), source.remove('removed')])`);
    const next = await openTab(page.context());
    expect(
      await next.evaluate(
        `source.getFiles('', { recurse: true }).map((path) => path + ' ' + source.readFileSync(path, 'utf8')).sort()`,
      ),
    ).toEqual(['changed later', 'kept parting', 'new/file parting']);
    expect(await next.evaluate('localStorage.length')).toBe(0);
  });

  test('a note in the form of version 0.2.0 is finished', async () => {
    const page = await browser.newPage(site.url);
    const note =
      '{"path":"a/b","isNew":true,"version":"0011223344556677","time":1798802323211,"bytes":"c2F2ZWQ="}';
    await page.evaluate((note) => localStorage.setItem('jade-vfs:"game":a/b', note), note);
    expect(
      await page.evaluate(`jade.openIndexedDb('game').then((files) => files.readFile('a/b', 'utf8'))`),
    ).toBe('saved');
  });

  test('a full quota keeps the slot and its backups', async () => {
    const page = await browser.newPage(`${site.url}saves.html`);
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Storage.overrideQuotaForOrigin', {
      origin: new URL(site.url).origin,
      quotaSize: 3e6,
    });
    const result = await page.evaluate(async () => {
      const noise = (count) =>
        new Blob(Array.from({ length: count }, () => crypto.getRandomValues(new Uint8Array(50_000))));
      const warnings = [];
      const saves = await openSaves(await jade.openIndexedDb('game'), {
        onWarning: ({ message }) => warnings.push(message),
      });
      for (const state of '1234') await saves.save('a', { state, world: noise(2) });
      const before = await saves.listBackups('a');
      const code = await saves.save('a', { state: '5', world: noise(80) }).catch((error) => error.code);
      const isKept = JSON.stringify(await saves.listBackups('a')) === JSON.stringify(before);
      saves.saveNow('a', { state: '6', world: await noise(80).arrayBuffer() });
      await saves.close();
      const again = await openSaves(await jade.openIndexedDb('game'));
      const backupsAreKept = JSON.stringify(await again.listBackups('a')) === JSON.stringify(before);
      return [code, isKept, backupsAreKept, await again.readFile('a', 'state', 'utf8'), warnings];
    });
    expect(result).toEqual(['ENOSPC', true, true, '4', [expect.stringMatching(/"a" is not saved.*full/)]]);
  });

  test('a game that has started saves and reads what it holds with the host down', async () => {
    site.write({
      'game.jpak': await packed(new MemorySource({ 'rules.json': `{ "a": 1 }${' '.repeat(500)}` })),
    });
    const page = await browser.newPage(`${site.url}saves.html`);
    await page.evaluate(async () => {
      const cache = new jade.HttpCache(await jade.openIndexedDb('cache', { inMemory: false }), {
        maxBytes: 1e6,
      });
      window.game = await jade.openStorage('game.jpak', { cache });
      await window.game.prefetch('');
      window.source = await jade.openIndexedDb('game');
    });
    await page.route('**', (route) => route.abort());
    const result = await page.evaluate(async (key) => {
      const filters = [new jade.DeflateFilter(), new jade.AesFilter(key)];
      const saves = await openSaves(source, { filters });
      await saves.save('a', { state: 'one'.repeat(999) });
      saves.saveNow('b', { state: 'two' });
      await saves.import('c', await saves.export('a'));
      const files = new jade.FilteredSource(source, filters);
      await files.writeFile('plain', 'three');
      const { value } = await window.game.readFiles('').next();
      return [
        (await saves.list()).length,
        await files.readFile('plain', 'utf8'),
        value.path,
        await window.game.readMerged('rules.json'),
      ];
    }, KEY);
    expect(result).toEqual([3, 'three', 'rules.json', { a: 1 }]);
  });

  test('where BroadcastChannel is refused, ifRefused says what a game gets', async () => {
    const page = await browser.newPage(`${site.url}saves.html`);
    const results = await page.evaluate(() => {
      window.BroadcastChannel = function () {
        throw new DOMException('The operation is insecure.', 'SecurityError');
      };
      const attempt = async (ifRefused) => {
        const steps = [];
        try {
          const saves = await openSaves(
            await jade.openIndexedDb('game', { ifRefused, onWarning: () => steps.push('told') }),
          );
          steps.push(await saves.list());
          await saves.save('a', {});
          return [...steps, 'saved'];
        } catch ({ code }) {
          return [...steps, code];
        }
      };
      return Promise.all([undefined, 'reject', 'memory'].map(attempt));
    });
    expect(results).toEqual([
      ['ERR_VFS_UNSUPPORTED'],
      ['told', [], 'ERR_VFS_UNSUPPORTED'],
      ['told', [], 'saved'],
    ]);
  });
});
