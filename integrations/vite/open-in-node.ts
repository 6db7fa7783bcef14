import type { LoadOptions, Vfs } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { type GameOptions, openGame } from './game.js';

/** `openVfs` for Vitest and for Vite's server-side modules. It reads the disk, and keeps the page's saves in memory. */
export async function openInNode(path: string, settings: GameOptions, options: LoadOptions): Promise<Vfs> {
  checkOptions(options, 'openVfs');
  const secrets = { ...settings.secrets, ...options.secrets };
  return (await openGame(path, { ...settings, ...options, secrets })).vfs;
}
