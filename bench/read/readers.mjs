// Each reader loads its library, untimed, and returns its mount. The mount returns its read, which may be async.
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { KEY } from '../measure.mjs';

const jade = (method, secret) => async () => {
  const { Vfs, openStorage } = await import('../../dist/esm/index.js');
  return async (path) => {
    const vfs = new Vfs();
    vfs.mount(await openStorage(path, { secret }));
    return (name) => vfs[method](name);
  };
};

async function asar() {
  const library = await import('@electron/asar');
  return (path, anyName) => {
    // This parses the header, which the library then keeps.
    library.statFile(path, anyName);
    return (name) => library.extractFile(path, name);
  };
}

async function admZip() {
  const { default: AdmZip } = await import('adm-zip');
  return (path) => {
    const zip = new AdmZip(path);
    const entries = new Map(zip.getEntries().map((entry) => [entry.entryName, entry]));
    return (name) => entries.get(name).getData();
  };
}

async function yauzl() {
  const { default: library } = await import('yauzl');
  return async (path) => {
    const zip = await library.openPromise(path, { autoClose: false });
    const entries = new Map();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
    return async (name) => buffer(await zip.openReadStreamPromise(entries.get(name)));
  };
}

async function zipJs() {
  const { Reader, Uint8ArrayWriter, ZipReader, configure } = await import('@zip.js/zip.js');
  configure({ useWebWorkers: false });
  return async (path) => {
    const descriptor = fs.openSync(path, 'r');
    const reader = Object.assign(new Reader(), {
      size: fs.fstatSync(descriptor).size,
      readUint8Array(offset, length) {
        const bytes = new Uint8Array(length);
        return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, offset));
      },
    });
    const entries = new Map(
      (await new ZipReader(reader).getEntries()).map((entry) => [entry.filename, entry]),
    );
    return (name) => entries.get(name).getData(new Uint8ArrayWriter());
  };
}

/**
 * `input` names the file that it reads. With `inFlight`, that many reads are awaited at a time. One that `isBatch` is
 * given the root folder, and yields every file.
 */
export const READERS = {
  'jade-vfs, installed, readFiles': { input: 'installed', load: jade('readFiles'), isBatch: true },
  'jade-vfs, installed, readFileSync': { input: 'installed', load: jade('readFileSync') },
  'jade-vfs, stored, readFiles': { input: 'stored', load: jade('readFiles'), isBatch: true },
  'jade-vfs, deflated, readFiles': { input: 'jpak', load: jade('readFiles'), isBatch: true },
  'jade-vfs, readFiles on the ZIP': { input: 'zip', load: jade('readFiles'), isBatch: true },
  'jade-vfs, deflated, readFileSync': { input: 'jpak', load: jade('readFileSync') },
  'jade-vfs, encrypted': { input: 'sealed', load: jade('readFileSync', KEY) },
  'jade-vfs, async': { input: 'jpak', load: jade('readFile'), inFlight: 32 },
  'jade-vfs on the ZIP': { input: 'zip', load: jade('readFileSync') },
  'loose files': { input: 'folder', load: () => (folder) => (name) => fs.readFileSync(`${folder}/${name}`) },
  'loose files, async': {
    input: 'folder',
    load: () => (folder) => (name) => fs.promises.readFile(`${folder}/${name}`),
    inFlight: 32,
  },
  '@electron/asar': { input: 'asar', load: asar },
  'adm-zip': { input: 'zip', load: admZip },
  yauzl: { input: 'zip', load: yauzl, inFlight: 32 },
  'zip.js': { input: 'zip', load: zipJs, inFlight: 32 },
};
