import type { HttpCache, LoadOptions, Warning } from 'jade-vfs';

/** For `openVfs`. They are those of `loadVfs`, and `onProgress` goes once from 0 to its total while the game opens. */
export interface OpenVfsOptions extends Omit<LoadOptions, 'cache' | 'variables'> {
  /** Where a build keeps what it has fetched. Default: in IndexedDB. `false` keeps nothing. */
  cache?: HttpCache | false;
}

export const warnInConsole = ({ message }: Warning): void => console.warn(message);
