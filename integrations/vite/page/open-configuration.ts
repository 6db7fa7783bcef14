import {
  type LoadOptions,
  MemorySource,
  type SourceType,
  type Vfs,
  listPlugins,
  loadVfs,
  openIndexedDb,
} from 'jade-vfs';
import { warnInConsole } from './open-options.js';
import type { ReleaseFacts } from './release-tag.js';

/** Takes the place of the type `IndexedDB`, so that a game starts in a frame whose storage is blocked. */
function storageOrMemory(): SourceType {
  return {
    ...listPlugins().sources.find(({ id }) => id === 'IndexedDB')!,
    create: ({ database, ...options }, { name = String(database), onWarning = warnInConsole }) =>
      openIndexedDb(String(database), { ...options, name }).catch((cause) => {
        if (cause.code !== 'ERR_VFS_UNSUPPORTED') throw cause;
        const message = `The browser refuses storage, so what is saved in "${name}" lasts only until the page closes.`;
        onWarning({ message, source: name, cause });
        return new MemorySource({}, { ...options, name });
      }),
  };
}

/** Loads the XML that the plugin wrote. `secrets` are those that it names. */
export function openConfiguration(
  url: string,
  secrets: Record<string, string>,
  options: LoadOptions,
): Promise<Vfs> {
  const plugins = [...(options.plugins ?? []), { sources: [storageOrMemory()] }];
  return loadVfs(url, { ...options, plugins, secrets: { ...secrets, ...options.secrets } });
}

/** A build's XML comes with the page, so that nobody who can change only the assets can take a public key out of it. */
export function openBuilt(
  { url: beside, xml }: ReleaseFacts,
  secrets: Record<string, string>,
  options: LoadOptions,
): Promise<Vfs> {
  const url = new URL('game.xml', new URL(beside, location.href)).href;
  return openConfiguration(url, secrets, { ...options, contents: new TextEncoder().encode(xml) });
}
