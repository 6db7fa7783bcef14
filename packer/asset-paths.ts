import type { FileSource } from '../lib/file-source.js';
import { ATLAS_FOLDER, isSheetName } from '../lib/paths/atlas-names.js';
import { Glob } from '../lib/paths/glob.js';
import { LITTER } from '../lib/paths/litter.js';
import { familyOf } from '../lib/services/source-facts.js';

/** A game asks for an atlas's sprites, and not for its files. */
function namesFor(source: FileSource, path: string): string[] {
  const [, folder, name] = new RegExp(`^(|.*[/:])${ATLAS_FOLDER}/([^/]+)$`).exec(path) ?? [];
  if (name === undefined) return [path];
  if (!isSheetName(name)) return [];
  const { frames } = JSON.parse(source.readFileSync(path, 'utf8')) as { frames: object };
  return Object.keys(frames).map((sprite) => folder + sprite);
}

/** TypeScript that exports the type `AssetPath`: every file and sprite of a source, by its own path and through each defined path. */
export function assetPathType(source: FileSource): string {
  const defined = familyOf(source).flatMap(({ definedPaths }) => Object.keys(definedPaths));
  const litter = new Glob(LITTER);
  const paths = ['', ...new Set(defined.map((name) => `${name}:`))].flatMap((root) =>
    source
      .getFiles(root, { recurse: true })
      .filter((path) => !litter.covers(path.slice(root.length)))
      .flatMap((path) => namesFor(source, path)),
  );
  const choices = [...new Set(paths)].map((path) => `\n  | ${JSON.stringify(path)}`);
  return `/** The path of one of the game's files. */\nexport type AssetPath =${choices.join('') || ' never'};\n`;
}
