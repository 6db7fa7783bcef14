import type { Command } from 'commander';
import { type FileSource, Glob, StorageSource } from '../../index.js';
import { suggesting } from '../failure.js';
import { type FileFacts, factsOf, formatChain } from '../file-facts.js';
import type { Invocation } from '../invocation.js';
import { table } from '../wording.js';

/** The files that a file, a folder or a glob stands for. */
function filesAt(source: FileSource, path: string): string[] {
  const entry = source.stat(path);
  if (entry?.type === 'file') return [entry.path];
  if (!entry && /[*?[{]/.test(path)) {
    const glob = new Glob(path);
    return source.getFiles('', { recurse: true }).filter((file) => glob.matches(file));
  }
  // getFiles finds nothing in a missing folder, where list says what is wrong.
  if (!entry) source.list(path);
  return source.getFiles(path, { recurse: true });
}

function longListing(source: FileSource, files: FileFacts[]): string[] {
  if (!(source instanceof StorageSource)) {
    const rows = files.map(({ size, source, path }) => [String(size), source, path]);
    return table([['SIZE', 'LAYER', 'PATH'], ...rows], { numbers: 1 });
  }
  const rows = files.map((file) => [
    String(file.size),
    String(file.storedSize),
    formatChain(file.filters!),
    file.path,
  ]);
  return table([['SIZE', 'STORED', 'FILTERS', 'PATH'], ...rows], { numbers: 2 });
}

/** `jade-vfs list` */
export function addListCommand(program: Command, cli: Invocation): void {
  program
    .command('list')
    .summary("print every file's path")
    .description("Prints every file's path, one a line.")
    .argument('<source>', 'a folder, an archive, a URL or a configuration XML')
    .argument('[paths...]', 'only these files, folders or globs')
    .option('-l, --long', "add sizes, and each file's filters or layer")
    .action((from: string, wanted: string[], { long }: { long?: boolean }) =>
      cli.withSource(from, async (source) => {
        const paths = await suggesting(source, wanted, () =>
          wanted.length === 0
            ? filesAt(source, '')
            : [...new Set(wanted.flatMap((path) => filesAt(source, path)))],
        );
        const files = long || cli.terminal.json ? await factsOf(source, paths) : [];
        cli.print(files, long ? longListing(source, files) : paths);
      }),
    );
}
