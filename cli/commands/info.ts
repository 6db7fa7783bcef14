import type { Command } from 'commander';
import {
  type FileSource,
  FilteredSource,
  HardDiskSource,
  type StorageInfo,
  StorageSource,
  Vfs,
} from '../../index.js';
import { type FileFacts, factsOf, formatChain } from '../output/file-facts.js';
import { isEncrypted } from '../../packer/shipping/plain-copies.js';
import type { Invocation } from '../invocation.js';
import { count, firstFew, formatSize, table } from '../output/wording.js';

/** A source, and the sources inside it. */
interface Layer extends Partial<Omit<StorageInfo, 'size'>> {
  name: string;
  type: 'archive' | 'folder' | 'layers' | 'other';
  writable: boolean;
  definedPaths: Record<string, string>;
  storedSize?: number;
  /** The ids of the filters that its files pass through. */
  filters?: string[];
  layers?: Layer[];
}

/** The files that share a filter chain. */
interface Chain {
  filters: string[];
  files: number;
  size: number;
  storedSize: number;
}

function layerOf(source: FileSource): Layer {
  const { name, writable, definedPaths } = source;
  const common = { name, writable, definedPaths };
  if (source instanceof FilteredSource) {
    const inner = layerOf(source.inner);
    const filters = [...source.filters.map(({ id }) => id), ...(inner.filters ?? [])];
    return { ...inner, ...common, filters, encrypted: isEncrypted(source) || Boolean(inner.encrypted) };
  }
  if (source instanceof Vfs) return { type: 'layers', ...common, layers: source.sources.map(layerOf) };
  if (!(source instanceof StorageSource))
    return { type: source instanceof HardDiskSource ? 'folder' : 'other', ...common };
  const { size: storedSize, ...info } = source.info;
  return { type: 'archive', ...common, ...info, storedSize };
}

function chainsOf(files: FileFacts[]): Chain[] {
  const chains = new Map<string, Chain>();
  for (const { filters = [], size, storedSize = size } of files) {
    const chain = chains.get(formatChain(filters)) ?? { filters, files: 0, size: 0, storedSize: 0 };
    chains.set(formatChain(filters), chain);
    chain.files++;
    chain.size += size;
    chain.storedSize += storedSize;
  }
  return [...chains.values()];
}

function kindOf({
  type,
  format,
  baseId,
  encrypted,
  signed,
  partial,
  writable,
  filters,
  layers,
}: Layer): string {
  if (layers) return count(layers.length, 'layer');
  const archive = `${format} ${baseId ? 'patch' : 'archive'}`;
  const kind = type === 'archive' ? archive : type === 'folder' ? type : 'source';
  return [
    kind,
    filters && `through ${formatChain(filters)}`,
    encrypted && 'encrypted',
    signed && 'signed',
    partial && 'partial',
    writable && 'writable',
  ]
    .filter(Boolean)
    .join(', ');
}

function definitionsOf({ definedPaths }: Layer): string[] {
  return Object.entries(definedPaths).map(([name, folder]) => `${name}: = ${folder || '/'}`);
}

function layerRows(layers: Layer[], indent = ''): string[][] {
  return layers.flatMap((layer) => [
    [indent + layer.name, [kindOf(layer), ...definitionsOf(layer)].join('; ')],
    ...layerRows(layer.layers ?? [], `${indent}  `),
  ]);
}

function describeChain({ filters, files, size, storedSize }: Chain): string {
  return `${formatChain(filters)}: ${count(files, 'file')}, ${formatSize(size)} stored in ${formatSize(storedSize)}`;
}

function describeParts(parts: NonNullable<Layer['parts']>): string {
  return `${count(parts.length, 'file')} beside it, ${formatSize(parts.reduce((sum, { size }) => sum + size, 0))}`;
}

/** Rows with the label beside the first value only. None if there is no value. */
function labelled(label: string, values: (string | undefined)[]): string[][] {
  return values.filter((value) => value !== undefined).map((value, at) => [at === 0 ? label : '', value]);
}

async function describe(source: FileSource, cli: Invocation): Promise<void> {
  const layer = layerOf(source);
  const files =
    layer.listable === false ? undefined : await factsOf(source, source.getFiles('', { recurse: true }));
  const size = files?.reduce((total, file) => total + file.size, 0);
  const chains = files && layer.type === 'archive' ? chainsOf(files) : undefined;
  const contents = files
    ? `${count(files.length, 'file')}, ${formatSize(size!)}`
    : 'unknown: it stores no names, so files are read by name only';
  const deletions = layer.baseId ? (source as StorageSource).deletions() : undefined;
  const rows = [
    ['Name', layer.name],
    ['Kind', kindOf(layer)],
    ['Contents', contents],
    ...labelled('Archive size', [layer.storedSize === undefined ? undefined : formatSize(layer.storedSize)]),
    ...labelled('Parts', [layer.parts && describeParts(layer.parts)]),
    ...labelled('Release', [layer.release?.toString()]),
    ...labelled('Id', [layer.id]),
    ...labelled('Filters', chains?.map(describeChain) ?? []),
    ...labelled('Deletes', firstFew(deletions ?? [])),
    ...labelled('Starts from', [layer.baseId]),
    ...labelled(layer.baseId ? 'Leads to' : 'Content id', [layer.contentId]),
    ...labelled('Defined paths', definitionsOf(layer)),
    ...labelled('Winner first', table(layerRows(layer.layers ?? []))),
  ];
  cli.report({ ...layer, files: files?.length, size, chains, deletions }, table(rows));
}

/** `jade-vfs info` */
export function addInfoCommand(program: Command, cli: Invocation): void {
  program
    .command('info')
    .summary('describe a source')
    .description("Prints an archive's format, sizes, filters and content id, or a configuration's layers.")
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .action((from: string) => cli.withNames(from, (source) => describe(source, cli)));
}
