// Runs one step of a job in a page, and posts how it ended. The answer to that is the address of the next one.
import { openIndexedDb } from 'jade-vfs';
import { EVERYWHERE } from './everywhere.js';
import { IN_PAGE } from './in-page.js';
import { PACKAGER } from './packager.js';
import { PACKAGER_IMPORT } from './packager-import.js';
import { RELEASES } from './releases.js';
import { SAVES, SLOTS } from './saves.js';

const describe = (error) => `${error}\n${error?.stack ?? ''}`;
const uncaught = new Promise((_, reject) => {
  addEventListener('error', ({ error, message }) => reject(error ?? message));
  addEventListener('unhandledrejection', ({ reason }) => reject(reason));
});

const task = await (await fetch('/task')).json();
const place = {
  ...task,
  origin: location.origin,
  shared: `${location.origin}/shared/`,
  output(name) {
    const chunks = [];
    return {
      write: async (chunk) => void chunks.push(chunk.slice()),
      close: async () => void (await fetch(`/shared/${name}`, { method: 'PUT', body: new Blob(chunks) })),
      async abort() {},
    };
  },
  openSaves: openIndexedDb,
};

const step = [
  { ...EVERYWHERE, ...RELEASES, ...IN_PAGE, ...SAVES, ...SLOTS, ...PACKAGER, ...PACKAGER_IMPORT }[task.name],
].flat()[task.step];
const body = await Promise.race([step(place), uncaught]).then(() => 'Done.', describe);
location.replace(await (await fetch('/ending', { method: 'POST', body })).text());
