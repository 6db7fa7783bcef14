/* global jade */
import { join } from 'node:path';
import fc from 'fast-check';
import { apply, call } from '../reliability/change-model.js';
import { FOLDER, keyOf, runs } from '../reliability/model.js';
import { PROJECT_ROOT, describeWithNginx, useBrowser } from '../support/browser.js';
import { blocksOf } from '../support/guides.js';
import { useSite } from '../support/site.js';

describeWithNginx('changing files in IndexedDB', () => {
  const browser = useBrowser();
  const site = useSite(`location = /clear { add_header Clear-Site-Data '"storage"'; return 200; }`);
  const CONTENTS = `Object.fromEntries(saves.getFiles('', { recurse: true }).map((path) => [path, saves.readFileSync(path, 'utf8')]))`;

  async function openTab(other) {
    const page = await (other ? other.context().newPage() : browser.newPage());
    await page.goto(site.url);
    await page.evaluate(async () => void (window.saves = await jade.openIndexedDb('game')));
    return page;
  }

  test('the first example of the docs prints what its comments say', async () => {
    const [program] = blocksOf(join(PROJECT_ROOT, 'docs/saves.md')).map(({ text }) => text);
    const script = `${program}\nconsole.log('done');`;
    await site.addPage('slots', script);
    const page = await browser.newPage();
    const printed = [];
    page.on('console', (message) => printed.push(message.text()));
    const done = page.waitForEvent('console', (message) => message.text() === 'done');
    await Promise.all([page.goto(`${site.url}slots.html`), done]);
    const promised = [...program.matchAll(/console\.log\(.*\); \/\/ (.+)$/gm)].map(([, line]) => line);
    expect(printed).toEqual([...promised, 'done']);
  });

  test('calls that are issued at once leave the database as a plain model that takes them in order', async () => {
    const page = await browser.newPage(site.url);
    const batches = fc.sample(fc.array(call, { minLength: 20, maxLength: 40, size: 'max' }), runs(20));
    for (const [number, batch] of batches.entries()) {
      const { outcomes, trees } = await page.evaluate(
        async ([database, batch]) => {
          const source = await jade.openIndexedDb(database);
          const results = await Promise.allSettled(batch.map(([method, ...rest]) => source[method](...rest)));
          const entriesOf = (one, dir) =>
            one
              .list(dir)
              .flatMap(({ path, type }) =>
                type === 'file'
                  ? [[path, one.readFileSync(path, 'utf8')]]
                  : [[path, null], ...entriesOf(one, path)],
              );
          const trees = [source, await jade.openIndexedDb(database)].map((one) => entriesOf(one, ''));
          return { outcomes: results.map(({ status }) => status === 'fulfilled'), trees };
        },
        [`model ${number}`, batch],
      );
      const model = new Map();
      expect(outcomes).toEqual(batch.map((one) => apply(model, one)));
      for (const tree of trees)
        expect(new Map(tree.map(([path, text]) => [keyOf(path), text ?? FOLDER]))).toEqual(model);
    }
  });

  test("a tab sees another's renames, and appends from both are kept", async () => {
    const first = await openTab();
    const second = await openTab(first);
    await first.evaluate(
      `Promise.all([saves.writeFile('a/b/c', 'c'), saves.writeFile('gone/d', ''), saves.rename('a', 'moved'), saves.remove('gone', { recursive: true })])`,
    );
    await second.waitForFunction(`saves.list().map(({ name }) => name).join() === 'moved'`);
    expect(await second.evaluate(CONTENTS)).toEqual({ 'moved/b/c': 'c' });
    await Promise.all(
      [first, second].map((tab) =>
        tab.evaluate(`Promise.all([...'12345'].map((digit) => saves.appendFile('log', digit)))`),
      ),
    );
    for (const tab of [first, second]) await tab.waitForFunction(`saves.stat('log').size === 10`);
  });

  test.each([
    ["the site's data is cleared", `fetch('/clear').then(() => {})`, {}],
    [
      'the database is deleted',
      `new Promise((resolve) => (indexedDB.deleteDatabase('game').onsuccess = () => resolve()))`,
      {},
    ],
    [
      'a transaction finds the connection lost, as in Safari',
      `{
        const { transaction } = IDBDatabase.prototype;
        let lost;
        IDBDatabase.prototype.transaction = function (...parameters) {
          if ((lost ??= this) === this) throw new DOMException('Connection to Indexed Database server lost.', 'UnknownError');
          return transaction.apply(this, parameters);
        };
        0;
      }`,
      { old: 'old' },
    ],
  ])('saving goes on after %s', async (_, loss, kept) => {
    const page = await openTab();
    await page.evaluate(`saves.writeFile('old', 'old')`);
    await page.evaluate(loss);
    await page.evaluate(`Promise.all([saves.writeFile('a', 'a'), saves.appendFile('b', 'b')])`);
    for (const tab of [page, await openTab(page)])
      expect(await tab.evaluate(CONTENTS)).toEqual({ ...kept, a: 'a', b: 'b' });
  });

  test.each([
    [`saves.appendFile('old', '+')`, { old: 'old+' }],
    [`saves.writeFile('new', 'new', { flag: 'wx' })`, { old: 'old', new: 'new' }],
    [`saves.rename('old', 'new')`, { new: 'old' }],
  ])('%s happens once if the connection is lost just after its commit', async (change, files) => {
    const page = await openTab();
    await page.evaluate(async () => {
      await window.saves.writeFile('old', 'old');
      const { transaction } = IDBDatabase.prototype;
      IDBDatabase.prototype.transaction = function (...parameters) {
        IDBDatabase.prototype.transaction = transaction;
        const unlucky = transaction.apply(this, parameters);
        unlucky.addEventListener('complete', () => unlucky.onabort());
        return Object.defineProperty(unlucky, 'error', { value: new DOMException('Lost.', 'UnknownError') });
      };
    });
    await page.evaluate(change);
    for (const tab of [page, await openTab(page)]) expect(await tab.evaluate(CONTENTS)).toEqual(files);
  });
});
