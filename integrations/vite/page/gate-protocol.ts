// What a Service Worker that is being installed and the pages of the release before say to each other. The two come from
// different builds, so this may only gain fields.
import type { ReleaseFile } from './release-file.js';

/** Each page that can answer holds this Web Lock. */
export const keeperLock = (scope: string): string => `jade-vfs: a page keeps ${scope} playable`;

/** From the worker, again and again until it has its answer. */
export interface GateQuestion {
  jadeVfsRelease: ReleaseFile;
}

/** From a page. It is empty while the page is at work. */
export interface GateAnswer {
  jadeVfsMayInstall?: boolean;
}
