// Which sources of a configuration ship. Saves, mods and development servers are the state of one machine.
import { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { fold } from '../../lib/paths/fold.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import { declaredTypeOf, familyOf, labelOf, mountedIn } from '../../lib/services/source-facts.js';
import type { ShippingOptions } from './private-files.js';
import type { Objection, Withheld } from './withheld.js';

/** What is taken of a source that has layers. */
export interface LayerChoice {
  /** For the source itself, or any that is mounted in it at any depth. */
  ships(source: FileSource): boolean;
  withheld: Withheld[];
}

function objectionTo(source: FileSource): Objection | undefined {
  const type = declaredTypeOf(source);
  if (type === 'Mods') return { kind: 'mods', reason: 'it holds the mods of this machine' };
  if (type === 'DevServer') return { kind: 'dev-server', reason: 'it is a development server' };
  return type && source.writable ? { kind: 'saves', reason: 'the game writes its saves to it' } : undefined;
}

function notNamed(source: FileSource, names: readonly string[]): FileSource[] {
  const layers = mountedIn(source) ?? [];
  const known = layers.map(({ name }) => name);
  const refuse = (fault: string): never => {
    throw new VfsError('EINVAL', `Cannot choose "layers" of ${labelOf(source)}. ${fault}`);
  };
  if (!mountedIn(source)) refuse('It is no configuration, so leave that option out.');
  if (names.length === 0 || names.some((name) => typeof name !== 'string'))
    refuse('Give the names of one or more of its sources.');
  const unknown = names.find((name) => !known.map(fold).includes(fold(name)));
  if (unknown !== undefined) refuse(`It has no source named "${unknown}". ${suggestNames(unknown, known)}`);
  return layers.filter(({ name }) => !names.map(fold).includes(fold(name)));
}

/** With `layers`, just the sources of those names ship. What is left out uncovers the files below it. */
export function chooseLayers(source: FileSource, layers: ShippingOptions['layers']): LayerChoice {
  const dropped =
    layers === undefined ? familyOf(source).filter(objectionTo) : notNamed(source, [layers].flat());
  const isMissed = (layer: FileSource): boolean =>
    layers === undefined && (objectionTo(layer)!.kind !== 'saves' || layer.list('').length > 0);
  return {
    // Mods may come and go while a server runs.
    ships: (inner) => !dropped.some((layer) => familyOf(layer).includes(inner)),
    withheld: dropped.filter(isMissed).map((layer) => ({ ...objectionTo(layer)!, source: layer.name })),
  };
}
