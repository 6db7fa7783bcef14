import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './trees.js';

/**
 * Watches a source, and returns a function that makes a change and gives its events, sorted. To know that no more are
 * coming, it then writes a marker into each of `places` (folders, or writable sources) and waits for those.
 * `awaited` is a number of events or a condition, for changes that take longer than a marker does.
 */
export async function watching(source, places, { dir = '', onError } = {}) {
  const events = [];
  const markers = new Set();
  const listener = ({ type, path }) => {
    const marker = /marker-\d+/.exec(path)?.[0];
    if (marker) markers.add(marker);
    else events.push(`${type} ${path}`);
  };
  source.watch(dir, listener, { onError });

  let count = 0;
  const settle = async () => {
    for (const place of [...places, ...places]) {
      const marker = `marker-${count++}`;
      if (typeof place === 'string') writeFileSync(join(place, marker), '');
      else await place.writeFile(dir + marker, '');
      await until(() => markers.has(marker));
    }
  };
  await settle();
  return async (change, awaited = 0) => {
    await change();
    await until(typeof awaited === 'function' ? awaited : () => events.length >= awaited);
    await settle();
    return events.splice(0).sort();
  };
}
