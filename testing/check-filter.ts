import { type Bytes, type Filter, type OutputStream, VfsError, type VirtualStream } from '../index.js';
import { copy, quote, readNow, withStream } from '../lib/services/conformance.js';
import { checkCapabilities } from './capability-rules.js';
import { Findings, demand, demandBytes } from './findings.js';
import { RecordingInput, RecordingOutput } from './recorders.js';
import { letters, noise } from './sample-bytes.js';
import { checkStreams } from './stream-rules.js';

const BLOCK_SIZE = 2 ** 16;
const SEVERAL_BLOCKS = 2 * BLOCK_SIZE + 1234;

/** A filter at work: one instance writes, and another, where there is one, reads. */
class Trial {
  constructor(
    private readonly writer: Filter,
    private readonly reader: Filter,
  ) {}

  output(sink: OutputStream, blob = 1): OutputStream {
    return this.writer.applyForWrite(sink, { binding: noise(16, blob) });
  }

  open(input: VirtualStream, size: number, blob = 1): VirtualStream {
    return this.reader.applyForRead(input, { size, binding: noise(16, blob) });
  }

  /** What the filter stores for whatever `fill` writes. */
  async store(fill: (output: OutputStream) => Promise<unknown>): Promise<Bytes> {
    const sink = new RecordingOutput();
    const output = this.output(sink);
    await fill(output);
    await output.close();
    return sink.bytes;
  }

  /** An empty file is closed without any write. */
  storeWhole(plain: Uint8Array): Promise<Bytes> {
    return this.store(async (output) => plain.length > 0 && output.write(copy(plain)));
  }

  async demandReadsAs(stored: Uint8Array, plain: Uint8Array, blob = 1): Promise<void> {
    const stream = this.open(new RecordingInput(stored), plain.length, blob);
    demandBytes(await withStream(stream, () => stream.read(0, plain.length)), plain, 'reading it back');
  }
}

const fails = (work: () => Promise<unknown>): Promise<boolean> =>
  work().then(
    () => false,
    () => true,
  );

const RULES: Record<string, (trial: Trial, plain: Bytes) => Promise<void>> = {
  'Data may be written in chunks of any size, from a buffer that is used again': async (trial, plain) => {
    const buffer = new Uint8Array(BLOCK_SIZE + 100);
    const stored = await trial.store(async (output) => {
      let offset = 0;
      for (const length of [1, 0, 999, BLOCK_SIZE + 7, 3, BLOCK_SIZE, BLOCK_SIZE]) {
        const part = plain.subarray(offset, (offset += length));
        buffer.set(part, 5);
        await output.write(buffer.subarray(5, 5 + part.length));
        buffer.fill(0);
      }
    });
    await trial.demandReadsAs(stored, plain);
  },

  "Writing leaves the caller's chunk as it was": async (trial, plain) => {
    const chunk = copy(plain);
    await trial.store((output) => output.write(chunk));
    demandBytes(chunk, plain, 'the chunk');
  },

  "An output's calls take effect in the order in which they are made": async (trial, plain) => {
    const stored = await trial.store((output) =>
      Promise.all([output.write(plain.slice(0, -10)), output.write(plain.slice(-10)), output.close()]),
    );
    await trial.demandReadsAs(stored, plain);
  },

  'One filter serves several files at once': async (trial, plain) => {
    const files = [plain, noise(plain.length, 2)].map((bytes, blob) => {
      const sink = new RecordingOutput();
      return { bytes, blob, sink, output: trial.output(sink, blob) };
    });
    for (let offset = 0; offset < plain.length; offset += 50_000) {
      await Promise.all(files.map(({ bytes, output }) => output.write(bytes.slice(offset, offset + 50_000))));
    }
    await Promise.all(files.map(({ output }) => output.close()));
    await Promise.all(files.map(({ bytes, blob, sink }) => trial.demandReadsAs(sink.bytes, bytes, blob)));
  },

  'Closing or aborting an output does the same to the one that it wraps': async (trial, plain) => {
    for (const [end, state] of [
      ['close', 'closed'],
      ['abort', 'aborted'],
    ] as const) {
      const sink = new RecordingOutput();
      const output = trial.output(sink);
      await output.write(copy(plain));
      await output[end]();
      demand(sink.state === state, `after ${end}() the wrapped output is ${sink.state}`);
    }
  },

  'A failure of the wrapped output is passed on': async (trial, plain) => {
    for (const call of ['write', 'close']) {
      const refuse = (): Promise<void> => Promise.reject(new VfsError('ENOSPC', 'The disk is full.'));
      const output = trial.output(Object.assign(new RecordingOutput(), { [call]: refuse }));
      const hasFailed = await fails(() => output.write(copy(plain)).then(() => output.close()));
      demand(hasFailed, `its ${call}() failed, and the file counts as written`);
    }
  },

  'Closing a stream closes the one that it wraps': async (trial, plain) => {
    const input = new RecordingInput(await trial.storeWhole(plain));
    await trial.open(input, plain.length).close();
    demand(input.isClosed, 'the wrapped stream is still open');
  },

  'A failure of the wrapped stream is passed on': async (trial, plain) => {
    const input = new RecordingInput(await trial.storeWhole(plain));
    await input.close();
    demand(await fails(async () => trial.open(input, plain.length).read()), 'the read gave bytes');
  },

  'Local data can be read synchronously': async (trial, plain) => {
    const stream = trial.open(new RecordingInput(await trial.storeWhole(plain)), plain.length);
    await withStream(stream, async () => readNow(stream, 0, plain.length));
  },

  'Remote data, which has no readSync, can be read': async (trial, plain) => {
    const stream = trial.open(new RecordingInput(await trial.storeWhole(plain), false), plain.length);
    demandBytes(await withStream(stream, () => stream.read(0, plain.length)), plain, 'reading it back');
  },
};

