// What the name of a mod's file or folder tells.
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { compareText } from '../../lib/paths/path.js';
import { compareVersions } from './versions.js';

const ARCHIVE = String.raw`\.(jpak|zip|pk[347]|pak|wad|love|jar|asar|7z|rar|tar|t?[gx]z|t?bz2?|t?zst)`;
const VOLUME = String.raw`${ARCHIVE}\.\d{3}|\.[rz]\d\d`;

/** Contents decide what is mounted. The name only decides whether a file that is no archive is a broken mod. */
export const MEANT_AS_ARCHIVE = new RegExp(`(${ARCHIVE}|${VOLUME})$`, 'i');

/** As 7-Zip names the first part of a split archive. It may be the only one. */
export const FIRST_VOLUME = /\.00[01]$/;

/** Any part of a split archive but the first. It begins with no signature, and may end in anything. */
export const LATER_VOLUME = new RegExp(`(${VOLUME})(?<!\\.00[01])$`, 'i');

/** How players and editors put a mod aside: `hd.zip.old`, `hd.zip-DISABLED`, `hd.zip~`. */
export const PUT_ASIDE = new RegExp(
  String.raw`(${ARCHIVE}[\W_]*|\.)(old|off|bak|backup|orig|disabled?)[\d\W_]*$|${ARCHIVE}~$`,
  'i',
);

const NEVER_MODS = new Glob([
  ...LITTER,
  '.*',
  '*.{part,crdownload,download,tmp,bak,disabled}',
  '*.{docx,xlsx,pptx,odt,ods,odp,epub}',
  '*.asar.unpacked',
]);

/** For hidden files, unfinished downloads, and documents that happen to be ZIP files. */
export const isNeverMod = (name: string): boolean => NEVER_MODS.matches(name);

/** A mod's name without an archive's extension. A version such as `1.2` is not one. */
export function stemOf(name: string): string {
  return name.replace(/(?<=.)(\.tar)?\.(?!\d+$)[a-z0-9]{1,5}$/i, '');
}

/** A mod as a file or a folder. */
export interface ModName {
  name: string;
  isFolder?: boolean;
}

/** A folder has no extension: `hd.trees` is not `hd`. */
export const bareNameOf = ({ name, isFolder }: ModName): string => (isFolder ? name : stemOf(name));

/** Equal for the names of two versions or downloads of one mod. A plain number is no version: `pak0` is not `pak1`. */
export function familyNameOf({ name, isFolder }: ModName): string {
  return fold(bareNameOf({ name: name.replace(new RegExp(`(?<=${ARCHIVE})\\W.*`, 'i'), ''), isFolder }))
    .replace(/ ?\(\d+\)$| - copy$/, '')
    .replace(/(?<=[^\d.])[-_ .]?v?\d+(\.\d+)+([-+]?[a-z]+[.\d]*)?$|[-_ ]v\d+$/, '')
    .replace(/[-_ .]+/g, '');
}

/** Orders by name as people do, `mod2` before `mod10`, and the same in every locale. */
export function sortNaturally<Named extends { name: string }>(items: readonly Named[]): Named[] {
  const keyOf = (name: string): string => fold(name).replace(/\d+/g, (digits) => digits.padStart(24, '0'));
  // Without its extension, "hd.zip" comes before "hd-fix.zip".
  return items
    .map((item) => ({ item, stem: keyOf(stemOf(item.name)), whole: keyOf(item.name) }))
    .sort(
      (a, b) =>
        compareText(a.stem, b.stem) || compareText(a.whole, b.whole) || compareText(a.item.name, b.item.name),
    )
    .map(({ item }) => item);
}

/** Finds a mod as a person names it: in any case, with or without its extension, or by its id. */
export function indexByName<
  Mod extends ModName & { ownId?: string; manifest?: { id: string; version?: string } },
>(mods: readonly Mod[]): (name: string) => Mod | undefined {
  const index = new Map<string, Mod>();
  // What is set later wins. Of several with one id, that is the highest version.
  const byVersion = mods.toSorted((a, b) => compareVersions(a.manifest?.version, b.manifest?.version));
  for (const mod of mods.toReversed()) index.set(fold(stemOf(mod.name)), mod);
  for (const mod of byVersion) {
    const id = mod.ownId ?? mod.manifest?.id;
    if (id !== undefined) index.set(fold(id), mod);
  }
  for (const mod of mods.toReversed()) index.set(fold(bareNameOf(mod)), mod);
  for (const mod of mods) index.set(fold(mod.name), mod);
  return (name) => index.get(fold(name));
}
