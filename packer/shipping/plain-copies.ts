// What was encrypted as an input is not written plain by mistake.
import type { FileSource } from '../../lib/file-source.js';
import { familyOf, mountedIn } from '../../lib/services/source-facts.js';
import { FilteredSource } from '../../sources/filtered/filtered-source.js';
import { StorageSource } from '../../sources/storage/storage-source.js';
import { type Loss, lossOfSecrecy } from '../../updates/release-rules.js';
import { ProjectSource } from '../project/project-source.js';
import { chooseLayers } from './own-state.js';
import type { ShippingOptions } from './private-files.js';

/** Whether the source itself decrypts what it reads. */
export function isEncrypted(source: FileSource): boolean {
  if (source instanceof FilteredSource) return source.filters.some(({ id }) => id === 'aes');
  return source instanceof StorageSource && source.info.encrypted;
}

/** The sources that a project's files come from. */
export function originsOf(source: FileSource): FileSource[] {
  if (!(source instanceof ProjectSource)) return [];
  const files = source.getFiles('', { recurse: true });
  return [...new Set(files.flatMap((path) => source.originOf(path)?.source ?? []))];
}

function shippedOf(input: FileSource, layers?: ShippingOptions['layers']): FileSource[] {
  const own = mountedIn(input) ? familyOf(input).filter(chooseLayers(input, layers).ships) : familyOf(input);
  return [...own, ...own.flatMap(originsOf).flatMap((origin) => shippedOf(origin))];
}

/** What a plain archive of `source`, or a plain patch from `base`, would give away. */
export function lossesOfPlainCopy(
  { source, base, isConverted }: { source: FileSource; base?: FileSource; isConverted?: boolean },
  { layers }: ShippingOptions,
): Loss[] {
  const inputs = isConverted ? [] : [...shippedOf(source, layers), ...(base ? shippedOf(base) : [])];
  const secret = inputs.find(isEncrypted);
  if (secret) return [lossOfSecrecy(`"${secret.name}" is encrypted`)];
  const isAsked = familyOf(source).some((inner) => inner instanceof ProjectSource && inner.asksForEncryption);
  return isAsked ? [lossOfSecrecy('The project asks for encryption')] : [];
}
