// What all changes share: which layer takes one, when it is its turn, and how a new name is spelled.
import { fold } from '../paths/fold.js';
import { isReachableName, joinPath, partsOf, pathWithin } from '../paths/path.js';
import type { Layer } from './layer.js';
import type { Request, Verb } from './request.js';
import type { SourceCore } from './source-core.js';
import { wraps } from './wrapping.js';

/** The highest writable layer that covers the path. */
export const coveringLayer = ({ stack, path }: Request): Layer | undefined =>
  stack.layers.find((layer) => layer.core.writable && layer.covers(path));

/** `coveringLayer`, or the error that says why there is none. */
export function writableLayer(request: Request, verb: Verb = 'write'): Layer {
  const layer = coveringLayer(request);
  layer?.core.assertOpen();
  if (layer) return layer;
  request.assertReachable(verb);
  if (verb === 'remove') throw readOnly(request, request.file(verb).layer.core);
  const advice = 'Mount one with { writable: true }, or set Writable="true" in the XML.';
  throw request.refusal(verb, 'EROFS', `No writable source covers this path. ${advice}`);
}

export function readOnly(request: Request, core: SourceCore): unknown {
  return request.refusal('remove', 'EROFS', `It lies in ${core.label}, which is read-only.`);
}

/** Throws unless readers would see what the layer gets at the path. */
export function assertShown(request: Request, layer: Layer): void {
  const { stack, path } = request;
  if (!partsOf(path).every(isReachableName))
    throw request.refusal('write', 'EINVAL', 'The name is not valid Unicode.');
  request.assertReachable('write');
  const hiding = stack.layers.slice(0, stack.layers.indexOf(layer)).find((higher) => higher.find(path));
  if (!hiding) return;
  const advice = `Mount ${layer.core.label} above it, or write to another path.`;
  const reason = `The higher layer ${hiding.core.label} would hide the result. ${advice}`;
  throw request.refusal('write', 'EROFS', reason);
}

/** Throws unless the layer can have a file at the path. With `exclusive`, nothing may be there yet. */
export function assertWritable(request: Request, layer: Layer, exclusive = false): void {
  const { core } = layer;
  const type = request.path === '' ? 'directory' : request.stack.resolve(request.path)?.type;
  if (type && exclusive) throw request.refusal('write', 'EEXIST', 'It exists already.');
  if (type === 'directory') throw request.refusal('write', 'EISDIR', 'It is a folder.');
  assertShown(request, layer);
  if (!core.driver.createFile) throw request.refusal('write', 'EROFS', `${core.label} cannot write files.`);
}

/** A path of a writable source, with all that lies in it. */
interface Reach {
  core: SourceCore;
  key: string;
}

/** A source takes its turns in one that wraps it here. Its own queue stays free for the calls that the wrapper passes on. */
function outermost(asked: SourceCore, core: SourceCore): SourceCore {
  const outer = asked.stack.layers.find(
    ({ core: other }) => other.writable && other !== core && wraps(other, core),
  );
  return outer ? outermost(asked, outer.core) : core;
}

/** Where writes at or below the path can go. */
export function reachOf({ core, stack, path }: Request, only?: Layer): Reach[] {
  const reach: Reach[] = [];
  for (const layer of only ? [only] : stack.layers) {
    if (!layer.core.writable) continue;
    const inside = layer.toSource(path);
    if (inside === undefined && pathWithin(path, layer.at) === undefined) continue;
    reach.push({ core: outermost(core, layer.core), key: fold(inside ?? layer.toSource(layer.at)!) });
    if (inside !== undefined && !layer.accepts) break;
  }
  return reach;
}

/**
 * Runs `task` after all earlier changes at, above or below the paths, and before all later ones. A change of one file
 * holds `only` its own layer, which may pass the call on to another.
 */
export function inTurn(
  requests: Request[],
  task: () => Promise<void>,
  only?: Layer,
  replaces = false,
): Promise<void> {
  // One that lay in another would wait for it, and so for itself.
  const reach: Reach[] = [];
  for (const next of requests
    .flatMap((one) => reachOf(one, only))
    .sort((a, b) => a.key.length - b.key.length)) {
    if (!reach.some(({ core, key }) => core === next.core && pathWithin(key, next.key) !== undefined))
      reach.push(next);
  }
  const turns = reach.map(
    ({ core, key }) =>
      new Promise<void>(
        (arrive) => void core.writes.run(key, () => (arrive(), result.catch(() => {})), replaces),
      ),
  );
  const result: Promise<void> = Promise.all(turns).then(task);
  return requests[0].core.writes.track(result);
}

/** For each source, by folded path: the files that are being made, and their folders. */
const beingMade = /* @__PURE__ */ new WeakMap<SourceCore, Map<string, { path: string; users: number }>>();

/** The source's path for a new name, spelled like what is there or is being made. Others follow it until `release`. */
export function holdSpelling(layer: Layer, wanted: string): { path: string; release(): void } {
  const { core } = layer;
  const held = beingMade.get(core) ?? new Map();
  beingMade.set(core, held);
  let path = '';
  const keys = partsOf(layer.spellForWriting(wanted)).map((part) => {
    path = joinPath(path, part);
    const key = fold(path);
    const hold = held.get(key) ?? { path, users: 0 };
    if (hold.path !== path && !core.driver.lookUp(path)) path = hold.path;
    hold.users++;
    held.set(key, hold);
    return key;
  });
  return { path, release: () => keys.splice(0).forEach((key) => --held.get(key).users || held.delete(key)) };
}

/**
 * Runs a step in a source, and names the path and the source if it fails. `paths` are announced after a failure too:
 * the last step, such as syncing a folder, can fail when the change has landed.
 */
export async function attempt(
  request: Request,
  verb: Verb,
  core: SourceCore,
  paths: string[],
  step: () => Promise<void>,
): Promise<void> {
  try {
    await step();
  } catch (error) {
    throw request.failure(verb, error, core);
  } finally {
    paths.forEach((path) => core.announceChange(path));
  }
}

/** Has `step` make the requested name in the layer, given the source's path for it. */
export function make(request: Request, layer: Layer, step: (path: string) => Promise<void>): Promise<void> {
  const { path, release } = holdSpelling(layer, request.path);
  return attempt(request, 'write', layer.core, [path], () => step(path)).finally(release);
}
