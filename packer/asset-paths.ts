import type { FileSource } from '../lib/file-source.js';
import { Glob } from '../lib/paths/glob.js';
import { LITTER } from '../lib/paths/litter.js';
import { familyOf } from '../lib/services/source-facts.js';

/** TypeScript that exports the type `AssetPath`: every file of a source, by its own path and through each defined path. */
export function assetPathType(source: FileSource): string {
  const defined = familyOf(source).flatMap(({ definedPaths }) => Object.keys(definedPaths));
  const litter = new Glob(LITTER);
  const paths = ['', ...new Set(defined.map((name) => `${name}:`))].flatMap((root) =>
    source.getFiles(root, { recurse: true }).filter((path) => !litter.covers(path.slice(root.length))),
  );
  const choices = [...new Set(paths)].map((path) => `\n  | ${JSON.stringify(path)}`);
  return `/** The path of one of the game's files. */\nexport type AssetPath =${choices.join('') || ' never'};\n`;
}
