// The jobs run where Jest is not, so they assert with these.
import { failureOf } from '../../support/portable.js';

/** FNV-1a, so that a difference in a large file makes a short message. */
export function digestOf(bytes) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], 0x1000193);
  return `${bytes.length} bytes, ${(hash >>> 0).toString(16)}`;
}

function plain(value) {
  if (value instanceof Uint8Array) return digestOf(value);
  if (Array.isArray(value)) return value.map(plain);
  if (value?.constructor !== Object) return value ?? String(value);
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, plain(value[key])]));
}

export function same(actual, expected, what = 'A value') {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(plain(value)));
  if (got !== wanted) throw new Error(`${what} differs.\nExpected: ${wanted}\nReceived: ${got}`);
}

export function atMost(actual, limit, what) {
  if (!(actual <= limit)) throw new Error(`${what}: ${actual} is over ${limit}.`);
}

export async function fails(call, code) {
  const error = await failureOf(call);
  same(error.code, code, `The code of "${error.message}"`);
}

/** The source has just these files, whole and by a range. */
export async function holds(source, files) {
  same(
    source.getFiles('', { recurse: true }).sort(),
    Object.keys(files).sort(),
    `The list of ${source.name}`,
  );
  for (const [path, bytes] of Object.entries(files)) {
    same(await source.readFile(path), bytes, `${path} in ${source.name}`);
    const [stream, middle] = [source.open(path), bytes.length >> 1];
    same(await stream.read(middle, 70_000), bytes.subarray(middle, middle + 70_000), `A range of ${path}`);
    await stream.close();
  }
}
