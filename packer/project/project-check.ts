import { VfsError, explain, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import { Glob } from '../../lib/paths/glob.js';
import { cleanPath } from '../../lib/paths/path.js';
import type { FilterSpec } from '../../lib/plugins/filter.js';
import { resolveOptions } from '../../lib/plugins/options.js';
import type { PluginSet } from '../../lib/plugins/plugin-set.js';
import type { ImportRule } from '../importers/importing.js';
import type { Project } from './project.js';

/** Returns the value in its plain form, or throws an error that names `where` it stands. */
type Check = (value: unknown, where: string) => unknown;

const NO_SIGNING_KEY =
  'cannot hold a signing key. Name its file in "keyFile", or give --sign when you build.';

function refuse(where: string, fault: string): never {
  throw new VfsError('ERR_VFS_CONFIG', `${where || 'The project'} ${fault}`);
}

function naming<T>(where: string, look: () => T): T {
  try {
    return look();
  } catch (error) {
    throw explain(error, `In ${where}`);
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const text = (value: unknown, where: string): string =>
  typeof value === 'string' ? value : refuse(where, 'must be text in double quotes.');

const filled = (value: unknown, where: string): string => text(value, where) || refuse(where, 'is empty.');

const flag: Check = (value, where) =>
  typeof value === 'boolean' ? value : refuse(where, 'must be true or false, without quotes.');

const wholeNumber: Check = (value, where) =>
  Number.isSafeInteger(value) && (value as number) >= 0
    ? value
    : refuse(where, 'must be a whole number, without quotes or a unit.');

function folderPath(value: unknown, where: string): string {
  const path = text(value, where);
  return naming(where, () => cleanPath(path));
}

const entryPath: Check = (value, where) =>
  folderPath(value, where) || refuse(where, 'must name a file or folder.');

/** All the globs that it checks count together. */
function globWithin(limits: Limits): Check {
  let size = 0;
  return (value, where) => {
    const pattern = filled(value, where);
    naming(where, () => enforceLimit(limits, 'globSize', (size += new Glob(pattern, { limits }).size)));
    return pattern;
  };
}

/** One item may stand for a list of one. */
const listOf =
  (check: Check): Check =>
  (value, where) =>
    [value].flat().map((item, index) => check(item, `${where}[${index}]`));

function recordOf(fields: Record<string, Check>, required: readonly string[] = []): Check {
  return (value, where) => {
    if (!isRecord(value)) refuse(where, 'must be an object in { }.');
    const given = Object.entries(value).filter(([, item]) => item !== undefined);
    const checked = given.map(([name, item]) => {
      if (Object.hasOwn(fields, name)) return [name, fields[name](item, where ? `${where}.${name}` : name)];
      if (/^sign/i.test(name)) refuse(where, NO_SIGNING_KEY);
      if (/secret|password|^key$/i.test(name)) {
        refuse(where, 'cannot hold a secret. Say "encrypt": true, and set JADE_VFS_SECRET when you build.');
      }
      return refuse(where, `has no field ${quote(name)}. ${suggestNames(name, Object.keys(fields))}`);
    });
    const missing = required.find((name) => value[name] === undefined);
    if (missing) refuse(where, `needs the field ${quote(missing)}.`);
    return Object.fromEntries(checked);
  };
}

function inputOf(globs: Check): Check {
  const fields = {
    path: filled,
    from: folderPath,
    at: folderPath,
    include: globs,
    exclude: globs,
    layers: listOf(filled),
  };
  const record = recordOf(fields, ['path']);
  return (value, where) => (typeof value === 'string' ? filled : record)(value, where);
}

const edit: Check = (value, where) => {
  const fields = { add: filled, move: entryPath, delete: entryPath, folder: entryPath, to: folderPath };
  const checked = recordOf(fields)(value, where) as object;
  const shape = Object.keys(checked).sort().join();
  if (['add,to', 'move,to', 'delete', 'folder'].includes(shape)) return checked;
  return refuse(where, 'must have "add" and "to", "move" and "to", "delete" alone, or "folder" alone.');
};

function chainOf(plugins: PluginSet): Check {
  return listOf((value, where) => {
    const spec = typeof value === 'string' ? { type: value } : value;
    if (!isRecord(spec) || typeof spec.type !== 'string') {
      refuse(where, 'must be a filter, such as "deflate" or { "type": "deflate", "level": 9 }.');
    }
    return naming(where, () => plugins.resolveFilter(spec as FilterSpec));
  });
}

function ruleOf(globs: Check, filters: Check): Check {
  const record = recordOf({ pattern: globs, paths: listOf(entryPath), filters }, ['filters']);
  return (value, where) => {
    const rule = record(value, where) as object;
    return 'pattern' in rule || 'paths' in rule ? rule : refuse(where, 'needs a "pattern" or "paths".');
  };
}

function importOf(globs: Check, plugins: PluginSet): Check {
  const values: Check = (value, where) =>
    isRecord(value) ? value : refuse(where, 'must be an object in { }.');
  const record = recordOf({ type: filled, pattern: globs, options: values }, ['type']);
  return (value, where) => {
    const rule = record(typeof value === 'string' ? { type: value } : value, where) as ImportRule;
    return naming(where, () => {
      const { id, options = [] } = plugins.importer(rule.type);
      return {
        ...rule,
        type: id,
        options: resolveOptions(options, rule.options ?? {}, `the importer ${quote(id)}`),
      };
    });
  };
}

/** The project in its plain form: lists are lists, paths in the archive are clean, and filters are spelled out. */
export function checkProject(value: unknown, plugins: PluginSet, limits: Limits): Project {
  // A later version may have fields that this one would call mistakes, so the version is judged first.
  if (isRecord(value) && typeof value.version === 'number' && value.version > 1) {
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      `The project has version ${value.version}. Update jade-vfs to open it.`,
    );
  }
  const filters = chainOf(plugins);
  const globs = listOf(globWithin(limits));
  const fields: Record<string, Check> = {
    version: (version, where) => (version === 1 ? 1 : refuse(where, 'must be 1, without quotes.')),
    comment: text,
    inputs: listOf(inputOf(globs)),
    edits: listOf(edit),
    imports: listOf(importOf(globs, plugins)),
    exclude: globs,
    allow: globs,
    output: filled,
    cache: filled,
    format: (id, where) => naming(where, () => plugins.format(String(id)).id),
    encrypt: flag,
    keyFile: (path, where) =>
      /ed25519-secret:/i.test(filled(path, where)) ? refuse(where, NO_SIGNING_KEY) : path,
    filters,
    rules: listOf(ruleOf(globs, filters)),
    order: listOf(filled),
    partSize: wholeNumber,
    keep: wholeNumber,
    release: wholeNumber,
    id: filled,
    deltaFrom: listOf(filled),
    previous: filled,
    host: filled,
  };
  return recordOf(fields, ['version'])(value, '') as Project;
}
