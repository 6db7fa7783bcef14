// What every VirtualStream promises, whether a source or a filter made it.
import type { VirtualStream } from '../index.js';
import { codeOf, withStream } from '../lib/services/conformance.js';
import { type Findings, demand, demandBytes } from './findings.js';

type Range = [offset: number, length: number | undefined];
type StreamRule = (stream: VirtualStream, expected: Uint8Array) => Promise<void> | void;

const BLOCK_SIZE = 2 ** 16;

/** Out of order, so that a hidden cursor shows, and across the edge of a block. */
function innerRanges(size: number): Range[] {
  const middle = size >> 1;
  const ranges: [number, number][] = [
    [size - 1, 1],
    [0, 1],
    [middle, Math.min(4096, size - middle)],
    [BLOCK_SIZE - 3, 7],
    [middle, 0],
    [1, size - 2],
  ];
  return ranges.filter(([offset, length]) => offset >= 0 && length >= 0 && offset + length <= size);
}

const outerRanges = (size: number): Range[] => [
  [Math.max(0, size - 2), 100],
  [size >> 1, undefined],
  [size, 1],
  [size + BLOCK_SIZE, 1],
];

function demandRange(actual: Uint8Array, expected: Uint8Array, call: string, [offset, length]: Range): void {
  const wanted = expected.subarray(offset, offset + (length ?? Infinity));
  demandBytes(actual, wanted, `${call}(${offset}${length === undefined ? '' : `, ${length}`})`);
}

async function readEach(stream: VirtualStream, expected: Uint8Array, ranges: Range[]): Promise<void> {
  for (const range of ranges) demandRange(await stream.read(...range), expected, 'read', range);
}

/** The result of a synchronous read, or `undefined` where the bytes are remote. */
export function unlessRemote<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ERR_VFS_NOT_SYNC') return undefined;
    throw error;
  }
}

/** Every way to read the start of a stream, and all of it. */
function readers(stream: VirtualStream): (() => Promise<Uint8Array> | Uint8Array | undefined)[] {
  return [stream.size, stream.size >> 1].flatMap((length) => [
    () => stream.read(0, length),
    () => unlessRemote(() => stream.readSync?.(0, length)),
  ]);
}

const RULES: Record<string, StreamRule> = {
  "A stream's size is the length of its contents": (stream, expected) =>
    demand(stream.size === expected.length, `size is ${stream.size}, not ${expected.length}`),

  'A read without arguments gives everything': async (stream, expected) =>
    demandBytes(await stream.read(), expected, 'read()'),

  'Any range can be read, in any order': (stream, expected) =>
    readEach(stream, expected, innerRanges(expected.length)),

  'A read is cut at the end of the stream': (stream, expected) =>
    readEach(stream, expected, outerRanges(expected.length)),

  'Reads may run at the same time': async (stream, expected) => {
    const ranges = innerRanges(expected.length);
    const results = await Promise.all(ranges.map(async (range) => stream.read(...range)));
    ranges.forEach((range, index) => demandRange(results[index], expected, 'read', range));
  },

  'Synchronous reads give the same bytes': (stream, expected) => {
    const whole = unlessRemote(() => stream.readSync?.());
    if (whole === undefined) return;
    demandBytes(whole, expected, 'readSync()');
    for (const range of [...innerRanges(expected.length), ...outerRanges(expected.length)]) {
      demandRange(stream.readSync!(...range), expected, 'readSync', range);
    }
  },

  'A read gives a plain Uint8Array whose buffer is exactly those bytes': async (stream) => {
    for (const read of readers(stream)) {
      const bytes = await read();
      if (bytes === undefined) continue;
      // By name, because test frameworks run code in a realm with its own Uint8Array.
      demand(bytes.constructor.name === 'Uint8Array', `it gave a ${bytes.constructor.name}`);
      const { byteLength } = bytes.buffer;
      demand(byteLength === bytes.length, `it gave ${bytes.length} bytes in a buffer of ${byteLength}`);
    }
  },

  'The caller owns the result of a read': async (stream) => {
    for (const read of readers(stream)) {
      const first = await read();
      if (!first?.length) continue;
      const original = first[0];
      first[0] = ~original;
      const again = (await read())![0];
      const isKept = first[0] !== original;
      // Put back, so that a stream that shares its memory breaks this rule alone.
      first[0] = original;
      demand(again === original && isKept, 'two reads share their memory');
    }
  },
};

/** Holds the streams that `open` gives to all the rules, each rule on a new one. */
export async function checkStreams(
  findings: Findings,
  subject: string,
  open: () => VirtualStream,
  expected: Uint8Array,
): Promise<void> {
  for (const [rule, test] of Object.entries(RULES)) {
    await findings.check(rule, subject, () => withStream(open(), async (stream) => test(stream, expected)));
  }
  await findings.check('Closing a stream, even twice, harms no other', subject, () =>
    withStream(open(), async (other) => {
      const stream = open();
      await stream.close();
      await stream.close();
      demandBytes(await other.read(0, expected.length), expected, 'another stream');
    }),
  );
}
