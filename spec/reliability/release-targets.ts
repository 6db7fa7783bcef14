// The fuzzer's targets for parts, signatures and deltas. Where a hash guards a file, wrong bytes are a failure too.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DeltaStream } from '../../formats/jpak/delta/delta-stream.js';
import { createDelta } from '../../formats/jpak/delta/create-delta.js';
import { BytesStream, MemorySource, diff, openStorage, pack, pull, verify } from '../../index.js';
import { PUBLIC_KEY, SIGNING_KEY } from '../promises/golden-content.js';
import { forged } from '../support/forging.js';
import { inserted } from '../support/releases.js';
import { layered } from '../support/sources.js';
import { collector, expectBytes, packed, prose, tempFolder } from '../support/trees.js';
import { mutate } from './mutations.js';

const OLD = { 'a.txt': prose(2000), 'Dir/blocks': Buffer.alloc(140_000, 'ab') };
const NEW = {
  'a.txt': inserted(OLD['a.txt'], 700),
  'Dir/blocks': inserted(OLD['Dir/blocks'], 5),
  c: prose(10),
};

/** Changes one section, or the blobs, and repairs the checksums of the index. */
const mutateSection = (archive, random) =>
  forged(archive, ({ index, extension, body }) => {
    const bodies = [...index.values(), ...extension.values()];
    const chosen = bodies[random(bodies.length + 2)];
    if (!chosen) return void (body[56 + random(body.length - 56)] = random(256));
    const at = random(chosen.length);
    const bytes = Buffer.from(chosen[at]);
    if (bytes.length > 0 && random(2)) bytes[random(bytes.length)] = random(256);
    chosen[at] = bytes.equals(chosen[at]) && bytes.length > 0 ? mutate(bytes, random) : bytes;
  });

async function expectRightBytes(source) {
  for (const [path, bytes] of Object.entries(NEW)) {
    expectBytes(await source.readFile(path), bytes);
    expectBytes(await source.open(path).read(5, 3), bytes.subarray(5, 8));
  }
}

function published() {
  const folder = tempFolder();
  const [head, older, installed] = ['game.jpak', 'older.jpak', 'installed.jpak'].map((name) =>
    join(folder, name),
  );
  const make = async () => {
    await pack(new MemorySource(OLD), older);
    await pack(new MemorySource(NEW), head, { partSize: 1024, deltaFrom: [older], release: 2 });
    return readFileSync(head);
  };
  const use = async (bytes) => {
    writeFileSync(head, bytes);
    copyFileSync(older, installed);
    await verify(head);
    await pull(head, installed);
    expect((await verify(installed)).problems).toEqual([]);
  };
  return [make, use, mutateSection];
}

export const RELEASE_TARGETS = {
  'signed jpak': [
    () => packed(new MemorySource(NEW), { signingKey: SIGNING_KEY, release: 2 }),
    async (bytes) => expectRightBytes(await openStorage(bytes, { publicKey: PUBLIC_KEY })),
    mutateSection,
  ],
  'patch of deltas': [
    async () => {
      const output = collector();
      await diff(new MemorySource(OLD), new MemorySource(NEW), output, { delta: true });
      return output.bytes;
    },
    async (bytes) => verify(layered(await openStorage(bytes), new MemorySource(OLD))),
    mutateSection,
  ],
  'parts with deltas, pulled': published(),
  delta: [
    () => {
      const listener = { onChunk: async () => {}, ending: async () => undefined };
      return createDelta(new BytesStream(OLD['a.txt']), new BytesStream(NEW['a.txt']), listener, {});
    },
    async (bytes) => {
      const stream = new DeltaStream(
        new BytesStream(new Uint8Array(bytes)),
        new BytesStream(OLD['a.txt']),
        2010,
      );
      expect(await stream.read()).toHaveLength(2010);
    },
  ],
};
