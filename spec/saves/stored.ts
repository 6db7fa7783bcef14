import { toText } from '../../index.js';

/** A slot's files as text, or `undefined`. */
export async function textsOf(saves, name) {
  const slot = await saves.load(name);
  return slot && Object.fromEntries(Object.entries(slot.files).map(([file, bytes]) => [file, toText(bytes)]));
}

export const namesOf = async (saves) => (await saves.list()).map(({ name }) => name).sort();

/** The file of a source's one slot, and its backups, the newest first. */
export function pathsIn(source) {
  const backups = source.getFiles('backups', { recurse: true }).reverse();
  return { slot: source.getFiles().find((path) => path.endsWith('.save')), backups };
}

export async function flipBit(source, path, where = 0.5) {
  const bytes = await source.readFile(path);
  bytes[Math.floor(bytes.length * where)] ^= 1;
  await source.writeFile(path, bytes);
  return bytes;
}

export async function saveVersions(saves, name, count) {
  for (let version = 1; version <= count; version++) await saves.save(name, { state: `v${version}` });
}
