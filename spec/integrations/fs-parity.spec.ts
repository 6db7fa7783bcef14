// createFs against node:fs, on the same tree: the same results, the same errors, and the same files afterwards.
import nodeFs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { HardDiskSource, MemorySource } from '../../index.js';
import { createFs } from '../../integrations/fs/index.js';
import { runs } from '../reliability/model.js';
import { archiveOf, layered } from '../support/sources.js';
import { tempFolder } from '../support/trees.js';

// Systems differ among themselves in their errors. Those of createFs are Linux's.
const describeOnLinux = process.platform === 'linux' ? describe : describe.skip;

const name = fc.constantFrom('a', 'b', 'é:x');
const plainPath = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
const content = fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.constant(Buffer.from('\ufeffwith a mark\n')));
const tree = fc.array(fc.tuple(plainPath, content), { minLength: 1, maxLength: 6 }).map((files) => {
  const isFolder = (path) => files.some(([other]) => other.startsWith(`${path}/`));
  return Object.fromEntries(files.filter(([path]) => !isFolder(path)));
});

const step = fc.oneof({ weight: 8, arbitrary: name }, fc.constantFrom('./a', 'a/../b', '/b'));
const path = fc
  .tuple(fc.array(step, { minLength: 1, maxLength: 3, size: 'xsmall' }), fc.constantFrom('', '', '', '', '/'))
  .map(([steps, end]) => `/${steps.join('/')}${end}`);
const anyPath = fc.oneof({ weight: 6, arbitrary: path }, fc.constantFrom('/', '/a/.', '/b/..'));
const unslashed = path.filter((at) => !at.endsWith('/'));
const small = fc.nat(20);

/** A call in one of its three forms. */
const inForm = (fs, form, call) =>
  form === 'sync' ? fs[`${call}Sync`] : form === 'callback' ? promisify(fs[call]) : fs.promises[call];
const anyForm = fc.constantFrom('sync', 'callback', 'promise');
const asyncForm = fc.constantFrom('callback', 'promise');

const kindOf = (item) => [item.isFile(), item.isDirectory(), item.isSymbolicLink(), item.isFIFO()];
const statsOf = (stats) =>
  stats && [kindOf(stats), stats.isFile() ? stats.size : typeof stats.size, typeof stats.mtimeMs];
const listingOf = (items) =>
  items.map((item) => JSON.stringify(item.name ? [item.parentPath, item.name, kindOf(item)] : item)).sort();

/** A command is a name, a function of an `fs` and its arguments, and what those may be. */
const command = (title, run, ...parameters) =>
  fc
    .tuple(...parameters)
    .map((values) => ({ run, values, toString: () => `${title} ${fc.stringify(values)}` }));
const call = (title, form, parameters, shape = (result) => result) =>
  command(
    title,
    async (fs, how, ...rest) => shape(await inForm(fs, how, title)(...rest)),
    form,
    ...parameters,
  );
const options = (...choices) => fc.constantFrom(undefined, ...choices);

const READS = [
  call('stat', anyForm, [anyPath, options({ bigint: true })], statsOf),
  call('lstat', anyForm, [anyPath], statsOf),
  command(
    'statSync',
    // For a path through a file, Node 20 throws all the same. Later releases and createFs do not.
    async (fs, at) =>
      (await fs.promises.stat(at).catch(({ code }) => code)) === 'ENOTDIR' ||
      statsOf(fs.statSync(at, { throwIfNoEntry: false })),
    anyPath,
  ),
  command('exists', async (fs, at) => [fs.existsSync(at), await promisify(fs.exists)(at)], anyPath),
  call('access', anyForm, [anyPath, options(nodeFs.constants.R_OK, nodeFs.constants.X_OK)]),
  call('readFile', anyForm, [anyPath, options('utf8', 'base64', { encoding: 'latin1' })]),
  call(
    'readdir',
    anyForm,
    [anyPath, options('buffer', { withFileTypes: true }, { recursive: true })],
    listingOf,
  ),
  call('readdir', anyForm, [anyPath, fc.constant({ recursive: true, withFileTypes: true })], listingOf),
  call('readlink', anyForm, [anyPath]),
  command('realpath', async (fs, at) => `${await fs.promises.realpath(at)}/`.replace('//', '/'), anyPath),
  command(
    'opendir',
    async (fs, at) => {
      const items = [];
      for await (const item of await fs.promises.opendir(at)) items.push(item);
      return listingOf(items);
    },
    anyPath,
  ),
  command(
    'descriptors',
    async (fs, at, length, position) => {
      const fd = fs.openSync(at, 'r');
      const bytes = Buffer.alloc(30);
      try {
        const counts = [
          fs.readSync(fd, bytes, 2, length + 1, null),
          fs.readSync(fd, bytes, { position, length }),
        ];
        const { bytesRead } = await promisify(fs.read)(fd, bytes, 20, 5, null);
        return [statsOf(fs.fstatSync(fd)), counts, bytesRead, bytes, fs.readFileSync(fd)];
      } finally {
        fs.closeSync(fd);
      }
    },
    anyPath,
    small,
    small,
  ),
  command(
    'a handle',
    async (fs, at, position) => {
      const handle = await fs.promises.open(at);
      try {
        const pieces = [
          await handle.read(Buffer.alloc(4), 0, 4, position),
          await handle.read({ buffer: Buffer.alloc(3) }),
        ];
        return [pieces.map(({ bytesRead, buffer }) => [bytesRead, buffer]), await handle.readFile('hex')];
      } finally {
        await handle.close();
      }
    },
    anyPath,
    small,
  ),
  command(
    'createReadStream',
    (fs, at, start, more) => buffer(fs.createReadStream(at, { start, end: start + more, highWaterMark: 7 })),
    anyPath,
    small,
    small,
  ),
];

