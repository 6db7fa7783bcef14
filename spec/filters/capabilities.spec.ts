import { AesFilter, BlockFilter, DeflateFilter, MemorySource, openStorage } from '../../index.js';
import { checkFilter } from '../../testing/index.js';
import { KEY, expectBytes, failureOf, noise, packed, prose } from '../support/trees.js';

const FILES = {
  ...Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`${at}.txt`, prose(500, at + 1)])),
  'small.bin': noise(500),
  'large.bin': noise(150_000),
  'large.txt': prose(150_000),
};
const invert = (bytes) => bytes.map((byte) => ~byte);

/** Packs with one filter, which takes the place of the built-in one of its id, and reads every file back. */
async function roundTrip(create, id = 'deflate', secret = undefined) {
  const options = { plugins: [{ filters: [{ id, label: id, create }] }], secret };
  const bytes = await packed(new MemorySource(FILES), { ...options, filters: [{ type: id }] });
  const archive = await openStorage(bytes, options);
  for (const [path, data] of Object.entries(FILES)) {
    expectBytes(archive.readFileSync(path), Buffer.from(data));
    expectBytes(await archive.readFile(path), Buffer.from(data));
  }
  return { bytes, archive };
}

/** Deflate as a plugin would offer it. */
class Codec extends BlockFilter {
  id = 'deflate';
  inner = new DeflateFilter();
  contexts = [];
  encode(block) {
    return this.inner.encode(block);
  }
  decode(block, context) {
    this.contexts.push(context);
    return this.inner.decode(block, context);
  }
}

class DeclaredCodec extends Codec {
  static capabilities = DeflateFilter.capabilities;
}

describe('a plugin that declares what deflate does', () => {
  test('gets an archive of the same size, and one that does not pays for bindings', async () => {
    // A type without options, so that all three record the same chain.
    const builtIn = await roundTrip(() => new DeflateFilter());
    expectBytes((await roundTrip(() => new DeclaredCodec())).bytes, builtIn.bytes);
    expect((await roundTrip(() => new Codec())).bytes.length).toBeGreaterThan(builtIn.bytes.length + 200 * 7);
    expect(builtIn.bytes.length).toBeLessThanOrEqual((await packed(new MemorySource(FILES))).length);
  });

  test('is not asked to decode what it stored, and is offered the output', async () => {
    const filter = new DeclaredCodec();
    const { archive } = await roundTrip(() => filter);
    filter.contexts = [];
    for (const path of ['small.bin', 'large.bin']) archive.readFileSync(path);
    expect(filter.contexts).toEqual([]);
    archive.readFileSync('large.txt');
    expect(filter.contexts.map(({ output }) => output().length)).toEqual([65_536, 65_536, 18_928]);
  });
});

test.each([
  ['without streams if it is declared', { readsByBlocks: true }, 0],
  ['through an overriding applyForRead otherwise', {}, 2],
])('a small file is read %s', async (_, capabilities, streams) => {
  let opened = 0;
  class Counting extends Codec {
    static capabilities = capabilities;
    applyForRead(input, context) {
      opened++;
      return super.applyForRead(input, context);
    }
  }
  const { archive } = await roundTrip(() => new Counting());
  opened = 0;
  archive.readFileSync('1.txt');
  await archive.readFile('1.txt');
  expect(opened).toBe(streams);
});

test('a plugin that authenticates gets no checksums, and damage is still found', async () => {
  class Undeclared extends AesFilter {}
  class Declared extends AesFilter {
    static capabilities = { authenticates: true };
  }
  const plain = await roundTrip(() => new Undeclared(KEY), 'aes');
  const { bytes } = await roundTrip(() => new Declared(KEY), 'aes');
  expect(bytes.length).toBeLessThan(plain.bytes.length - 200 * 3);
  bytes[100] ^= 1;
  const plugins = [{ filters: [{ id: 'aes', label: 'AES', create: () => new Declared(KEY) }] }];
  const damaged = await openStorage(bytes, { plugins });
  const error = await failureOf(() => Object.keys(FILES).forEach((path) => damaged.readFileSync(path)));
  expect(error.code).toBe('ERR_VFS_CORRUPT');
});

describe('a subclass of DeflateFilter inherits no promise', () => {
  class Bound extends DeflateFilter {
    encodeAsync = undefined;
    decodeAsync = undefined;
    mask = (block, { binding }) => block.map((byte) => byte ^ (binding[0] | 1));
    encode = (block, context) => this.mask(super.encode(block), context);
    decode = (block, context) => super.decode(this.mask(block, context), context);
  }

  class Wrapping extends DeflateFilter {
    applyForWrite(output, context) {
      const write = (chunk) => output.write(invert(chunk));
      return super.applyForWrite(
        { write, close: () => output.close(), abort: () => output.abort() },
        context,
      );
    }
    applyForRead(input, context) {
      const inverted = {
        size: input.size,
        read: async (offset, length) => invert(await input.read(offset, length)),
        readSync: (offset, length) => invert(input.readSync(offset, length)),
        close: () => input.close(),
      };
      return super.applyForRead(inverted, context);
    }
  }

  test.each([Bound, Wrapping])('%p', async (Filter) => {
    await roundTrip(() => new Filter());
  });
});

describe('checkFilter', () => {
  test('passes true promises', async () => {
    await expect(checkFilter(() => new DeclaredCodec())).resolves.toBeUndefined();
  });

  const same = (block) => block;
  const inPlace = (block) => (block.set(invert(block)), block);
  const bound = (block, { binding }) => block.map((byte) => byte ^ binding[0]);
  const spoiling = (block, { output }) => (output?.()?.fill(0), output?.() ?? block);

  test.each([
    ['ignoresBinding', bound, bound],
    ['leavesInputAlone', inPlace, inPlace],
    ['storesPlainBlocks', invert, invert],
    ['authenticates', same, same],
    ['ignoresBindings', same, same],
  ])('reports a false %s', async (name, encode, decode) => {
    class False extends BlockFilter {
      static capabilities = { [name]: true };
      id = 'false';
      encode = encode;
      decode = decode;
    }
    await expect(checkFilter(new False())).rejects.toThrow(`A filter that declares "${name}" keeps to it`);
  });

  test('offers the output to a filter that asks for it', async () => {
    class False extends BlockFilter {
      static capabilities = { decodesIntoOutput: true };
      id = 'false';
      encode = same;
      decode = spoiling;
    }
    await expect(checkFilter(new False())).rejects.toThrow('What is written reads back the same');
  });

  test('reports a false readsByBlocks', async () => {
    class False extends BlockFilter {
      static capabilities = { readsByBlocks: true };
      id = 'false';
      encode = same;
      decode = invert;
      applyForRead = (input) => input;
    }
    await expect(checkFilter(new False())).rejects.toThrow('declares "readsByBlocks"');
  });
});
