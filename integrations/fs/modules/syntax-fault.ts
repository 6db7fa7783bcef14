import { VfsError, printable } from '../../../index.js';

/** Where a module's text comes from. */
export interface ModulePlace {
  path: string;
  /** The name of the layer that has it, such as a mod. */
  source: string;
}

/** The error for a module that cannot be used. */
export function moduleFault({ path, source }: ModulePlace, fault: string, cause: unknown): VfsError {
  return new VfsError('EINVAL', printable(`Cannot import "${path}" from "${source}": ${fault}`), {
    path,
    source,
    cause,
  });
}

/** The mistake in a module's syntax, if it has one. A platform names neither file nor line, so a parser is asked. */
export async function findSyntaxFault(place: ModulePlace, code: string): Promise<VfsError | undefined> {
  const { parse } = await import('acorn');
  try {
    parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
    return undefined;
  } catch (cause) {
    const { loc, message } = cause as Error & { loc?: { line: number } };
    return (
      loc &&
      moduleFault(
        place,
        `its syntax is wrong in line ${loc.line}. ${message.replace(/ \(\d+:\d+\)$/, '')}.`,
        cause,
      )
    );
  }
}
