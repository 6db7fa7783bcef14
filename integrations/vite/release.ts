import { createHash } from 'node:crypto';
import { mkdir, readFile, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type PackOptions, type PackResult, pack } from '../../index.js';
import { type Game, type ShippedLayer, isShipped } from './game.js';
import { DEFAULT_SECRET, type Keys } from './keys.js';
import { pageConfiguration, secretsOfPage } from './page-configuration.js';
import { withLastBuild } from './staging.js';

/** A game as files for a static host. They lie in one folder, and a name never stands for other bytes. */
export interface Release {
  files: Map<string, Uint8Array>;
  /** The file that the page opens: the XML, or the one archive. */
  entry: string;
  /** What the page must know to open it. */
  secrets: Record<string, string>;
  results: PackResult[];
}

/** For `packRelease`. */
export interface ReleaseSettings {
  /** Where one build leaves its archives for the next. */
  cache: string;
  keys: Keys;
  encrypt: boolean;
  packing: PackOptions;
}

const hashOf = (data: Uint8Array | string): string =>
  createHash('sha256').update(data).digest('hex').slice(0, 16);

/** Names that every host and file system takes. */
function stemsOf(layers: readonly ShippedLayer[]): string[] {
  const stems = layers.map(({ name }) => /[a-z\d]+/.exec(name.toLowerCase())?.[0].slice(0, 32) ?? 'game');
  return stems.map((stem, at) => (stems.indexOf(stem) === at ? stem : `${stem}_${at}`));
}

/** Packs each layer that lies on disk. What the last build stored is kept as far as it still serves. */
export function packRelease(
  game: Game,
  { cache, keys, encrypt, packing }: ReleaseSettings,
): Promise<Release> {
  const layers = game.layers.filter(isShipped);
  const stems = stemsOf(layers);
  const secretOf = (layer: ShippedLayer): string | undefined =>
    layer.secret ?? (encrypt ? DEFAULT_SECRET : undefined);
  const secrets = keys.pick([...layers.map(secretOf), ...secretsOfPage(game)]);
  const files = new Map<string, Uint8Array>();
  const add = (stem: string, ending: string, bytes: Uint8Array): string => {
    const name = `${stem}-${hashOf(bytes)}.${ending}`;
    files.set(name, bytes);
    return name;
  };

  return withLastBuild(cache, async (staging) => {
    const heads = new Map<ShippedLayer, string>();
    const results = [];
    for (const [at, layer] of layers.entries()) {
      const folder = join(staging, stems[at]);
      const head = join(folder, `${stems[at]}.jpak`);
      const name = secretOf(layer);
      await mkdir(folder, { recursive: true });
      const result = await pack(layer.files, head, {
        ...layer.packing,
        ...packing,
        format: 'jpak',
        exclude: layer.exclude,
        secret: name && secrets[name],
        update: true,
      });
      heads.set(layer, add(stems[at], 'jpak', await readFile(head)));
      results.push(result);
    }
    for (const stem of await readdir(staging))
      if (!stems.includes(stem)) await rm(join(staging, stem), { recursive: true });

    if (!game.isConfiguration) return { files, entry: heads.get(layers[0])!, secrets, results };
    const xml = pageConfiguration(
      game,
      (layer) => ({ type: 'Storage', path: heads.get(layer), secret: secretOf(layer) }),
      true,
    );
    return { files, entry: add('game', 'xml', Buffer.from(xml)), secrets, results };
  });
}
