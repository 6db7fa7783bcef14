import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type FileSource, VfsError } from '../../index.js';
import { assetPathType } from '../../packer/asset-paths.js';

const HEADER = '// jade-vfs/vite writes this file';

/** Vite's templates have TypeScript look only in `src`. */
export function declarationPath(root: string, given: string | undefined): string {
  return resolve(root, given ?? `${existsSync(resolve(root, 'src')) ? 'src/' : ''}jade-vfs-env.d.ts`);
}

/** Declares the virtual module with the source's paths. A file that says the same is left alone. */
export function writeDeclaration(file: string, source: FileSource): void {
  const text = `${HEADER} whenever the game's paths change.
/* eslint-disable */
// prettier-ignore
declare module 'virtual:jade-vfs' {
  /** Opens the game's files: loose in development, packed in a build. */
  export function openVfs(
    options?: import('jade-vfs/vite').OpenVfsOptions,
  ): Promise<import('jade-vfs/vite').GameVfs<AssetPath>>;
  /** Returns its argument, which must be a path that the game has. */
  export function asset<Path extends AssetPath>(path: Path): Path;
${assetPathType(source).replace(/^(?=.)/gm, '  ')}}
`;
  const old = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (old !== '' && !old.includes(HEADER))
    throw new VfsError(
      'EEXIST',
      `"${file}" would be lost, since the plugin did not write it. Name a new file in "types".`,
    );
  // Git may have checked it out with Windows' line ends.
  if (old.replaceAll('\r\n', '\n') === text) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
