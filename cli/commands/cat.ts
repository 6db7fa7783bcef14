import type { Command } from 'commander';
import { VfsError, type VirtualStream } from '../../index.js';
import { suggesting } from '../failure.js';
import type { Invocation } from '../invocation.js';

const CHUNK_SIZE = 2 ** 20;
/** In base64, this still fits in a string. */
const LARGEST_JSON = 256 * 2 ** 20;

async function printBytes(file: VirtualStream, { signal, terminal }: Invocation): Promise<void> {
  // An empty file is read too: that is when its checksum is verified.
  for (let at = 0; at === 0 || at < file.size; at += CHUNK_SIZE) {
    if (!(await terminal.write(await file.read(at, CHUNK_SIZE, { signal })))) break;
  }
  signal.throwIfAborted();
}

/** The file is read whole before anything is printed, or damage late in it would leave half a document. */
async function printJson(file: VirtualStream, path: string, cli: Invocation): Promise<void> {
  if (file.size > LARGEST_JSON) {
    throw new VfsError('ERR_VFS_LIMIT', `"${path}" is too large for JSON. Leave out --json.`, { path });
  }
  const bytes = await file.read(0, file.size, { signal: cli.signal });
  cli.report(
    { path, size: file.size, encoding: 'base64', data: Buffer.from(bytes.buffer).toString('base64') },
    [],
  );
}

/** `jade-vfs cat` */
export function addCatCommand(program: Command, cli: Invocation): void {
  program
    .command('cat')
    .summary("print a file's bytes")
    .description("Writes a file's bytes to standard output, unchanged. With --json, they are in base64.")
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .argument('<path>', 'the file, plain or through a defined path')
    .action((from: string, path: string) =>
      cli.withSource(from, async (source) => {
        const file = await suggesting(source, [path], () => source.open(path));
        try {
          await (cli.terminal.json
            ? printJson(file, source.stat(path)?.path ?? path, cli)
            : printBytes(file, cli));
        } finally {
          await file.close();
        }
      }),
    );
}
