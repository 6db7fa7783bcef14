// What opening a published archive involves: the keys that may have signed it, and its parts.

/** One public key, or several of which any may have signed. */
export type PublicKeys = string | readonly string[];

/** An Ed25519 pair, as text. */
export interface SigningKeys {
  signingKey: string;
  publicKey: string;
}

/** @internal A file beside an archive's head. `size` is without the signature that it begins with. */
export interface Part {
  readonly name: string;
  readonly size: number;
}
