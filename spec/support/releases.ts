// A publisher's folder behind a host, and versions of a game to publish there.
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, pack } from '../../index.js';
import { startHost } from './range-host.js';
import { expectBytes, noise, prose, tempFolder } from './trees.js';

export const FILES = 400;
export const FILE_SIZE = 3000;
export const tile = (number) => `tiles/${String(number).padStart(3, '0')}.bin`;

/** Each version changes 1% of the small files of the one before. */
export function version(number, more = {}) {
  const files = { 'world.dat': noise(400_000), 'story.txt': prose(150_000), 'empty.txt': new Uint8Array() };
  for (let at = 0; at < FILES; at++) {
    const changedIn = (at % 100) + 1;
    files[tile(at)] = noise(FILE_SIZE, 2 + at + (changedIn > 1 && changedIn <= number ? 1000 : 0));
  }
  return { ...files, ...more };
}

/** What a returning player may fetch when so many small files have changed. */
export const bound = (changed) => 1.1 * changed * (FILE_SIZE + 32) + 60 * (FILES + 5) + 20_000;

export function inserted(bytes, at, added = Buffer.from('ten bytes!')) {
  return new Uint8Array(Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at)]));
}

/** Those in its folders too. */
export const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name))]),
  );

/** What lies beside an installed `base.jpak`, and is none of its releases. */
export const litterIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter(
    (name) =>
      !/^(base\.jpak(\.\w{8}-\w{32}\.bin)?|\.base\.jpak\.releases(.(previous|declined|spare))?)$/.test(name),
  );

/** `publish` packs into the folder and uploads all of that. */
export async function startSite() {
  const folder = tempFolder();
  const host = await startHost({});
  let uploads = 0;
  return Object.assign(host, {
    folder,
    head: join(folder, 'game.jpak'),
    async publish(files, options = {}, name = 'game.jpak') {
      const result = await pack(new MemorySource(files), join(folder, name), options);
      Object.assign(host, { files: filesIn(folder), headers: { ETag: `"${++uploads}"` } });
      return result;
    },
  });
}

/** Reads all of a source, and checks that it is exactly these files. */
export async function expectGame(source, files) {
  const paths = [];
  for await (const { path, bytes } of source.readFiles('')) {
    expectBytes(bytes, files[path]);
    paths.push(path);
  }
  expect(paths.sort()).toEqual(Object.keys(files).sort());
}
