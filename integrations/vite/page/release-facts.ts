/** The id of the element that tells a page of its release. */
export const RELEASE_TAG = 'jade-vfs-release';

/** All that a page must know and that changes with the assets. */
export interface ReleaseFacts {
  /** Of the first archive, beside which the others lie. */
  url: string;
  /** Of the release file, from `url`. */
  releaseFile: string;
  /** As in the release file. */
  assets: string;
  /** As in the release file. A script cannot hold a hash of itself, so only HTML has it. */
  build?: string;
  /** For a game that has a configuration. */
  xml?: string | undefined;
  /** The size of all heads. */
  headBytes: number;
  /** For the cache. */
  maxBytes: number;
}

export function readReleaseTag(): ReleaseFacts {
  const tag = document.getElementById(RELEASE_TAG);
  if (!tag) {
    const advice = 'Copy it from the HTML that Vite built, or give Vite the script as its input.';
    throw new Error(`The page lacks the element "#${RELEASE_TAG}", which names the game's files. ${advice}`);
  }
  const facts: ReleaseFacts = JSON.parse(tag.textContent!);
  return { ...facts, url: new URL(facts.url, document.baseURI).href };
}
