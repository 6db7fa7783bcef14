import { createHash } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  BytesStream,
  DeflateFilter,
  FileSource,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  Vfs,
  compare,
  createRequestHandler,
  openMods,
  openStorage,
  pack,
  verify,
  versionOf,
} from 'jade-vfs';
import { checkSource } from 'jade-vfs/testing';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

class Plain extends FileSource {
  files = new Map();
  opened = 0;

  constructor(files, fields = {}) {
    super({ defaultName: 'Plain' });
    for (const [path, text] of Object.entries(files)) this.put(path, Buffer.from(text), fields);
  }

  put(path, bytes, fields = {}) {
    this.files.set(path, { path, type: 'file', size: bytes.length, bytes: new Uint8Array(bytes), ...fields });
    this.changed(path);
  }

  lookUp(path) {
    return this.files.get(path);
  }

  listFolder() {
    return this.files.values();
  }

  openFound(file) {
    this.opened++;
    return new BytesStream(file.bytes);
  }
}

class Fast extends Plain {
  readFoundInto({ bytes }, target) {
    if (bytes.length !== target.length) return false;
    target.set(bytes);
    return true;
  }

  hashFound({ bytes }) {
    return Promise.resolve(sha256(bytes));
  }
}

let folder, output;
beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'capabilities-')));
  output = join(folder, 'out.jpak');
});
afterEach(() => rmSync(folder, { recursive: true }));

async function packed(source) {
  await pack(source, output);
  const archive = await openStorage(output);
  const files = Object.fromEntries(
    archive.getFiles().map((path) => [path, archive.readFileSync(path, 'utf8')]),
  );
  await archive.close();
  return files;
}

describe("a plugin source's capabilities", () => {
  test('readFoundInto lets pack do without streams, through a Vfs too', async () => {
    const vfs = new Vfs();
    const source = vfs.mount(new Fast({ a: 'one', b: 'two' }));
    expect(await packed(vfs)).toEqual({ a: 'one', b: 'two' });
    expect(source.opened).toBe(0);
  });

  test.each([
    ['declines', () => false],
    ['throws', () => JSON.parse('')],
  ])('a file is opened when readFoundInto %s', async (_, readFoundInto) => {
    expect(await packed(Object.assign(new Plain({ a: 'one' }), { readFoundInto }))).toEqual({ a: 'one' });
  });

  test('a subclass that overrides openFound inherits no way around it', async () => {
    class Shouting extends HardDiskSource {
      openFound() {
        return new BytesStream(new TextEncoder().encode('ONE'));
      }
    }
    writeFileSync(join(folder, 'a'), 'one');
    expect(await packed(new Shouting(folder))).toEqual({ a: 'ONE' });
  });

  test('hashFound spares compare the reading, and verify checks it', async () => {
    const [older, newer] = [new Fast({ a: 'one', b: 'two' }), new Fast({ a: 'one', b: 'TWO' })];
    expect((await compare(older, newer)).changed).toEqual(['b']);
    expect(older.opened + newer.opened).toBe(0);
    expect((await verify(newer)).ok).toBe(true);
    newer.hashFound = async () => sha256('other');
    expect((await verify(newer)).problems).toHaveLength(2);
  });

  test('locateFound keeps the output out of the pack', async () => {
    const source = new Plain({ a: 'one', 'out.jpak': 'the last build' });
    source.locateFound = ({ path }) => join(folder, path);
    expect(await packed(source)).toEqual({ a: 'one' });
  });

  test('checkSource holds them to the bytes', async () => {
    await checkSource(new Fast({ a: 'one' }));
    const wrong = (members) => checkSource(Object.assign(new Plain({ a: 'one' }), members));
    await expect(wrong({ readFoundInto: () => true })).rejects.toThrow('readFoundInto');
    await expect(wrong({ hashFound: async () => sha256('') })).rejects.toThrow('hashFound');
  });

  test.each([{ real: true }, { real: { value: 1 } }, { origin: {} }, { index: { hashOf: () => 'x' } }])(
    "an entry's own field is left alone: %j",
    async (fields) => {
      const source = new Plain({ a: 'one' }, fields);
      expect(await packed(source)).toEqual({ a: 'one' });
      expect((await verify(source)).ok).toBe(true);
    },
  );
});

describe('a source with fixed names and no versions', () => {
  class Fixed extends Plain {
    get namesAreFixed() {
      return true;
    }
  }
  async function stored(text) {
    const memory = new MemorySource();
    await new FilteredSource(memory, [new DeflateFilter()]).writeFile('a', text);
    return memory.readFile('a');
  }
  const ask = (source, tag) =>
    createRequestHandler(source)(
      new Request('http://game.test/a', { headers: tag ? { 'If-None-Match': tag } : {} }),
    );

  test('is answered with 304 only until it reports a change', async () => {
    const source = new Fixed({ a: 'one' });
    const tag = (await ask(source)).headers.get('ETag');
    expect((await ask(source, tag)).status).toBe(304);
    source.put('a', Buffer.from('two'));
    const response = await ask(source, tag);
    expect([response.status, await response.text()]).toEqual([200, 'two']);
  });

  test('is not taken for unchanged behind filters', async () => {
    const inner = new Fixed({ a: await stored('one') });
    const source = new FilteredSource(inner, [new DeflateFilter()]);
    const tag = (await ask(source)).headers.get('ETag');
    inner.put('a', await stored('two'));
    expect(await (await ask(source, tag)).text()).toBe('two');
  });
});

test.each(['lookUp', 'listFolder', 'openFound'])('a subclass without %s is told so', (method) => {
  class Lacking extends FileSource {
    files = new Plain({ a: 'one' }).files;
  }
  for (const other of ['lookUp', 'listFolder', 'openFound'])
    if (other !== method) Lacking.prototype[other] = Plain.prototype[other];
  const source = new Lacking();
  expect(() => source.readFileSync(source.getFiles()[0])).toThrow(
    expect.objectContaining({ code: 'EINVAL', message: expect.stringContaining(`no ${method}() method`) }),
  );
});

test('a FilteredSource uses the public methods of what it wraps, and errors name the file once', async () => {
  const inner = new MemorySource({}, { name: 'Inner' });
  const source = new FilteredSource(inner, [new DeflateFilter()], { name: 'Outer' });
  await source.writeFile('a', 'one');
  const reads = [];
  inner.onRead(({ path }) => reads.push(path));
  expect(await source.readFile('a', 'utf8')).toBe('one');
  expect(reads).toEqual(['a']);

  inner.openFound = () => {
    throw new Error('The disk is on fire.');
  };
  expect(() => source.readFileSync('a')).toThrow(/^Cannot read "a" from "Outer": the disk is on fire\.$/);
});

test('versionOf follows the contents, where a source gives any sign of them', async () => {
  const source = new FilteredSource(new MemorySource(), [new DeflateFilter()]);
  await source.writeFile('a', 'one');
  const first = versionOf(source, 'a');
  expect(versionOf(source, 'A')).toBe(first);
  await source.writeFile('a', 'two');
  expect(versionOf(source, 'a')).not.toBe(first);
  expect(versionOf(source, 'missing')).toBeUndefined();
  expect(versionOf(new Plain({ a: 'one' }), 'a')).toBeUndefined();
});

test.each([openStorage, openMods, verify])('%p refuses plugins that are not a list', async (call) => {
  await expect(call(output, { plugins: {} })).rejects.toMatchObject({ code: 'EINVAL' });
});