const flag = fc.constantFrom('w', 'wx', 'a', 'ax');
const WRITES = [
  call('writeFile', asyncForm, [path, content, flag.map((one) => ({ flag: one }))]),
  call('writeFile', asyncForm, [path, fc.constant('6869'), options('hex')]),
  call('appendFile', asyncForm, [path, content]),
  call('mkdir', asyncForm, [path]),
  command('mkdir -p', (fs, at) => fs.promises.mkdir(`/${at}`, { recursive: true }), plainPath),
  call('unlink', asyncForm, [path]),
  call('rmdir', asyncForm, [path]),
  call('rm', asyncForm, [
    plainPath.map((at) => `/${at}`),
    fc.record({ recursive: fc.boolean(), force: fc.boolean() }),
  ]),
  // Releases of Linux differ on what is wrong first, if a file is renamed to its own folder and a path ends with a slash.
  call('rename', asyncForm, [unslashed, unslashed]),
  call('rename', asyncForm, [fc.constantFrom('/a', '/a/'), fc.constantFrom('/b', '/b/')]),
  call('rename', asyncForm, [name.map((at) => `/${at}`), plainPath.map((at) => `/${at}`)]),
  call('truncate', asyncForm, [path, small]),
  command(
    'copyFile',
    // Given a folder, Node's own removes the destination.
    (fs, from, to, mode) => fs.existsSync(`${from}/.`) || fs.promises.copyFile(from, to, mode),
    path,
    path,
    fc.constantFrom(0, nodeFs.constants.COPYFILE_EXCL),
  ),
  command(
    'createWriteStream',
    (fs, at, flags, data) => pipeline([data, 'more'], fs.createWriteStream(at, { flags })),
    path,
    flag,
    content,
  ),
  command(
    'a handle to write',
    async (fs, at, flags, data) => {
      const handle = await fs.promises.open(at, flags);
      const counts = [await handle.write(data), await handle.write('é')].map(
        ({ bytesWritten }) => bytesWritten,
      );
      await handle.writeFile('end');
      const { size } = await handle.stat();
      await handle.close();
      return [counts, size];
    },
    path,
    flag,
    content,
  ),
];

/** node:fs with `root` before every path. */
function rooted(calls, root) {
  const moved = (value) => (typeof value === 'string' && value.startsWith('/') ? root + value : value);
  const wrap =
    (original) =>
    (...parameters) =>
      original(...parameters.map(moved));
  return new Proxy(calls, {
    get(_, key) {
      if (key === 'promises') return rooted(calls.promises, root);
      if (key === 'read') return calls.read;
      const custom = calls[key][promisify.custom];
      return Object.assign(wrap(calls[key]), custom && { [promisify.custom]: wrap(custom) });
    },
  });
}

async function outcomeOf(fs, { run, values }, root = '\0') {
  let outcome;
  try {
    outcome = { result: (await run(fs, ...values)) ?? null };
  } catch ({ code, errno, syscall, path, dest }) {
    outcome = { code, errno, syscall, path, dest };
  }
  const text = JSON.stringify(outcome, (_, value) => (typeof value === 'bigint' ? `${value}n` : value));
  return JSON.parse(text.replaceAll(root, ''));
}

const EVERYTHING = {
  values: [],
  run: (fs) =>
    fs
      .readdirSync('/', { recursive: true })
      .sort()
      .map((at) => [at, fs.statSync(`/${at}`).isFile() && fs.readFileSync(`/${at}`, 'hex')]),
};

function compare(open, commands, count) {
  const met = new Set();
  const property = fc.asyncProperty(
    tree,
    fc.array(fc.oneof(...commands), { minLength: 25, maxLength: 25 }),
    async (files, steps) => {
      const root = tempFolder(files);
      const source = await open(files);
      const [ours, theirs] = [createFs(source), rooted(nodeFs, root)];
      try {
        for (const next of [...steps, EVERYTHING]) {
          const expected = await outcomeOf(theirs, next, root);
          expect([String(next), await outcomeOf(ours, next)]).toEqual([String(next), expected]);
          met.add(expected.code ?? 'success');
        }
      } finally {
        await source.close();
      }
    },
  );
  return fc.assert(property, { ...runs(count), endOnFailure: true }).then(() => [...met]);
}

describeOnLinux('createFs gives what node:fs gives', () => {
  const halves = (files) =>
    [0, 1].map((half) => Object.fromEntries(Object.entries(files).filter((_, at) => at % 2 === half)));

  test.each([
    ['a .jpak', (files) => archiveOf(files)],
    [
      'a ZIP over memory',
      async (files) =>
        layered(await archiveOf(halves(files)[0], { format: 'zip' }), new MemorySource(halves(files)[1])),
    ],
  ])('reading %s', async (_, open) => {
    expect(await compare(open, READS, 40)).toEqual(
      expect.arrayContaining(['success', 'ENOENT', 'ENOTDIR', 'EISDIR', 'EINVAL']),
    );
  });

  test.each([
    ['memory', (files) => new MemorySource(files), 100],
    ['a disk', (files) => new HardDiskSource(tempFolder(files), { writable: true, onWarning() {} }), 20],
  ])('reading and writing %s', async (_, open, count) => {
    const met = await compare(open, [...READS, ...WRITES, ...WRITES], count);
    expect(met).toEqual(
      expect.arrayContaining(['success', 'ENOENT', 'ENOTDIR', 'EISDIR', 'EEXIST', 'ENOTEMPTY']),
    );
  });
});
