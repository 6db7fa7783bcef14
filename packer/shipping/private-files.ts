// Which files are no part of a game, by their names or by what they hold. docs/packing.md has the same as a table.
import { decodeText } from '../../lib/bytes/bytes.js';
import { toText } from '../../lib/bytes/text.js';
import { Glob } from '../../lib/paths/glob.js';
import type { Limits } from '../../lib/limits.js';
import { nameOf } from '../../lib/paths/path.js';
import type { Secret } from '../../lib/secret.js';
import type { Objection } from './withheld.js';

/** What `pack`, `diff` and `compare` take to ship other files than the default ones. */
export interface ShippingOptions {
  /** Globs for files that ship although they look private, such as `.env` or `*.pfx`. */
  allow?: string | readonly string[];
  /** The names of the sources of a configuration that ship. Default: all but saves, mods and development servers. */
  layers?: string | readonly string[];
}

/** For `PrivateFiles`. */
export interface PrivacyOptions extends Pick<ShippingOptions, 'allow'> {
  secret?: Secret | undefined;
  inputSecret?: Secret | undefined;
  secrets?: Readonly<Record<string, Secret | undefined>> | undefined;
  limits?: Partial<Limits> | undefined;
}

const CREDENTIALS: Objection = { kind: 'credentials', reason: 'such files hold passwords and tokens' };
const PRIVATE_KEY: Objection = { kind: 'key', reason: 'it holds a private key' };
const SECRET_FILE: Objection = { kind: 'key', reason: 'it holds the secret that is in use' };

const BY_NAME: readonly [RegExp, Objection][] = [
  [
    /^(\.(git|svn|hg|bzr|jj|pijul|plastic)|_darcs)$/i,
    { kind: 'version-control', reason: 'it belongs to version control' },
  ],
  [/^\.(env(\..*)?|envrc|npmrc|yarnrc\.yml)$/is, CREDENTIALS],
  [/~$|^#.*#$|^\..*\.swp$/is, { kind: 'leftover', reason: 'editors leave such files behind' }],
  [/\.(p12|pfx)$/i, PRIVATE_KEY],
];

/** How much of a file is looked at. It takes the largest RSA key, or a common one with its certificates. */
export const SMALL_FILE = 16 * 1024;
/** A signing key is the shortest of what is known by its start. */
const SHORTEST_KEY = 79;
/** A byte-order mark and a line end. */
const SECRET_PADDING = 3;

const isNamedEnv = (path: string): boolean => /\.env$/i.test(path);

/** The ASCII in bytes of UTF-8 or UTF-16, which is how PowerShell saves a command's output. */
export const asciiOf = (bytes: Uint8Array): string => decodeText(bytes).replace(/[\0\uFEFF\uFFFD]+/g, '');

function isPrivateKey(bytes: Uint8Array): boolean {
  // Nearly every file of a game is asked, so most are turned away by their first letter, before anything is decoded.
  const first = bytes.find((byte) => byte > 0x20 && byte < 0x80) ?? 0;
  if (!'-BEe'.includes(String.fromCharCode(first))) return false;
  const start = asciiOf(bytes.subarray(0, 2 * SHORTEST_KEY + 32)).trimStart();
  // OpenSSL may put attributes, a curve's parameters or a certificate before the key.
  return /^(-----BEGIN |Bag Attributes)/.test(start)
    ? /-----BEGIN [A-Z\d ]*PRIVATE KEY/.test(asciiOf(bytes))
    : /^ed25519-secret:[\da-f]{64}/i.test(start);
}

/** Babylon.js has textures named `*.env`, whose first bytes are control codes. */
const isText = (bytes: Uint8Array): boolean => !/[^\t-\r -\uFFFF]/.test(asciiOf(bytes.subarray(0, 256)));

/** The rule for single files and folders. */
export class PrivateFiles {
  readonly #allowed: Glob;
  readonly #secrets: string[];

  constructor({ allow = [], secret, inputSecret, secrets = {}, limits }: PrivacyOptions) {
    this.#allowed = new Glob(allow, { limits });
    this.#secrets = [secret, inputSecret, ...Object.values(secrets)]
      .map((one) => (typeof one === 'string' ? one.trim() : ''))
      .filter(Boolean);
  }

  isAllowed(path: string): boolean {
    return this.#allowed.matches(path);
  }

  /** Judges the last name of the path, and not the folders that it lies in. */
  byName(path: string): Objection | undefined {
    const name = nameOf(path);
    const objection = BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
    return objection && !this.isAllowed(path) ? objection : undefined;
  }

  /** Whether `byContents` can object to such a file. */
  mustRead(path: string, size: number): boolean {
    return (size >= SHORTEST_KEY && size <= SMALL_FILE) || isNamedEnv(path) || this.mayBeSecret(size);
  }

  /** Whether a file of this size could be one of the secrets, as an editor saves it. */
  mayBeSecret(size: number): boolean {
    return this.#secrets.some(({ length }) => size >= length && size <= 2 * (length + SECRET_PADDING));
  }

  /** `start` is the file's first `SMALL_FILE` bytes. It does not ask whether the path is allowed. */
  byContents(path: string, start: Uint8Array): Objection | undefined {
    if (isPrivateKey(start)) return PRIVATE_KEY;
    if (this.mayBeSecret(start.length) && this.#secrets.includes(toText(start).trim())) return SECRET_FILE;
    return isNamedEnv(path) && isText(start) ? CREDENTIALS : undefined;
  }
}
