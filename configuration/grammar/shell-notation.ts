import { quote } from '../../lib/errors.js';
import { type Attributes, splitList } from './attributes.js';
import { type Position, mistake } from './position.js';

/** The built-in types whose `Path` lies on a disk. A plugin's type may give these notations a meaning. */
export const ON_DISK = ['HardDisk', 'Storage', 'Mods'];

const FIRST_PART = /^(?:~|%(\w+)%|\$(\w+))(?=[/\\]|$)/;

function checkPath(path: string, at: Position): void {
  const match = FIRST_PART.exec(path);
  if (!match) return;
  const [written, windows, unix] = match;
  const name = windows ?? unix ?? 'HOME';
  const forms =
    name === 'USER_DATA' ? '${USER_DATA}' : `\${env:${name}}, or \${USER_DATA} for saves on any system`;
  const literal = `For a folder of that name, write ${quote(`./${written}`)}.`;
  throw mistake(at, `The ${quote(written)} in ${quote(path)} is not expanded. Write ${forms}. ${literal}`);
}

/**
 * Refuses a path that starts as in a shell. Taken as it stands, it would put saves in a folder named `~` beside the
 * game, or leave an optional source out, and nobody would be told.
 */
export function refuseShellNotation(attributes: Attributes): void {
  for (const name of ['path', 'loadOrder']) {
    for (const path of splitList(attributes.written(name))) checkPath(path, attributes.positionOf(name));
  }
}