async function demandSeeking(trial: Trial): Promise<void> {
  const plain = letters(2 ** 21);
  const input = new RecordingInput(await trial.storeWhole(plain));
  await withStream(trial.open(input, plain.length), (stream) => stream.read(plain.length * 0.75, 100));
  const isSmall = input.bytesRead <= Math.max(input.size / 2, BLOCK_SIZE);
  demand(isSmall, `reading 100 bytes took ${input.bytesRead} of the ${input.size} that are stored`);
}

function samples(): [string, Bytes][] {
  const sizes = [0, 1, 1000, BLOCK_SIZE - 1, BLOCK_SIZE, BLOCK_SIZE + 1];
  return [
    ...sizes.map((size): [string, Bytes] => [`${size} bytes of text`, letters(size)]),
    [`${SEVERAL_BLOCKS} random bytes`, noise(SEVERAL_BLOCKS)],
    [`${SEVERAL_BLOCKS} zeros`, new Uint8Array(SEVERAL_BLOCKS)],
  ];
}

/**
 * Writes data of many sizes through a filter and reads it back in many ways. Given a function that makes the filter,
 * it writes with one instance and reads with another, as the packer and the game will.
 *
 * Rejects with one `ERR_VFS_CONFORMANCE` that lists every broken rule.
 */
export async function checkFilter(filter: Filter | (() => Filter | Promise<Filter>)): Promise<void> {
  if (typeof filter === 'function' && filter.prototype?.applyForRead) {
    throw new VfsError(
      'EINVAL',
      `checkFilter takes a filter and not its class. Pass () => new ${filter.name}().`,
    );
  }
  const [writer, reader] = typeof filter === 'function' ? [await filter(), await filter()] : [filter, filter];
  if (typeof writer?.applyForRead !== 'function' || typeof writer.applyForWrite !== 'function') {
    throw new VfsError(
      'EINVAL',
      'checkFilter takes a filter, with applyForRead and applyForWrite, or a function that makes one.',
    );
  }
  const findings = new Findings();
  const trial = new Trial(writer, reader);
  await findings.check('A filter has an id that never changes', 'id', () =>
    demand(
      typeof writer.id === 'string' && writer.id && writer.id === reader.id,
      `it is ${writer.id}, then ${reader.id}`,
    ),
  );
  let readsBack = false;
  for (const [subject, plain] of samples()) {
    const stored = await findings.check('What is written reads back the same', subject, async () => {
      const bytes = await trial.storeWhole(plain);
      await trial.demandReadsAs(bytes, plain);
      return bytes;
    });
    if (stored)
      await checkStreams(
        findings,
        subject,
        () => trial.open(new RecordingInput(stored), plain.length),
        plain,
      );
    await checkCapabilities(findings, subject, [writer, reader], plain, stored !== undefined);
    readsBack ||= stored !== undefined && plain.length > 0;
  }
  // If nothing reads back, every other rule would fail for that reason and bury it.
  if (readsBack) {
    for (const [rule, test] of Object.entries(RULES)) {
      await findings.check(rule, `${SEVERAL_BLOCKS} bytes of text`, () =>
        test(trial, letters(SEVERAL_BLOCKS)),
      );
    }
    await findings.check('A small read decodes only a part of a large file', '2 MiB of text', () =>
      demandSeeking(trial),
    );
  }
  findings.conclude(`The filter ${quote(String(writer.id))}`);
}
