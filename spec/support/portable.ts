// The support that needs neither Node nor Jest, so that the jobs of spec/platforms can take it anywhere.

/** Every file of a source, as path to text. */
export function contentsOf(source, dir = '') {
  return Object.fromEntries(
    source.getFiles(dir, { recurse: true }).map((path) => [path, source.readFileSync(path, 'utf8')]),
  );
}

/** Bytes that do not compress, the same for the same seed. */
export function noise(length, seed = 1) {
  const bytes = new Uint8Array(length);
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  for (let at = 0; at < length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    bytes[at] = state >>> 24;
  }
  return bytes;
}

/** Bytes that compress to about half, and differ at every offset. */
export function prose(length, seed = 1) {
  return noise(length, seed).map((byte) => 97 + (byte & 15));
}

/** The error that a call throws or rejects with. */
export async function failureOf(call) {
  try {
    await call();
  } catch (error) {
    return error;
  }
  throw new Error('The call did not fail.');
}

/** Waits for something that happens by itself, such as a watcher's event. */
export async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

export const KEY = `hex:${'0123456789abcdef'.repeat(4)}`;
export const OTHER_KEY = `hex:${'fedcba9876543210'.repeat(4)}`;
