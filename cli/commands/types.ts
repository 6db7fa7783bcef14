import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { VfsError } from '../../index.js';
import type { Invocation } from '../invocation.js';

const HEADER = '// "jade-vfs types" wrote this file.';

/** A slip in `--output` must not cost a file of the user's own. */
function save(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const old = readFileSync(path, { encoding: 'utf8', flag: 'a+' });
    if (old !== '' && !old.includes(HEADER))
      throw new VfsError('EEXIST', 'it exists, and this command did not write it. Name a new file');
    if (old.replaceAll('\r\n', '\n') !== text) writeFileSync(path, text);
  } catch (cause) {
    const { code = 'EIO', message } = cause as NodeJS.ErrnoException;
    throw new VfsError(code, `Cannot write "${path}": ${message}.`, { path, cause });
  }
}

/** `jade-vfs types` */
export function addTypesCommand(program: Command, cli: Invocation): void {
  program
    .command('types')
    .summary('declare all paths for TypeScript')
    .description('Prints the type AssetPath, of every path in <source>, so that a misspelt one fails tsc.')
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .option('-o, --output <file>', 'save it, as in asset-paths.d.ts')
    .action((from: string, { output }: { output?: string }) =>
      cli.withNames(from, async (source) => {
        const { assetPathType } = await import('../../packer/asset-paths.js');
        const declaration = `${HEADER}\n/* eslint-disable */\n// prettier-ignore\n${assetPathType(source)}`;
        if (output === undefined) return cli.report({ declaration }, declaration.trimEnd().split('\n'));
        save(output, declaration);
        cli.report({ output }, [`Declared the paths of ${from} in ${output}.`]);
      }),
    );
}
