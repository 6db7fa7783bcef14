import { type LoadOptions, type SourceType, type Vfs, listPlugins, loadVfs, openIndexedDb } from 'jade-vfs';
import type { ReleaseFacts } from './release-facts.js';

/** The type `IndexedDB` with another default, so that a game starts in a frame whose storage is blocked. */
function storageThatMayBeRefused(): SourceType {
  return {
    ...listPlugins().sources.find(({ id }) => id === 'IndexedDB')!,
    create: ({ database, ...options }, { name, onWarning }) =>
      openIndexedDb(String(database), { ifRefused: 'reject', ...options, name, onWarning }),
  };
}

/** Loads the XML that the plugin wrote. `secrets` are those that it names. */
export function openConfiguration(
  url: string,
  secrets: Record<string, string>,
  options: LoadOptions,
): Promise<Vfs> {
  const plugins = [...(options.plugins ?? []), { sources: [storageThatMayBeRefused()] }];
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
