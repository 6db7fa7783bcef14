import { createHash } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { PackOptions, PackResult } from '../../index.js';
import { publicKeyOf } from '../../packer/release-facts.js';
import { type Game, type ShippedLayer, isShipped } from './game.js';
import { refuseKeysAmong } from './key-leaks.js';
import { DEFAULT_SECRET, type Keys } from './keys.js';
import { packLayer } from './pack-layer.js';
import { pageConfiguration, secretsOfPage } from './page-configuration.js';
import { withLastBuild } from './staging.js';

/** A host that ignores ranges sends a whole part for one file. 250 of them make the largest game that GitHub Pages takes. */
const PART_SIZE = 4 * 2 ** 20;

/** A game as files for a static host. They lie in one folder, and a name never stands for other bytes. */
export interface Release {
  files: Map<string, Uint8Array>;
  /** The head of each layer that was packed, winner first, and what the page opens it with. */
  archives: { file: string; name: string; secret: string | undefined; publicKey: string | undefined }[];
  /** For a game that has one: its configuration, and the secrets that this names. */
  configuration: { xml: string; secrets: Record<string, string> } | undefined;
  results: PackResult[];
}

/** For `packRelease`. */
export interface ReleaseSettings {
  /** Where one build leaves its archives for the next. */
  cache: string;
  keys: Keys;
  encrypt: boolean;
  sign: boolean;
  packing: PackOptions;
}

const hashOf = (data: Uint8Array): string => createHash('sha256').update(data).digest('hex').slice(0, 16);

/** Names that every host and file system takes. */
function stemsOf(layers: readonly ShippedLayer[]): string[] {
  const stems = layers.map(({ name }) => /[a-z\d]+/.exec(name.toLowerCase())?.[0].slice(0, 32) ?? 'game');
  return stems.map((stem, at) => (stems.indexOf(stem) === at ? stem : `${stem}_${at}`));
}

/** Packs each layer that lies on disk. What the last build stored is kept as far as it still serves. */
export async function packRelease(game: Game, settings: ReleaseSettings): Promise<Release> {
  const { cache, keys, encrypt, sign, packing } = settings;
  const layers = game.layers.filter(isShipped);
  const stems = stemsOf(layers);
  const secretOf = (layer: ShippedLayer): string | undefined =>
    layer.secret ?? (encrypt ? DEFAULT_SECRET : undefined);
  const secrets = keys.pick([...layers.map(secretOf), ...secretsOfPage(game)]);
  const signingKeys = layers.map((layer) => (sign || layer.needsSignature ? keys.signingKey() : undefined));
  for (const { view, name } of layers) await refuseKeysAmong(view, `"${name}"`);

  const release: Release = { files: new Map(), archives: [], configuration: undefined, results: [] };
  await withLastBuild(cache, async (staging) => {
    for (const [at, layer] of layers.entries()) {
      const secretName = secretOf(layer);
      const [secret, signingKey] = [secretName && secrets[secretName], signingKeys[at]];
      const { head, parts, result } = await packLayer(layer, join(staging, stems[at]), {
        cache: join(cache, 'hashes'),
        ...layer.packing,
        ...packing,
        partSize: packing.partSize ?? layer.packing.partSize ?? PART_SIZE,
        format: 'jpak',
        exclude: layer.exclude,
        keep: 1,
        secret,
        signingKey,
        unnumbered: true,
        force: true,
      });
      const file = `${stems[at]}-${hashOf(head)}.jpak`;
      for (const [name, bytes] of parts.set(file, head)) release.files.set(name, bytes);
      const publicKey = signingKey && publicKeyOf(signingKey);
      release.archives.push({ file, name: layer.name, secret, publicKey });
      release.results.push(result);
    }
    for (const stem of await readdir(staging))
      if (!stems.includes(stem)) await rm(join(staging, stem), { recursive: true });
  });
  if (!game.isConfiguration) return release;

  const wayTo = (layer: ShippedLayer): Record<string, string | undefined> => {
    const { file, publicKey } = release.archives[layers.indexOf(layer)];
    return { type: 'Storage', path: file, secret: secretOf(layer), publicKey };
  };
  return { ...release, configuration: { xml: pageConfiguration(game, wayTo, true), secrets } };
}
