import { VfsError } from '../../lib/errors.js';
import { isLocation } from '../../sources/storage/open-storage.js';
import type { SourceInput } from '../input/open-input.js';

/** How `pack` and `diff` publish a version. Only the format `jpak` has these. */
export interface ReleaseOptions {
  /** Writes a small head, and the contents beside it in parts of at most this many bytes, named by their hash. */
  partSize?: number;
  /** With `partSize`: how many versions' parts stay in the folder, the new one included. Default: 2. */
  keep?: number;
  /** With `partSize`: the published release, as the path or URL of its head or its folder. Builds on its parts. */
  previous?: string | URL;
  /** From `generateSigningKeys`. Signs names, contents, deletions, `release` and `id`. */
  signingKey?: string;
  /** A whole number that grows from version to version. For a signed archive the default is the output's next. */
  release?: number;
  /** Tells a game from its language pack. For a signed archive the default is the output's, or else the input's name. */
  id?: string;
  /** Writes the archive even where that loses a file, a signature, encryption or the order of releases. */
  force?: boolean;
  /** @internal Is told what would be lost, if anything, before the writing begins. It refuses by throwing. */
  confirm?(losses: string[]): void;
  /** @internal For an archive that is named by its hash, so that no other can be served in its place. */
  unnumbered?: boolean;
  /** For `pack`: older versions from which deltas are stored too, for `pull` and `HttpCache`. */
  deltaFrom?: readonly SourceInput[];
  /** For `diff`: stores changed files as deltas, where that is smaller. */
  delta?: boolean;
}

const RANGES = {
  partSize: [1024, 2 ** 36],
  keep: [1, 1000],
  release: [0, Number.MAX_SAFE_INTEGER],
} as const;

/** Fails before any work is done. */
export async function checkReleaseOptions(options: ReleaseOptions, call: 'pack' | 'diff'): Promise<void> {
  const refuse = (message: string): never => {
    throw new VfsError('EINVAL', message);
  };
  for (const [name, [least, most]] of Object.entries(RANGES)) {
    const value = options[name as keyof typeof RANGES];
    if (value !== undefined && !(Number.isInteger(value) && value >= least && value <= most))
      refuse(`"${name}" must be a whole number from ${least} to ${most}.`);
  }
  const { id } = options;
  if (id !== undefined && !(typeof id === 'string' && /^[^\p{Cc}\p{Cs}\uFEFF]{1,255}$/u.test(id)))
    refuse('"id" must be a name of 1 to 255 characters, such as "base".');
  for (const name of ['keep', 'previous'] as const)
    if (options[name] !== undefined && options.partSize === undefined) refuse(`"${name}" needs "partSize".`);
  if (options.previous !== undefined && !(options.previous && isLocation(options.previous)))
    refuse('"previous" must be the path or URL of a published head, or of its folder.');
  if (call === 'pack' && options.delta)
    refuse('"delta" is for diff. For pack, name older versions in "deltaFrom".');
  if (call === 'diff' && options.deltaFrom?.length) refuse('"deltaFrom" is for pack. For diff, set "delta".');
  if (options.signingKey !== undefined)
    (await import('../../formats/jpak/signing/keys.js')).parseSigningKey(options.signingKey);
}
