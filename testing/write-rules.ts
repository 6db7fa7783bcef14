import type { FileSource } from '../index.js';
import { quote, withOutput, withStream } from '../lib/services/conformance.js';
import { CHANGE_RULES, type WriteRule, holds } from './change-rules.js';
import { type Findings, demand, demandBytes } from './findings.js';
import { letters, noise } from './sample-bytes.js';

const RULES: Record<string, WriteRule> = {
  'A write replaces the whole file': async (source, path) => {
    for (const bytes of [noise(150_000), letters(10), noise(0)]) {
      await source.writeFile(path, bytes);
      await holds(source, path, bytes);
      demand(source.stat(path)?.size === bytes.length, `stat gives the size ${source.stat(path)?.size}`);
    }
  },

  'Nothing is visible before an output is closed': (source, path, old) =>
    withOutput(source.openWrite(path), async (output) => {
      await output.write(noise(150_000));
      await holds(source, path, old);
      const names = source.list(`${path}/..`).map(({ name }) => quote(name));
      demand(names.length === 1, `its folder lists ${names.join(', ')}`);
    }),

  'An aborted output leaves what was there': async (source, path, old) => {
    for (const target of [path, `${path}.new`]) {
      const output = source.openWrite(target);
      await output.write(noise(150_000));
      await output.abort();
    }
    await holds(source, path, old);
    demand(!source.exists(`${path}.new`), 'it made a new file');
  },

  'The caller may reuse a chunk once it is written': async (source, path) => {
    const bytes = noise(3000);
    const chunk = new Uint8Array(1000);
    await withOutput(source.openWrite(path), async (output) => {
      for (let offset = 0; offset < bytes.length; offset += chunk.length) {
        chunk.set(bytes.subarray(offset, offset + chunk.length));
        await output.write(chunk);
      }
    });
    await holds(source, path, bytes);
  },

  "An output's calls take effect in the order in which they are made": async (source, path) => {
    const bytes = noise(150_000);
    const output = source.openWrite(path);
    await Promise.all([output.write(bytes.slice(0, -10)), output.write(bytes.slice(-10)), output.close()]);
    await holds(source, path, bytes);
  },

  'An open stream keeps its bytes when the file is replaced': (source, path, old) =>
    withStream(source.open(path), async (stream) => {
      await source.writeFile(path, noise(old.length, 2));
      demandBytes(await stream.read(), old, 'the stream');
    }),

  'A removed file is gone': async (source, path) => {
    await source.remove(path);
    demand(!source.exists(path), 'it still exists');
    demand(source.getFiles(`${path}/..`).length === 0, 'its folder still lists a file');
  },
};

async function removeTree(source: FileSource, path: string): Promise<void> {
  if (source.stat(path)?.type === 'directory') {
    for (const entry of source.list(path)) await removeTree(source, entry.path);
  }
  if (source.exists(path)) await source.remove(path);
}

/** Writes in a new folder inside `folder`, and removes that again. */
export async function checkWrites(findings: Findings, source: FileSource, folder: string): Promise<void> {
  const scratch = `${folder}/jade-vfs-check-${Math.random().toString(36).slice(2)}`;
  const old = letters(5000);
  for (const [index, [rule, test]] of Object.entries({ ...RULES, ...CHANGE_RULES }).entries()) {
    const path = `${scratch}/${index}/file.bin`;
    const isWritten = await findings.check(
      'A file can be written, and its parents are made',
      quote(path),
      async () => {
        await source.writeFile(path, old);
        await holds(source, path, old);
        demand(source.getFiles(`${path}/..`).length > 0, 'it is not listed');
        return true;
      },
    );
    if (!isWritten) break;
    await findings.check(rule, quote(path), () => test(source, path, old));
  }
  await findings.check('Files and empty folders can be removed', quote(scratch), async () => {
    await removeTree(source, scratch);
    demand(!source.exists(scratch), 'it still exists');
  });
}
