// Holds a filter to what its class declares.
import {
  type BlockContext,
  BlockFilter,
  type Bytes,
  BytesStream,
  type Filter,
  type FilterCapabilities,
  type VirtualStream,
} from '../index.js';
import { type Findings, demand, demandBytes } from './findings.js';
import { RecordingOutput } from './recorders.js';
import { noise } from './sample-bytes.js';

/** One sample, and what the writer stored for it under `binding`. */
interface Sample {
  writer: BlockFilter;
  reader: BlockFilter;
  plain: Bytes;
  stored: Bytes;
  binding: Bytes;
}

/** What an archive records for a chain that ignores its binding. */
const NO_BINDING = new Uint8Array(8);
const MARGIN = 16;

const READS = [
  (stream: VirtualStream) => stream.read(),
  async (stream: VirtualStream) => stream.readSync?.() ?? stream.read(),
];

async function store(filter: Filter, plain: Bytes, binding: Bytes): Promise<Bytes> {
  const sink = new RecordingOutput();
  const output = filter.applyForWrite(sink, { binding });
  await output.write(plain.slice());
  await output.close();
  return sink.bytes;
}

function open({ reader, plain, stored, binding }: Sample, apply = reader.applyForRead): VirtualStream {
  return apply.call(reader, new BytesStream(stored), { size: plain.length, binding });
}

async function demandReads(sample: Sample, how: string, apply?: Filter['applyForRead']): Promise<void> {
  for (const read of READS) demandBytes(await read(open(sample, apply)), sample.plain, how);
}

async function demandRefusal(sample: Sample, what: string): Promise<void> {
  for (const read of READS) {
    const [{ status }] = await Promise.allSettled([(async () => read(open(sample)))()]);
    demand(status === 'rejected', `it reads ${what} without an error`);
  }
}

/** Hands a filter each block in the middle of a larger buffer, as packing does, and sees that it is left alone. */
class Lender extends BlockFilter {
  readonly id = 'lender';

  constructor(private readonly filter: BlockFilter) {
    super();
  }

  encode(block: Uint8Array, context: BlockContext): Uint8Array {
    return this.filter.encode(block, context);
  }

  decode(block: Uint8Array, context: BlockContext): Uint8Array {
    return this.filter.decode(block, context);
  }

  override async encodeAsync(block: Uint8Array, context: BlockContext): Promise<Uint8Array> {
    const before = noise(block.length + 2 * MARGIN);
    before.set(block, MARGIN);
    const memory = before.slice();
    const lent = memory.subarray(MARGIN, -MARGIN);
    const encoded = await (this.filter.encodeAsync?.(lent, context) ?? this.encode(lent, context));
    demandBytes(memory, before, 'the memory that was encoded');
    return encoded;
  }
}

/** Through `BlockFilter`'s own method, which offers the output to a filter that asks for it. */
const demandReadsByBlocks = (sample: Sample): Promise<void> =>
  demandReads(sample, 'decoding the blocks', BlockFilter.prototype.applyForRead);

const RULES: Record<keyof FilterCapabilities, (sample: Sample) => Promise<void>> = {
  readsByBlocks: demandReadsByBlocks,
  decodesIntoOutput: demandReadsByBlocks,
  ignoresBinding: (sample) =>
    demandReads({ ...sample, binding: NO_BINDING }, 'reading under another binding'),

  async leavesInputAlone(sample) {
    const stored = await store(new Lender(sample.writer), sample.plain, sample.binding);
    await demandReads({ ...sample, stored }, 'reading the encoded blocks');
  },

  async storesPlainBlocks({ plain, stored }) {
    if (stored.length === plain.length) demandBytes(stored, plain, 'storing at the same length');
  },

  async authenticates(sample) {
    await demandRefusal({ ...sample, binding: NO_BINDING }, 'data with another binding');
    const { length } = sample.stored;
    for (const at of new Set([0, length >> 1, length - 1])) {
      const stored = sample.stored.slice();
      stored[at] ^= 1;
      await demandRefusal({ ...sample, stored }, `data that is damaged at ${at}`);
    }
  },
};

/** Tests, on one sample, each capability that the writer's own class declares. */
export async function checkCapabilities(
  findings: Findings,
  subject: string,
  [writer, reader]: readonly [Filter, Filter],
  plain: Bytes,
  readsBack: boolean,
): Promise<void> {
  const type = writer.constructor as typeof BlockFilter | undefined;
  const declared = type && Object.hasOwn(type, 'capabilities') ? type.capabilities : {};
  for (const [name, isDeclared] of Object.entries(declared)) {
    // Where a sample does not read back, the others would fail for that reason. This one may be the reason.
    if (!isDeclared || !(readsBack || name === 'storesPlainBlocks')) continue;
    await findings.check(`A filter that declares "${name}" keeps to it`, subject, async () => {
      demand(Object.hasOwn(RULES, name), `it is none of ${Object.keys(RULES).join(', ')}`);
      const binding = noise(NO_BINDING.length);
      const sample = {
        writer,
        reader,
        plain,
        stored: await store(writer, plain, binding),
        binding,
      } as Sample;
      await RULES[name as keyof FilterCapabilities](sample);
    });
  }
}
