import { openIndexedDb } from '../../dist/web/index.js';
import { openSaves } from '../../dist/web/saves/index.js';
import { MEGABYTE, timeInTurns } from './timing.mjs';

window.measure = async () => {
  const request = indexedDB.open('bare');
  request.onupgradeneeded = () => request.result.createObjectStore('files');
  await new Promise((resolve) => (request.onsuccess = resolve));
  const [source, slots] = [await openIndexedDb('files'), await openSaves(await openIndexedDb('slots'))];
  return timeInTurns({
    bare() {
      const transaction = request.result.transaction('files', 'readwrite', { durability: 'strict' });
      transaction.objectStore('files').put(MEGABYTE, 'slot');
      return new Promise((resolve) => (transaction.oncomplete = resolve));
    },
    file: () => source.writeFile('slot', MEGABYTE),
    slot: () => slots.save('slot', { world: MEGABYTE }),
  });
};
