// Who signed an archive. It loads no code for checking signatures.
import { toHex } from '../../../lib/bytes/bytes.js';
import { RecordLayout } from '../../../lib/bytes/record-layout.js';
import { splitSections } from '../sections.js';

export const PUBLIC = 'ed25519-public:';

export const formatPublicKey = (key: Uint8Array): string => PUBLIC + toHex(key);

/** The section `sign`. */
export const SIGN = new RecordLayout({ publicKey: 32, signature: 64 });

/** The public key that an archive's extension names. Nothing is checked. */
export function signerIn(extension: Uint8Array): string | undefined {
  const section = splitSections(extension).get('sign')?.[0];
  return section?.length === SIGN.size ? formatPublicKey(SIGN.read(section).publicKey) : undefined;
}
