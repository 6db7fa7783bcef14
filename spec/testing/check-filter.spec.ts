import { aesType } from '../../filters/aes/aes-type.js';
import { deflateType } from '../../filters/deflate/deflate-filter.js';
import { AesFilter, BlockFilter, BytesStream, DeflateFilter } from '../../index.js';
import { checkFilter } from '../../testing/index.js';
import { KEY, failureOf, noise } from '../support/trees.js';

test.each([
  ['DeflateFilter', new DeflateFilter({ level: 1 })],
  ['AesFilter', () => new AesFilter(KEY)],
  ...[deflateType, aesType].map((type) => [
    `the type ${type.id}`,
    () => type.create({}, { key: async () => noise(32) }),
  ]),
])('%s keeps every rule', async (_, filter) => {
  await expect(checkFilter(filter)).resolves.toBeUndefined();
});

const invert = (bytes) => bytes.map((byte) => ~byte);

/** A filter written without BlockFilter, which is correct until one of its halves is changed. */
function inverter({ read = () => ({}), write = () => ({}) } = {}) {
  return {
    id: 'invert',
    applyForRead: (input) => ({
      size: input.size,
      read: async (offset, length) => invert(await input.read(offset, length)),
      readSync: (offset, length) => invert(input.readSync(offset, length)),
      close: () => input.close(),
      ...read(input),
    }),
    applyForWrite: (output) => ({
      write: (chunk) => output.write(invert(chunk)),
      close: () => output.close(),
      abort: (reason) => output.abort(reason),
      ...write(output),
    }),
  };
}

const blocks = (encode, decode) => Object.assign(new BlockFilter(), { id: 'blocks', encode, decode });

test('a correct filter from outside the package passes', async () => {
  await expect(checkFilter(inverter())).resolves.toBeUndefined();
});

let counter = 0;

test.each([
  ['has no id', /has an id/, { ...inverter(), id: '' }],
  [
    'does not undo its work',
    /breaks 1 rule:\n- What is written reads back/,
    blocks(invert, (block) => block),
  ],
  [
    'fails on an empty file',
    /0 bytes of text/,
    blocks(
      (block) => (block.reduce((a, b) => a ^ b), block),
      (block) => block,
    ),
  ],
  [
    'counts blocks itself',
    /reads back/,
    blocks(
      (block) => block.map((byte) => byte ^ counter),
      (block) => (counter++, block.map((byte) => byte ^ counter)),
    ),
  ],
  [
    'keeps its key in the instance',
    /reads back/,
    () => {
      const key = ++counter % 255;
      const mask = (block) => block.map((byte) => byte ^ key);
      return blocks(mask, mask);
    },
  ],
  [
    'decodes everything for each read',
    /decodes only a part/,
    inverter({
      read: (input) => ({
        read: async (offset, length) => new BytesStream(invert(await input.read())).read(offset, length),
      }),
    }),
  ],
  ['has no readSync', /read synchronously/, inverter({ read: () => ({ readSync: undefined }) })],
  [
    'needs readSync',
    /Remote data/,
    inverter({
      read: (input) => ({ read: async (offset, length) => invert(input.readSync(offset, length)) }),
    }),
  ],
  [
    'leaves its input open',
    /closes the one that it wraps/,
    inverter({ read: () => ({ close: async () => {} }) }),
  ],
  [
    'hides a failed read',
    /failure of the wrapped stream/,
    inverter({
      read: (input) => ({
        read: (offset, length) => input.read(offset, length).then(invert, () => new Uint8Array()),
      }),
    }),
  ],
  [
    "changes the caller's chunk",
    /as it was/,
    inverter({ write: (output) => ({ write: (chunk) => (chunk.set(invert(chunk)), output.write(chunk)) }) }),
  ],
  [
    "takes a chunk's whole buffer",
    /chunks of any size/,
    inverter({
      write: (output) => ({ write: (chunk) => output.write(invert(new Uint8Array(chunk.buffer))) }),
    }),
  ],
  [
    'lets a close overtake a write',
    /in the order/,
    inverter({
      write: (output) => ({
        write: (chunk) =>
          new Promise((resolve) => setTimeout(resolve)).then(() => output.write(invert(chunk))),
      }),
    }),
  ],
  [
    'commits on abort',
    /after abort\(\) the wrapped output is closed/,
    inverter({ write: (output) => ({ abort: () => output.close() }) }),
  ],
  [
    'hides a full disk',
    /failure of the wrapped output/,
    inverter({ write: (output) => ({ write: (chunk) => output.write(invert(chunk)).catch(() => {}) }) }),
  ],
  [
    'shares one output among its files',
    /several files at once/,
    inverter({
      write: (output) => (
        (inverter.latest = output),
        { write: (chunk) => inverter.latest.write(invert(chunk)) }
      ),
    }),
  ],
])('a filter that %s is caught', async (_, expected, filter) => {
  const error = await failureOf(() => checkFilter(filter));
  expect(error).toMatchObject({ code: 'ERR_VFS_CONFORMANCE', message: expect.stringMatching(expected) });
});

test('a filter type in place of a filter is refused', async () => {
  expect(await failureOf(() => checkFilter(deflateType))).toMatchObject({ code: 'EINVAL' });
});

test('a class in place of a filter is refused, with the call that was meant', async () => {
  expect(await failureOf(() => checkFilter(DeflateFilter))).toMatchObject({
    code: 'EINVAL',
    message: expect.stringContaining('() => new DeflateFilter()'),
  });
});
