import type { Command } from 'commander';
import { type FileSource, Glob, StorageSource } from '../../index.js';
import { reportMiss } from '../failure.js';
import { type FileFacts, factsOf, formatChain } from '../output/file-facts.js';
import type { Invocation } from '../invocation.js';
import { table } from '../output/wording.js';

/** The files that match a glob, which may go through a defined path. */
function filesMatching(source: FileSource, pattern: string): string[] {
  const [, root = '', rest] = /^([^/\\:]*:)?(.*)$/s.exec(pattern)!;
  const glob = new Glob(rest);
  return source.getFiles(root, { recurse: true }).filter((file) => glob.matches(file.slice(root.length)));
}

/** The files that a file, a folder or a glob stands for. */
async function filesAt(source: FileSource, path: string): Promise<string[]> {
  const entry = source.stat(path);
  if (entry) return entry.type === 'file' ? [entry.path] : source.getFiles(path, { recurse: true });
  const matches = /[*?[{]/.test(path) ? filesMatching(source, path) : [];
  if (matches.length === 0) await reportMiss(source, path);
  return matches;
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
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .argument('[paths...]', 'only these files, folders or globs')
    .option('-l, --long', "add sizes, and each file's filters or layer")
    .action((from: string, wanted: string[], { long }: { long?: boolean }) =>
      cli.withNames(from, async (source) => {
        const groups = await Promise.all(
          (wanted.length > 0 ? wanted : ['']).map((path) => filesAt(source, path)),
        );
        const paths = groups.length === 1 ? groups[0] : [...new Set(groups.flat())];
        const files = long || cli.terminal.json ? await factsOf(source, paths) : [];
        cli.report({ entries: files }, long ? longListing(source, files) : paths);
      }),
    );
}
