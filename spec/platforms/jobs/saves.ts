import * as jade from 'jade-vfs';
import { openSaves } from 'jade-vfs/saves';
import { KEY } from '../../support/portable.js';
import { same } from './checks.js';

const filters = () => [new jade.DeflateFilter(), new jade.AesFilter(KEY)];
const resultOf = (request) =>
  new Promise((resolve, onerror) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror }),
  );
const never = new Promise(() => {});

async function throughFiles(source) {
  // As a game does that has run for a while.
  await source.writeFile('settings', '');
  return {
    read: () => source.readFile('slot', 'utf8').catch(() => ''),
    write(text) {
      void source.writeFile('slot', 'earlier');
      void source.writeFile('slot', text);
    },
  };
}

async function throughSlots(source, options) {
  const saves = await openSaves(source, options);
  return {
    read: async () => (await saves.readFile('slot', 'state', 'utf8')) ?? '',
    write: (state) => saves.saveNow('slot', { state }),
  };
}

const WAYS = {
  async 'a bare put'(name) {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore('files');
    const database = await resultOf(request);
    const store = (mode) => database.transaction('files', mode).objectStore('files');
    return {
      read: async () => (await resultOf(store('readonly').get('slot'))) ?? '',
      write: (text) => store('readwrite').put(text, 'slot').transaction.commit(),
    };
  },
  writeFile: async (name) => throughFiles(await jade.openIndexedDb(name)),
  'writeFile, encrypted': async (name) =>
    throughFiles(new jade.FilteredSource(await jade.openIndexedDb(name), filters())),
  saveNow: async (name) => throughSlots(await jade.openIndexedDb(name)),
  'saveNow, encrypted': async (name) => throughSlots(await jade.openIndexedDb(name), { filters: filters() }),
};
const NAMES = ['16:00', 'AUX', 'aux', '城'.repeat(20)];
const ROUNDS = 4;

const textOf = (visit) => `visit ${visit} `.repeat(1000);

export const SLOTS = {
  'keeps slots of any name, with their backups, across a restart': [
    async ({ openSaves: openFolder }) => {
      const saves = await openSaves(await openFolder('slots'), { filters: filters() });
      for (const name of NAMES) {
        await saves.save(name, { state: 'first' });
        await saves.update(name, () => ({ state: 'second' }));
        saves.saveNow(name, { state: name });
      }
      await saves.close();
    },
    async ({ openSaves: openFolder }) => {
      const saves = await openSaves(await openFolder('slots'), { filters: filters() });
      same((await saves.list()).map(({ name }) => name).sort(), NAMES);
      for (const name of NAMES) {
        same(await saves.readFile(name, 'state', 'utf8'), name);
        await saves.rename(name, 'moved');
        await saves.restore('moved', (await saves.listBackups('moved'))[1].id);
        same(await saves.readFile('moved', 'state', 'utf8'), 'first');
        await saves.remove('moved');
      }
    },
  ],
};

/** Each of these reloads or frames its own page, which runs the job again. */
export const SAVES = {
  async 'saves in pagehide every time, which a bare put does not'() {
    const names = Object.keys(WAYS);
    const { visit = 0, landed = {} } = JSON.parse(sessionStorage.getItem('tally') ?? '{}');
    const open = (turn) => WAYS[names[turn % names.length]](names[turn % names.length]);
    // Each is read when its way comes round again, so a browser has had time to finish it.
    const [name, way] = [names[visit % names.length], await open(visit)];
    landed[name] = (landed[name] ?? 0) + Number((await way.read()) === textOf(visit - names.length));
    if (visit < (ROUNDS + 1) * names.length - 1) {
      sessionStorage.setItem('tally', JSON.stringify({ visit: visit + 1, landed }));
      addEventListener('pagehide', () => way.write(textOf(visit)));
      location.reload();
      return never;
    }
    const tally = `Of ${ROUNDS}: ${JSON.stringify(landed)}`;
    for (const way of names.slice(1)) same(landed[way], ROUNDS, `${tally}. The count of ${way}`);
  },

  async 'counts to 100 in two pages, by update and by a lock of its own'() {
    const source = await jade.openIndexedDb('game');
    const [saves, files] = [
      await openSaves(source, { dir: 'slots' }),
      new jade.FilteredSource(source, filters()),
    ];
    const readCount = () => files.readFile('count', 'utf8').then(Number, () => 0);
    async function count() {
      for (let turn = 0; turn < 50; turn++) {
        await saves.update('n', (slot) => ({ n: String(Number(slot ? jade.toText(slot.n) : 0) + 1) }));
        await navigator.locks.request('count', async () =>
          files.writeFile('count', String((await readCount()) + 1)),
        );
        await files.appendFile('log', '.');
      }
    }
    if (parent !== window) return (parent.onFramed(count), never);
    const countThere = await new Promise((resolve) => {
      window.onFramed = resolve;
      document.body.append(Object.assign(document.createElement('iframe'), { src: location.href }));
    });
    await Promise.all([count(), countThere()]);
    const log = await files.readFile('log');
    same([await saves.readFile('n', 'n', 'utf8'), await readCount(), log.length], ['100', 100, 100]);
    same((await saves.listBackups('n')).length, 3);
  },
};
