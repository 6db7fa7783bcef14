import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type PackOptions, type PackResult, VfsError, pack } from '../../index.js';
import { publicKeyOf } from '../../formats/jpak/signing/keys.js';
import { type Game, type ShippedLayer, isShipped } from './game.js';
import { DEFAULT_SECRET, type Keys } from './build-keys.js';
import { pageConfiguration, secretsOfPage } from './page-configuration.js';
import { withStaging } from './staging.js';

/** A host that ignores ranges sends a whole part for one file. 250 of them make the largest game that GitHub Pages takes. */
const PART_SIZE = 4 * 2 ** 20;

/** A game as files for a static host. They lie in one folder, and a name never stands for other bytes. */
export interface Release {
  /** A hash of the heads and the configuration. */
  id: string;
  files: Map<string, Uint8Array>;
  /** The head of each layer that was packed, winner first, and what the page opens it with. */
  archives: { file: string; name: string; secret: string | undefined; publicKey: string | undefined }[];
  /** For a game that has one: its configuration, and the secrets that this names. */
  configuration: { xml: string; secrets: Record<string, string> } | undefined;
  results: PackResult[];
}

/** For `packRelease`. */
export interface ReleaseSettings {
  /** For the hashes of files, and for archives while they are written. */
  cache: string;
  keys: Keys;
  encrypt: boolean;
  sign: boolean;
  packing: PackOptions;
  /** The heads to build on, by their stems. */
  published?: ReadonlyMap<string | undefined, string> | undefined;
}

export const hashOf = (data: Uint8Array | string): string =>
  createHash('sha256').update(data).digest('hex').slice(0, 16);

/** Names that every host and file system takes. */
function stemsOf(layers: readonly ShippedLayer[]): string[] {
  const stems = layers.map(({ name }) => /[a-z\d]+/.exec(name.toLowerCase())?.[0].slice(0, 32) ?? 'game');
  return stems.map((stem, at) => (stems.indexOf(stem) === at ? stem : `${stem}_${at}`));
}

/** `pack` refuses a plain copy, and other keys than those of `previous`. It names an option that the plugin does not have. */
function withAdviceForVite(error: Error): never {
  if (!(error instanceof VfsError)) throw error;
  const advice =
    error.code === 'ERR_VFS_SECRET' ? 'Set "encrypt".' : 'To change the keys, build once without "previous".';
  error.message = error.message.replace(/To go on all the same, set "force".*/, advice);
  throw error;
}

/** Packs each layer that lies on disk. */
export async function packRelease(game: Game, settings: ReleaseSettings): Promise<Release> {
  const { cache, keys, encrypt, sign, packing, published } = settings;
  const layers = game.layers.filter(isShipped);
  const stems = stemsOf(layers);
  const secretOf = (layer: ShippedLayer): string | undefined =>
    layer.secret ?? (encrypt ? DEFAULT_SECRET : undefined);
  const secrets = keys.pick([...layers.map(secretOf), ...secretsOfPage(game)]);
  const signingKeys = layers.map((layer) => (sign || layer.needsSignature ? keys.signingKey() : undefined));

  const release: Omit<Release, 'id'> = {
    files: new Map(),
    archives: [],
    configuration: undefined,
    results: [],
  };
  await withStaging(cache, async (staging) => {
    for (const [at, layer] of layers.entries()) {
      const secretName = secretOf(layer);
      const [secret, signingKey] = [secretName && secrets[secretName], signingKeys[at]];
      const output = join(staging, `${stems[at]}.jpak`);
      const result = await pack(layer.files, output, {
        cache: join(cache, 'hashes'),
        ...layer.packing,
        ...packing,
        partSize: packing.partSize ?? layer.packing.partSize ?? PART_SIZE,
        format: 'jpak',
        previous: published?.get(stems[at]),
        exclude: layer.exclude,
        layers: layer.rule.layers,
        allow: [layer.rule.allow ?? [], layer.packing.allow ?? []].flat(),
        // The secrets that are at hand, so that their files stay out even of a layer that is not encrypted.
        secrets: { ...secrets, [DEFAULT_SECRET]: keys.secrets[DEFAULT_SECRET] },
        refusesAnyKey: true,
        secret,
        signingKey,
        unnumbered: true,
      }).catch(withAdviceForVite);
      const head = await readFile(output);
      const file = `${stems[at]}-${hashOf(head)}.jpak`;
      for (const name of result.parts!) release.files.set(name, await readFile(join(staging, name)));
      release.files.set(file, head);
      const publicKey = signingKey && publicKeyOf(signingKey);
      release.archives.push({ file, name: layer.name, secret, publicKey });
      release.results.push(result);
    }
  });
  if (!game.isConfiguration) return { ...release, id: hashOf(release.archives[0].file) };

  const wayTo = (layer: ShippedLayer): Record<string, string | undefined> => {
    const { file, publicKey } = release.archives[layers.indexOf(layer)];
    return { type: 'Storage', path: file, secret: secretOf(layer), publicKey };
  };
  const xml = pageConfiguration(game, wayTo, true);
  return { ...release, id: hashOf(xml), configuration: { xml, secrets } };
}
