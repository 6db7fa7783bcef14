import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { HttpCache, MemorySource, openStorage, pull } from '../../dist/esm/index.js';

/** A visit that reads every file. */
export async function visit(url, store, options) {
  const source = await openStorage(url, { ...options, cache: new HttpCache(store, { maxBytes: 2 ** 32 }) });
  for await (const file of source.readFiles('')) void file;
  await source.close();
}

/** What a web player and a desktop player fetch. Both have all of the version at `url` when `publish` makes the next. */
export async function returningPlayers({ host, scratch }, url, publish, options = {}) {
  const store = new MemorySource();
  const installed = join(scratch, 'installed.jpak');
  rmSync(installed, { force: true });
  await visit(url, store, options);
  await pull(url, installed, options);
  const next = (await publish()) ?? url;
  return {
    cache: await host.count(() => visit(next, store, options)),
    pull: await host.count(() => pull(next, installed, options)),
  };
}
