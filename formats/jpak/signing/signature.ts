// A signature covers what an archive holds, and not where it lies, so that it outlasts `pull` laying it out anew.
import { digest } from '#digest';
import { ed25519 } from '#ed25519';
import { type Bytes, concat, encodeText, equalBytes } from '../../../lib/bytes/bytes.js';
import { fromHex } from '../../../lib/bytes/hex.js';
import { VfsError } from '../../../lib/errors.js';
import type { PublicKeys } from '../../../lib/plugins/publishing.js';
import { joinSections } from '../join-sections.js';
import { INDEX_HEAD } from '../layout.js';
import type { Sections } from '../sections.js';
import { parsePublicKeys, parseSigningKey } from './keys.js';
import { SIGN, formatPublicKey } from './signer.js';

const SIGNED_TAGS = ['head', 'base', 'rels', 'chns', 'name', 'nend', 'kind', 'size', 'hsum', 'tabl'];

async function messageFor(index: Sections): Promise<Bytes> {
  const signed = SIGNED_TAGS.filter((tag) => index.has(tag)).map((tag): [string, Uint8Array[]] => {
    const [body] = index.get(tag)!;
    return [tag, [tag === 'head' ? body.subarray(0, INDEX_HEAD.size) : body]];
  });
  const hash = await digest.sha256(joinSections(new Map(signed)));
  return concat([encodeText('jade-vfs signature 1\0'), fromHex(hash)]);
}

/** The section `sign` for an index. */
export async function sign(index: Sections, signingKey: string): Promise<Bytes> {
  const seed = parseSigningKey(signingKey);
  const signature = ed25519.sign(await messageFor(index), seed);
  return SIGN.write({ publicKey: ed25519.publicKeyOf(seed), signature });
}

/** Fails unless `section` is a signature of the index by one of the keys. */
export async function checkSignature(
  index: Sections,
  section: Uint8Array | undefined,
  trusted: PublicKeys,
): Promise<void> {
  const keys = parsePublicKeys(trusted);
  const refuse = (why: string): never => {
    throw new VfsError('ERR_VFS_SIGNATURE', why);
  };
  if (section?.length !== SIGN.size)
    refuse('It is not signed, or its signature was removed. Pack it with the signing key.');
  const { publicKey, signature } = SIGN.read(section!);
  if (!keys.some((key) => equalBytes(key, publicKey)))
    refuse(`It is signed with another key (${formatPublicKey(publicKey)}) than those that were given.`);
  if (!ed25519.verify(await messageFor(index), signature, publicKey))
    refuse('Its list of files, or its release number, was changed after it was signed.');
}
