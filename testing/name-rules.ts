// What a source's own lookUp and listFolder promise. The layering code hides some faults in them until a
// source is mounted or packed, so they are called directly.
import type { Found } from '../index.js';
import {
  type Driver,
  ROOT,
  folderOf,
  joinPath,
  nameOf,
  partsOf,
  quote,
  resolveLimits,
} from '../lib/services/conformance.js';
import { type Findings, demand } from './findings.js';

const TYPES = ['file', 'directory', 'deleted', 'skipped'];

/** The second and third are found in any plain object. */
const ABSENT_NAMES = ['jade-vfs-no-such-name', 'constructor', '__proto__'];

function demandChildOf(folder: Found, child: Found, seen: Set<string>): true {
  demand(typeof child?.path === 'string', 'it lists an entry without a path');
  const { path, type } = child;
  demand(TYPES.includes(type), `${quote(path)} has the type ${quote(String(type))}`);
  const isInFolder = nameOf(path) !== '' && path === joinPath(folder.path, nameOf(path));
  demand(isInFolder, `it lists ${quote(path)}, which lies in ${quote(folderOf(path))} or is not clean`);
  demand(!seen.has(`${type}:${path}`), `it lists ${quote(path)} twice`);
  seen.add(`${type}:${path}`);
  return true;
}

function demandSameOnLookUp(driver: Driver, listed: Found): void {
  const found = driver.lookUp(listed.path);
  demand(found, 'it is listed, and lookUp gives nothing');
  demand(found.path === listed.path, `lookUp gives the path ${quote(String(found.path))}`);
  demand(found.type === listed.type, `it is listed as ${listed.type}, and lookUp gives ${found.type}`);
  if (found.type !== 'file') return;
  demand(found.size === listed.size, `it is listed with size ${listed.size}, and lookUp gives ${found.size}`);
}

/** Checks every name of one innermost source. False if its folders cannot be walked safely. */
export async function checkNames(findings: Findings, driver: Driver): Promise<boolean> {
  const { folderDepth } = resolveLimits();
  let isWalkable = true;
  let isEndless = false;

  async function checkFolder(folder: Found): Promise<void> {
    const subject = quote(folder.path);
    const listed = await findings.check('Every folder can be listed', subject, () => [
      ...driver.listFolder(folder),
    ]);
    const seen = new Set<string>();
    const children: Found[] = [];
    for (const child of listed ?? []) {
      const rule = 'listFolder gives what lies directly in the folder, once each, by its whole clean path';
      if (await findings.check(rule, subject, () => demandChildOf(folder, child, seen))) children.push(child);
      else if (child?.type !== 'file') isWalkable = false;
    }
    isWalkable &&= listed !== undefined;
    const absent = ABSENT_NAMES.filter(
      (name) => !children.some(({ path }) => nameOf(path).toLowerCase() === name),
    );
    for (const name of absent) await checkAbsent(joinPath(folder.path, name));
    for (const child of children) if (child.type !== 'skipped') await checkChild(child);
  }

  async function checkChild(child: Found): Promise<void> {
    const subject = quote(child.path);
    await findings.check('lookUp agrees with listFolder', subject, () => demandSameOnLookUp(driver, child));
    if (child.type === 'file') await checkAbsent(joinPath(child.path, ABSENT_NAMES[0]));
    if (child.type !== 'directory' || isEndless) return;
    await findings.check('The tree of folders ends', quote(partsOf(child.path)[0]), () => {
      isEndless = partsOf(child.path).length > folderDepth;
      demand(!isEndless, `it is more than ${folderDepth} folders deep`);
    });
    await checkFolder(child);
  }

  function checkAbsent(path: string): Promise<unknown> {
    return findings.check('lookUp gives undefined for what is not there', quote(path), () => {
      const found = driver.lookUp(path);
      demand(!found || found.type === 'deleted', `it gives a ${found?.type}`);
    });
  }

  const root = await findings.check('The root is a folder', quote(''), () => {
    const found = driver.lookUp('') ?? ROOT;
    demand(found.type === 'directory' && found.path === '', `lookUp gives the ${found.type} "${found.path}"`);
    return found;
  });
  if (root) await checkFolder(root);
  return root !== undefined && isWalkable && !isEndless;
}
