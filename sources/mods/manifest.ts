import { type ObjectNode, type ValueNode, evaluate } from '@humanwhocodes/momoa';
import { toText } from '../../lib/bytes/text.js';
import { VfsError, explain, printable, quote } from '../../lib/errors.js';
import { JsonFault } from '../../lib/json/json-fault.js';
import { parseJsonTree } from '../../lib/json/json-tree.js';
import { toStrictJson } from '../../lib/json/typed-json.js';
import type { Limits } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { nearestName } from '../../lib/paths/nearest-name.js';
import type { ModManifest } from './mod-types.js';
import { isRange, parseVersion } from './versions.js';

const RELATIONS = ['dependencies', 'optionalDependencies', 'conflicts'] as const;
/** Only these can make a manifest bad. */
const NEEDED = ['id', 'version', ...RELATIONS];
const FIELDS = [...NEEDED, 'title'];
/** More misspelt keys than this tell an author nothing new. */
const MOST_HINTS = 20;

/** Names the place of a field, or of one id in it, as in `"mod.json", line 3`. */
type Locate = (...keys: string[]) => string;

/** What checking a manifest needs besides its fields. */
export interface ManifestContext {
  defaultId: string;
  limits: Limits;
  warn(message: string): void;
  /** Told the id that the manifest itself gives, even if another field is wrong. */
  onId(id: string): void;
}

const fault = (place: string, message: string): VfsError =>
  new VfsError('ERR_VFS_CONFIG', `${place}: ${message}`);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

const shown = (value: unknown): string =>
  typeof value === 'string' ? quote(value) : printable(String(JSON.stringify(value)).slice(0, 80));

function textOf(value: unknown, field: string, locate: Locate): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string' || typeof value === 'number') return String(value).trim() || undefined;
  throw fault(locate(field), `${quote(field)} must be text, and is ${shown(value)}.`);
}

/** Loading needs no title, so anything will do. Of translations, the English one is taken, or else the first. */
function titlesOf(value: unknown): Pick<ModManifest, 'title' | 'titles'> {
  if (typeof value === 'string' || typeof value === 'number')
    return { title: String(value).trim() || undefined };
  const pairs = Object.entries(isRecord(value) ? value : {}).filter(([, text]) => typeof text === 'string');
  if (pairs.length === 0) return { title: undefined };
  const [, title] = pairs.find(([language]) => /^en($|[-_g])/i.test(language)) ?? pairs[0];
  return { title: title as string, titles: Object.fromEntries(pairs) as Record<string, string> };
}

function versionOf(text: string | undefined, locate: Locate): string | undefined {
  const version = text && parseVersion(text);
  if (text === undefined || version) return version;
  throw fault(locate('version'), `${quote(text)} is not a version. Write it as in "1.2.0".`);
}

function rangeOf(value: unknown, place: () => string): string {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : 'none';
  const range = text.replaceAll(',', ' ').replace(/\s+/g, ' ').trim() || '*';
  if (isRange(range)) return range;
  throw fault(place(), `${shown(value)} is not a range of versions. Write it as in "^1.2", ">=2" or "*".`);
}

function relationsOf(value: unknown, field: string, locate: Locate): Record<string, string> {
  const given = value ?? [];
  const pairs = Array.isArray(given)
    ? given.map((id) => [id, '*'])
    : isRecord(given) && Object.entries(given);
  if (!pairs || pairs.some(([id]) => typeof id !== 'string' || id.trim() === ''))
    throw fault(locate(field), `${quote(field)} must map ids to versions, as in { "core": "^1.2" }.`);
  return Object.fromEntries(pairs.map(([id, range]) => [id.trim(), rangeOf(range, () => locate(field, id))]));
}

/** The proper spelling of one of our fields, in any case and with `_` or `-`. Any other is the game's own. */
function properName(key: string): string {
  return FIELDS.find((field) => fold(field) === fold(key).replace(/[-_ ]/g, '')) ?? key;
}

/** Checks fields, and gives them in their one form. */
export function checkManifest(given: unknown, locate: Locate, context: ManifestContext): ModManifest {
  if (!isRecord(given)) throw fault(locate(), 'it must be an object, as in { "id": "my-mod" }.');
  const fields = Object.fromEntries(Object.entries(given).map(([key, value]) => [properName(key), value]));
  const id = textOf(fields.id, 'id', locate);
  if (id !== undefined) context.onId(id);
  const absent = ['version', ...RELATIONS].filter((field) => !Object.hasOwn(fields, field));
  const hints = Object.keys(fields).flatMap((key) => {
    const meant = FIELDS.includes(key) ? undefined : nearestName(key, absent);
    return meant ? { key, meant } : [];
  });
  for (const { key, meant } of hints.slice(0, MOST_HINTS))
    context.warn(`${locate(key)}: ${quote(key)} has no effect. Did you mean ${quote(meant)}?`);
  const [dependencies, optionalDependencies, conflicts] = RELATIONS.map((field) =>
    relationsOf(fields[field], field, locate),
  );
  return {
    ...fields,
    id: id ?? context.defaultId,
    version: versionOf(textOf(fields.version, 'version', locate), locate),
    ...titlesOf(fields.title),
    dependencies,
    optionalDependencies,
    conflicts,
  };
}

type Member = ObjectNode['members'][number];

const membersOf = (node: ValueNode): Member[] => (node.type === 'Object' ? node.members : []);
const keyOf = ({ name }: Member): string => (name.type === 'String' ? name.value : name.name);

/** Reads a manifest from JSON as people type it. */
export function parseManifest(bytes: Uint8Array, file: string, context: ManifestContext): ModManifest {
  const text = toStrictJson(toText(bytes));
  const lineIn = (line = 1): string => `${quote(file)}, line ${line}`;
  const objectOf = (node: ValueNode, read: (member: Member) => unknown): unknown => {
    const seen = new Set<string>();
    for (const member of membersOf(node)) {
      const key = properName(keyOf(member));
      if (seen.has(key) && (node !== body || NEEDED.includes(key)))
        throw fault(lineIn(member.loc.start.line), `${quote(keyOf(member))} is given twice.`);
      seen.add(key);
    }
    return Object.fromEntries(membersOf(node).map((member) => [keyOf(member), read(member)]));
  };
  // As a number, the version 1.10 would be 1.1.
  const asWritten = ({ value }: Member): unknown =>
    value.type === 'Number' ? text.slice(value.loc.start.offset, value.loc.end.offset) : evaluate(value);
  const fieldOf = (member: Member): unknown => {
    const key = properName(keyOf(member));
    if (!FIELDS.includes(key)) return evaluate(member.value);
    const isMap = member.value.type === 'Object' && NEEDED.includes(key);
    return isMap ? objectOf(member.value, asWritten) : asWritten(member);
  };

  let body: ValueNode;
  try {
    body = parseJsonTree(text, context.limits);
  } catch (error) {
    throw error instanceof JsonFault ? fault(lineIn(error.line), error.message) : explain(error, quote(file));
  }
  const fields = body.type === 'Object' ? objectOf(body, fieldOf) : undefined;
  const locate: Locate = (field, id) => {
    const outer = membersOf(body).find((member) => properName(keyOf(member)) === field);
    const inner = outer && membersOf(outer.value).find((member) => keyOf(member) === id);
    return lineIn((inner ?? outer ?? body).loc.start.line);
  };
  return checkManifest(fields, locate, context);
}
