// Writes the XML that a page loads: the game's own, with each source on disk replaced by the way to its files.
import type { Declared, Game, ShippedLayer } from './game.js';
import { isShipped } from './game.js';

type Attributes = Record<string, string | number | boolean | readonly string[] | undefined>;

function element(tag: string, attributes: Attributes, children: string[] = []): string {
  const written = Object.entries(attributes).flatMap(([name, value]) => {
    const text = [value ?? []].flat().join(';');
    const escaped = text
      .replace(/[&<>"\t\r\n]/g, (sign) => `&#${sign.charCodeAt(0)};`)
      .replaceAll('${', () => '$${');
    return value === undefined ? [] : ` ${name[0].toUpperCase()}${name.slice(1)}="${escaped}"`;
  });
  return `<${tag}${written.join('')}${children.length > 0 ? `>\n${children.join('\n')}\n</${tag}>` : '/>'}`;
}

const definedPath = (name: string, path: string): string => element('DefinedPath', { name, path });

function source(attributes: Attributes, declared: Declared | undefined, filters: string[] = []): string {
  const paths = declared?.paths.map(({ name, folder }) => definedPath(name, folder)) ?? [];
  return element('FilesSource', { ...attributes, mountAt: declared?.mount.at || undefined }, [
    ...filters,
    ...paths,
  ]);
}

function asWritten(declared: Declared, checksBases: boolean): string {
  const { type, options, name, secret, optional, checkBase, mount } = declared;
  const filters = declared.filters.map((filter) =>
    element('Filter', { ...(filter.spec as Attributes), secret: filter.secret }),
  );
  const { include, exclude } = mount;
  const attributes = { type: type.id, name, ...options, secret, optional, include, exclude };
  return source({ ...attributes, checkBase: checkBase && checksBases }, declared, filters);
}

/**
 * `wayTo` gives the type and path by which the page reaches a layer's files. `checksBases` is for patches at URLs: what
 * is served loose has no content id to check them against.
 */
export function pageConfiguration(
  { vfs, layers }: Game,
  wayTo: (layer: ShippedLayer) => Attributes,
  checksBases: boolean,
): string {
  const sources = layers.map((layer) => {
    if (!isShipped(layer)) return asWritten(layer.declared, checksBases);
    const { name, declared, isPatch, exclude } = layer;
    // Its base was checked when the game was opened. Any other layer has been through its globs already.
    const ofPatch = isPatch && { checkBase: false, include: declared?.mount.include, exclude };
    return source({ ...wayTo(layer), name, ...ofPatch }, declared);
  });
  const paths = Object.entries(vfs.definedPaths).map(([name, folder]) => definedPath(name, folder));
  return `${element('VFS', {}, [...sources, ...paths])}\n`;
}

/** The names of the secrets that the sources which the page opens itself use. */
export function secretsOfPage({ layers }: Game): (string | undefined)[] {
  return layers.flatMap((layer) =>
    isShipped(layer) ? [] : [layer.declared, ...layer.declared.filters].map(({ secret }) => secret),
  );
}
