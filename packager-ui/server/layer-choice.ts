// Which sources of the work's configuration ship. Saves, mods and development servers do only when they are chosen.
import { type FileSource, type ProjectInput, VfsError } from '../../index.js';
import { chooseLayers } from '../../packer/shipping/own-state.js';
import { keyOf } from './listed-paths.js';
import type { CallRequest } from './protocol.js';
import type { Work } from './work.js';

const inputOf = (input: string | ProjectInput): ProjectInput =>
  typeof input === 'string' ? { path: input } : input;

const isConfiguration = ({ inputs, configuration }: Work, input: string | ProjectInput): boolean =>
  inputs.sources.get(inputOf(input).path) === configuration;

/** Tells whether a source of the configuration, at any depth, ships. */
export function shippingIn(work: Work): (source: FileSource) => boolean {
  const input = work.open.project.inputs?.find((one) => isConfiguration(work, one));
  return input ? chooseLayers(work.configuration!, inputOf(input).layers).ships : () => false;
}

/** The configuration's own sources that do not ship, each with what completes “It is left out: …”. */
export function unshippedIn(work: Work): Map<FileSource, string> {
  const { configuration } = work;
  if (!configuration) return new Map();
  const ships = shippingIn(work);
  const usual = chooseLayers(configuration, undefined);
  const reasonFor = (source: FileSource): string =>
    usual.ships(source)
      ? 'the project does not choose it'
      : (usual.withheld.find((one) => one.source === source.name)?.reason ??
        'the game writes its saves to it');
  const unshipped = configuration.sources.filter((source) => !ships(source));
  return new Map(unshipped.map((source) => [source, reasonFor(source)]));
}

/** The usual choice is not written down, so that a layer which the configuration gains later ships too. */
export function shipLayer(work: Work, { name, ships }: CallRequest<'shipLayer'>): Promise<void> {
  const { configuration, project } = work;
  if (!configuration?.sources.some((source) => source.name === name))
    throw new VfsError('ENOENT', `There is no layer “${name}”.`);
  const namesOf = (test: (source: FileSource) => boolean): string[] =>
    configuration.sources.filter(test).map((source) => source.name);
  const shipsNow = shippingIn(work);
  const names = namesOf((source) => (source.name === name ? ships : shipsNow(source)));
  const isUsual = String(names) === String(namesOf(chooseLayers(configuration, undefined).ships));
  if (names.length === 0 && !isUsual)
    throw new VfsError('EINVAL', 'At least one layer must ship. Choose another one first.');
  const present = namesOf(() => true).map(keyOf);
  const inputs = project.inputs!.map((input) => {
    if (!isConfiguration(work, input)) return input;
    // An optional layer that is away stays chosen.
    const away = inputOf(input).layers?.filter((one) => !present.includes(keyOf(one))) ?? [];
    const chosen = { ...inputOf(input), layers: isUsual ? undefined : [...names, ...away] };
    return Object.values(chosen).filter(Boolean).length > 1 ? chosen : chosen.path;
  });
  return work.change(`${ships ? 'Chose to ship' : 'Left out'} the layer “${name}”`, { inputs });
}
