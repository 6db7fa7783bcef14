// What the game itself supplies, for mods to depend on.
import { VfsError, messageOf, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { cleanPath } from '../../lib/paths/path.js';
import { type ModContents, manifestOf } from './mod-contents.js';
import type { ModsOptions } from './mod-types.js';
import { parseVersion } from './versions.js';

/** By folded id, the version in full, if it is known. */
export type Provided = ReadonlyMap<string, string | undefined>;

/** The option `provides`, checked. */
export function readProvides(provides: ModsOptions['provides'] = {}): Provided {
  if (Object.prototype.toString.call(provides) !== '[object Object]')
    throw new VfsError('EINVAL', '"provides" maps ids to versions, as in { base: "2.1" }.');
  return new Map(
    Object.entries(provides).map(([id, text]) => {
      const version = typeof text === 'string' ? parseVersion(text.trim()) : undefined;
      if (version) return [fold(id), version];
      throw new VfsError('EINVAL', `The game must provide ${quote(id)} in a version, as text such as "2.1".`);
    }),
  );
}

/** The option from a list such as `base=2.1`, as XML and the command line have it. */
export function parseProvides(list: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    list.map((entry) => {
      const [, id, version] = /^(.*[^\s=@:])[\s=@:]+(v?\d[^\s=@:]*)$/i.exec(entry.trim()) ?? [];
      if (id) return [id, version];
      throw new VfsError(
        'EINVAL',
        `${quote(entry)} is not an id and its version. Write it as in "base=2.1".`,
      );
    }),
  );
}

/** The option, over the manifest at the root of the game. If that is broken, the mods do without it. */
export async function findProvided(options: ModsOptions, warn: (message: string) => void): Promise<Provided> {
  const { game, manifest, readManifest, provides, signal } = options;
  const provided = new Map<string, string | undefined>();
  if (game && (manifest === undefined ? readManifest : game.exists(`/${cleanPath(manifest)}`))) {
    const contents: ModContents = { root: '', notes: [] };
    try {
      const { version } = (await manifestOf(game, '', contents, options)) ?? {};
      if (contents.ownId !== undefined) provided.set(fold(contents.ownId), version);
    } catch (error) {
      signal?.throwIfAborted();
      // Without a file to look for, a reader may well fail on a game that has no manifest.
      if (manifest !== undefined) warn(`The game's own manifest is not used. ${messageOf(error)}`);
    }
  }
  return new Map([...provided, ...readProvides(provides)]);
}
