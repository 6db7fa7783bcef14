// What may take the place of what. `pack`, `diff`, `pull`, the cache and the Packager all ask here.
import { VfsError, type VfsErrorCode, quote } from '../lib/errors.js';

/** What the rules need to know of an archive. What damage or a secret hides is absent. */
export interface Release {
  encrypted: boolean;
  signed: boolean;
  /** The public key that it is signed with. */
  signer?: string | undefined;
  isPatch?: boolean | undefined;
  release?: number | undefined;
  id?: string | undefined;
  contentId?: string | undefined;
}

/** The file that is about to be replaced. */
export interface Replaced extends Release {
  /** An `asset` is an archive too, but one of the files that are being packed. A `locked` one has another secret. */
  kind: 'archive' | 'locked' | 'asset' | 'other';
}

/** One reason to refuse: a sentence on what would be lost, and one on how to keep it. */
export interface Loss {
  code: VfsErrorCode;
  reason: string;
  advice: string;
}

/** For `lossesOfReplacing`. */
export interface Permissions {
  /** Accepts a lower number, and other contents under the same one. It is absent where the call has no such option. */
  allowOlder?: boolean | undefined;
  /** The caller's `publicKey` has accepted the new archive, so who signed the old one does not matter. */
  isSignerTrusted?: boolean;
}

const NEEDS_SECRET = 'It must be packed with a secret (--encrypt).';

const loss = (code: VfsErrorCode, reason: string, advice: string): Loss => ({ code, reason, advice });

function lossesOfProtection(name: string, old: Release, next: Release, successor: string): Loss[] {
  const losses: Loss[] = [];
  if (old.encrypted && !next.encrypted) {
    const reason = `${name} is encrypted, and ${successor} is not.`;
    losses.push(loss('EEXIST', reason, NEEDS_SECRET));
  }
  if (old.signed && (!next.signed || (old.signer !== undefined && old.signer !== next.signer))) {
    const reason = next.signed
      ? `${name} is signed by ${old.signer}, and ${successor} with another key.`
      : `${name} is signed, and ${successor} is not.`;
    losses.push(loss('ERR_VFS_SIGNATURE', reason, 'It must be signed with the same key (--sign).'));
  }
  return losses;
}

/** Whether the rules will compare content ids. A pack has to read all its files to know its own. */
export function needsContentId(old: Release, next: Release): boolean {
  return old.signed && next.signed && old.release !== undefined && old.release === next.release;
}

/** An archive without a number is older than any that has one. */
export const isOlder = (next: Pick<Release, 'release'>, old: Pick<Release, 'release'>): boolean =>
  (next.release ?? 0) < (old.release ?? 0);

function lossesOfOrder(name: string, old: Release, next: Release, allowOlder: boolean | undefined): Loss[] {
  if (allowOlder) return [];
  const advice =
    allowOlder === undefined
      ? `Give it a number above ${old.release} (--release).`
      : 'To take it, set "allowOlder" (--allow-older).';
  if (isOlder(next, old)) {
    const offered = next.release === undefined ? 'has no number' : `is the older release ${next.release}`;
    return [
      loss('ERR_VFS_CHANGED', `${name} is release ${old.release}, and the new archive ${offered}.`, advice),
    ];
  }
  if (!needsContentId(old, next) || old.contentId === next.contentId) return [];
  const reason = `${name} is release ${old.release}, and the new archive has other contents under the same number.`;
  return [loss('ERR_VFS_CHANGED', reason, advice)];
}

function lossesOfIdentity(name: string, old: Replaced, next: Release): Loss[] {
  if (next.isPatch && (old.isPatch === false || old.kind === 'locked')) {
    const what = old.kind === 'locked' ? 'has another secret and may be' : 'is';
    const reason = `${name} ${what} a whole archive, and the new one is only a patch.`;
    return [loss('EEXIST', reason, 'Give the patch a file of its own.')];
  }
  if (!old.signed || !next.signed || old.id === undefined || old.id === next.id) return [];
  const offered = next.id === undefined ? 'none' : quote(next.id);
  const reason = `${name} has the id ${quote(old.id)}, and the new archive has ${offered}.`;
  return [
    loss(
      'ERR_VFS_CHANGED',
      reason,
      'If it is a version of the same archive, pack it with the same "id" (--id).',
    ),
  ];
}

/** All that speaks against putting `next` in the place of `old`. `name` is what the sentences call that. */
export function lossesOfReplacing(
  name: string,
  old: Replaced,
  next: Release,
  { allowOlder, isSignerTrusted }: Permissions = {},
): Loss[] {
  if (old.kind === 'other' || old.kind === 'asset') {
    const what = old.kind === 'asset' ? 'one of the files to pack' : 'a file of another kind';
    return [loss('EEXIST', `${name} is ${what}, and would be lost.`, 'Move it, or name another output.')];
  }
  return [
    ...lossesOfProtection(name, isSignerTrusted ? { ...old, signed: false } : old, next, 'the new archive'),
    ...lossesOfIdentity(name, old, next),
    ...lossesOfOrder(name, old, next, allowOlder),
  ];
}

/** Where a patch is less protected than the archives that it lies over. Any one of their signers may sign it. */
export function lossesOfPatch(bases: readonly Release[], patch: Release): Loss[] {
  const signed = bases.filter((base) => base.signed);
  const { signer } = signed.find((base) => base.signer === patch.signer) ?? signed[0] ?? {};
  const base = { encrypted: bases.some(({ encrypted }) => encrypted), signed: signed.length > 0, signer };
  return lossesOfProtection('The old version', base, patch, 'the patch');
}

/** For a plain archive that is made from something secret. `why` is a clause that says what. */
export function lossOfSecrecy(why: string): Loss {
  return loss('ERR_VFS_SECRET', `${why}, but the new archive will not be encrypted.`, NEEDS_SECRET);
}

/** The number and id that a signed archive takes from the latest that it replaces. A signed one without a number is 0. */
export function successorOf(replaced: readonly Release[], isPatch: boolean): Pick<Release, 'release' | 'id'> {
  const alike = replaced.filter((one) => one.isPatch === isPatch);
  const old = alike.find((one) => !alike.some((other) => isOlder(one, other)));
  if (!old) return {};
  const last = old.release ?? (old.signed && !isPatch ? 0 : undefined);
  return { release: last === undefined ? undefined : last + 1, id: old.id };
}

/** Fails with all the losses in one error, if there are any. */
export function refuseLosses(losses: readonly Loss[]): void {
  if (losses.length === 0) return;
  const sentences = losses.map(({ reason, advice }) => `${reason} ${advice}`);
  throw new VfsError(losses[0].code, `${sentences.join(' ')} To go on all the same, set "force" (--force).`);
}
