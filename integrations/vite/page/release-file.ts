// The one file of a build whose name stays. Pages ask it for news, and the next build for what is published.

/** At the top of the build. */
export const RELEASE_FILE = 'jade-vfs-release.json';

/** Games in players' hands read this, so it may only gain fields. */
export interface ReleaseFile {
  /** A hash of all that Vite built. */
  build: string;
  /** A hash of the layers and their configuration. */
  assets: string;
  /** The head of each layer, winner first, as a URL from the file's own. */
  archives: string[];
}

/** `undefined` for any other text, such as the page with which some hosts answer for a missing file. */
export function parseReleaseFile(text: string): ReleaseFile | undefined {
  try {
    const { build, assets, archives } = JSON.parse(text);
    const areTexts = [build, assets, ...archives].every((field) => typeof field === 'string');
    return areTexts && Array.isArray(archives) ? { build, assets, archives } : undefined;
  } catch {
    return undefined;
  }
}

/** What a head's path or URL has in common with that of the same layer in other releases. */
export function withoutHash(head: string): string | undefined {
  return /^(.*)-[\da-f]{16}\.jpak$/.exec(head)?.[1];
}
