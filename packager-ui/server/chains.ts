// Which filter chain a file gets.
import { extname } from 'node:path/posix';
import {
  type EntryDetails,
  Glob,
  type PackRule,
  type Plugin,
  type Project,
  type StorageSource,
  listPlugins,
} from '../../index.js';
import { folderOf, keyOf } from './listed-paths.js';
import type { Chain } from './protocol.js';

/** What a format can do beyond holding files. */
export const featuresOf = (format: string, plugins: readonly Plugin[] | undefined): readonly string[] =>
  listPlugins(plugins).formats.find(({ id }) => id === format)?.writer?.features ?? [];

/** The chain of a project that names none, spelled out as an archive records it. */
export function defaultChain(plugins: readonly Plugin[] | undefined): Chain {
  const { options } = listPlugins(plugins).filters.find(({ id }) => id === 'deflate')!;
  return [{ type: 'deflate', ...Object.fromEntries(options.map((option) => [option.name, option.default])) }];
}

function keyCoveredBy(paths: readonly string[]): (key: string) => boolean {
  const keys = new Set(paths.map(keyOf));
  const covers = (key: string): boolean => keys.has(key) || (key !== '' && covers(folderOf(key)));
  return keys.size > 0 ? covers : () => false;
}

/** Tells whether a path is one of these, or lies in one. */
export function coveredBy(paths: readonly string[]): (path: string) => boolean {
  const covers = keyCoveredBy(paths);
  return (path) => covers(keyOf(path));
}

/** Tells the first rule that matches a file, or -1. */
export function ruleChooser(rules: readonly PackRule[]): (file: { path: string; key: string }) => number {
  const tests = rules.map(({ pattern, paths = [] }) => ({
    glob: pattern && new Glob(pattern),
    covers: keyCoveredBy(paths),
  }));
  return ({ path, key }) =>
    tests.findIndex(({ glob, covers }) => (glob && glob.matches(path)) || covers(key));
}

/** Rules with each literal path changed, or dropped by `undefined`. A rule that is left with nothing goes. */
export function mapPaths(
  rules: readonly PackRule[],
  change: (path: string) => string | undefined,
): PackRule[] {
  return rules
    .map((rule) => ({ ...rule, paths: rule.paths?.flatMap((path) => change(path) ?? []) }))
    .filter(({ pattern, paths }) => pattern !== undefined || paths?.length);
}

export function rulesWithout(rules: readonly PackRule[], paths: readonly string[]): PackRule[] {
  const isGone = coveredBy(paths);
  return mapPaths(rules, (path) => (isGone(path) ? undefined : path));
}

/** A rule's pattern is matched against files alone, so one that names only folders is made to take what they hold. */
export function withFolderPatterns<Rule extends Pick<PackRule, 'pattern'>>(
  rules: readonly Rule[],
  { files, folders }: Record<'files' | 'folders', ReadonlyMap<string, unknown>>,
): Rule[] {
  const widened = (pattern: string): string => {
    if (/[*?]|\/$/.test(pattern)) return pattern;
    const glob = new Glob(pattern);
    const named = [...folders.keys()].filter((path) => glob.matches(path));
    if (named.length === 0 || [...files.keys()].some((path) => glob.matches(path))) return pattern;
    const isAtAnyDepth = !pattern.includes('/') && named.some((path) => path.includes('/'));
    return `${isAtAnyDepth ? '**/' : ''}${pattern}/`;
  };
  return rules.map((rule) =>
    rule.pattern ? { ...rule, pattern: [rule.pattern].flat().map(widened) } : rule,
  );
}

/** Adds a value to the list under a key. */
export function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!groups.get(key)?.push(value)) groups.set(key, [value]);
}

/** An entry's chain as a user would give it. `pack` adds the encryption at the end by itself. */
export function chosenChain({ chain }: Pick<EntryDetails, 'chain'>): Chain | undefined {
  return chain?.at(-1)?.type === 'aes' ? chain.slice(0, -1) : chain;
}

/** The default chain and rules under which every file of an archive keeps the chain that it has. */
export async function chainsIn(archive: StorageSource): Promise<Pick<Project, 'filters' | 'rules'>> {
  const byChain = new Map<string, string[]>();
  const chainByExtension = new Map<string, string | null>();
  const extensionOf = (path: string): string => /^\.\w+$/.exec(extname(path))?.[0].toLowerCase() ?? '';
  for (const path of archive.getFiles('', { recurse: true })) {
    const chain = chosenChain(await archive.details(path, { hash: false }));
    if (!chain) return {};
    const key = JSON.stringify(chain);
    const known = chainByExtension.get(extensionOf(path));
    chainByExtension.set(extensionOf(path), known === undefined || known === key ? key : null);
    addTo(byChain, key, path.replace(/^\//, ''));
  }
  const [commonest, ...others] = [...byChain].sort((a, b) => b[1].length - a[1].length);
  if (!commonest) return {};
  const rules = others.flatMap(([key, files]): PackRule[] => {
    const filters = JSON.parse(key) as Chain;
    const goesByType = (path: string): boolean =>
      extensionOf(path) !== '' && chainByExtension.get(extensionOf(path)) === key;
    const pattern = [...new Set(files.filter(goesByType).map((path) => `*${extensionOf(path)}`))];
    const paths = files.filter((path) => !goesByType(path));
    return [...(paths.length ? [{ paths, filters }] : []), ...(pattern.length ? [{ pattern, filters }] : [])];
  });
  return { filters: JSON.parse(commonest[0]) as Chain, rules };
}
