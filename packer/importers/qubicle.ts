// Turns a Qubicle file into a palette and grids. docs/importers.md has their layouts.
import { type FileData, concat, encodeText } from '../../lib/bytes/bytes.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import { VfsError, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import { cleanPath, folderOf, partsOf } from '../../lib/paths/path.js';
import type { ImportInput } from '../../lib/plugins/importer.js';
import type { OptionValues } from '../../lib/plugins/options.js';
import { type Matrix, readQubicle } from './qubicle-file.js';

const HEADER = new RecordLayout({ signature: 4, version: 'u16', pathLength: 'u16' });
const MOST_COLOURS = 0xffff;

/** Each matrix with a name that is its own, and that a file can have. */
function named(matrices: Matrix[]): Matrix[] {
  const taken = new Set<string>();
  return matrices.map((matrix, index) => {
    let name = matrix.name.trim().replace(/[/\\:*?"<>|\p{Cc}]/gu, '_') || String(index + 1);
    while (taken.has(fold(name))) name += `-${index + 1}`;
    taken.add(fold(name));
    return { ...matrix, name };
  });
}

function chosen(matrices: Matrix[], list: string): Matrix[] {
  const wanted = list
    .split(/[,;]/)
    .map((name) => name.trim())
    .filter(Boolean);
  if (wanted.length === 0) return matrices;
  const found = wanted.map((wish) => {
    const matrix = matrices.find(({ name }) => fold(name) === fold(wish)) ?? matrices[Number(wish) - 1];
    if (matrix) return matrix;
    const known = suggestNames(
      wish,
      matrices.map(({ name }) => name),
    );
    throw new VfsError('ERR_VFS_CONFIG', `It has no matrix ${quote(wish)}. ${known}`);
  });
  return [...new Set(found)];
}

/** From a file to another, so that both can be mounted anywhere. */
function relativePath(from: string, to: string): string {
  const [folders, parts] = [partsOf(folderOf(from)), partsOf(to)];
  const shared = [...folders, undefined].findIndex((folder, depth) => folder !== parts[depth]);
  return [
    ...(shared === folders.length ? ['.'] : folders.slice(shared).fill('..')),
    ...parts.slice(shared),
  ].join('/');
}

/** `palette` gains the matrix's colours, each with its number from 1. */
function gridOf(
  { size, position, colours }: Matrix,
  palettePath: string,
  palette: Map<number, number>,
): Uint8Array {
  const voxels = new Uint16Array(colours.length);
  colours.forEach((colour, at) => {
    if (colour && !palette.has(colour)) palette.set(colour, palette.size + 1);
    if (colour) voxels[at] = palette.get(colour)!;
  });
  if (palette.size > MOST_COLOURS)
    throw new VfsError('ERR_VFS_LIMIT', `It has more than ${MOST_COLOURS} colours.`);
  const path = encodeText(palettePath);
  const header = HEADER.write({ signature: encodeText('JVOX'), version: 1, pathLength: path.length });
  const box = new Uint8Array(Int32Array.of(...size, ...position).buffer);
  return concat([header, box, new Uint8Array(voxels.buffer), path]);
}

/** Nobody means the spaces around a name that they type. */
const trimmedPath = (option: unknown = ''): string =>
  String(option)
    .split(/[/\\]/)
    .map((name) => name.trim())
    .join('/');

export function convertQubicle(input: ImportInput, options: OptionValues): Record<string, FileData> {
  const all = named(readQubicle(input.bytes));
  const [folder, palette] = [options.folder, options.palette].map(trimmedPath);
  const grid = trimmedPath(options.grid) || (all.length === 1 ? '{file}' : '{file}-{matrix}');
  const pathOf = (template: string, ending: string, values: Record<string, string>): string => {
    const base = folder.startsWith('/') ? '' : folderOf(input.path);
    const filled = `${folder}/${template}`.replace(/\{(\w*)\}/g, (text, name) => {
      if (Object.hasOwn(values, name)) return values[name];
      throw new VfsError(
        'ERR_VFS_CONFIG',
        `${text} has no meaning in ${quote(template)}. ${suggestNames(name, Object.keys(values))}`,
      );
    });
    return cleanPath(`${base}/${filled}${fold(filled).endsWith(ending) ? '' : ending}`);
  };

  const palettePath = pathOf(palette || '{file}', '.palette.json', { file: input.name });
  const numbers = new Map<number, number>();
  const files: Record<string, FileData> = {};
  for (const matrix of chosen(all, String(options.matrices ?? ''))) {
    const path = pathOf(grid, '.voxels', { file: input.name, matrix: matrix.name });
    if (files[`/${path}`])
      throw new VfsError(
        'ERR_VFS_CONFIG',
        `Two matrices would be ${quote(path)}. Put {matrix} in the option "grid".`,
      );
    files[`/${path}`] = gridOf(matrix, relativePath(path, palettePath), numbers);
  }
  const colors = [...numbers.keys()].map((colour) => `#${colour.toString(16).slice(1)}`);
  return { ...files, [`/${palettePath}`]: `${JSON.stringify({ colors }, null, 2)}\n` };
}
