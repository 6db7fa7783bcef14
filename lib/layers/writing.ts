import type { Bytes } from '../bytes/bytes.js';
import { fold } from '../paths/fold.js';
import { isReachableName, partsOf } from '../paths/path.js';
import { type OutputStream, closed, withOutput } from '../streams/virtual-stream.js';
import { listFolders } from './layer-stack.js';
import type { Layer } from './layer.js';
import type { Request, Verb } from './request.js';
import type { SourceCore } from './source-core.js';

function readOnly(request: Request, core: SourceCore): unknown {
  return request.refusal('remove', 'EROFS', `It lies in ${core.label}, which is read-only.`);
}

/** The highest writable layer that covers the path. */
function writableLayer(request: Request, verb: Verb): Layer {
  const { stack, path } = request;
  const layer = stack.layers.find((candidate) => candidate.core.writable && candidate.covers(path));
  layer?.core.assertOpen();
  if (layer) return layer;
  request.assertReachable(verb);
  const holder = verb === 'remove' ? request.file(verb).layer.core : undefined;
  if (holder) throw readOnly(request, holder);
  const advice = 'Mount one with { writable: true }, or set Writable="true" in the XML.';
  throw request.refusal(verb, 'EROFS', `No writable source covers this path. ${advice}`);
}

/** Runs `task` in its turn among the writes to the path. Both the asked source and the layer wait for it to close. */
function inTurn(request: Request, layer: Layer, task: () => Promise<void>): Promise<void> {
  return request.core.writes.track(layer.core.writes.run(fold(layer.toSource(request.path)!), task));
}

/** Runs one step in a layer's source, and names the path and the source if it fails. */
async function attempt(request: Request, layer: Layer, verb: Verb, step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    throw request.failure(verb, error, layer.core);
  }
}

/**
 * Starts the file in the layer, once it is certain that readers would see it. `announce` is due after a failure too:
 * the last step, such as syncing a folder, can fail when the change has landed.
 */
function create(request: Request, layer: Layer): { output: OutputStream; announce: () => void } {
  const { stack, path } = request;
  const { core } = layer;
  if (path === '' || stack.resolve(path)?.type === 'directory')
    throw request.refusal('write', 'EISDIR', 'It is a folder.');
  if (!partsOf(path).every(isReachableName))
    throw request.refusal('write', 'EINVAL', 'The name is not valid Unicode.');
  request.assertReachable('write');
  const hiding = stack.layers.slice(0, stack.layers.indexOf(layer)).find((higher) => higher.find(path));
  if (hiding) {
    const advice = `Mount ${core.label} above it, or write to another path.`;
    throw request.refusal(
      'write',
      'EROFS',
      `The higher layer ${hiding.core.label} would hide the result. ${advice}`,
    );
  }
  if (!core.driver.createFile) throw request.refusal('write', 'EROFS', `${core.label} cannot write files.`);
  const sourcePath = layer.spellForWriting(path);
  try {
    const output = core.driver.createFile(sourcePath);
    return { output, announce: () => core.announceChange(sourcePath) };
  } catch (error) {
    throw request.failure('write', error, core);
  }
}

/** Replaces the requested file. */
export function writeWhole(request: Request, bytes: Bytes): Promise<void> {
  const layer = writableLayer(request, 'write');
  return inTurn(request, layer, async () => {
    const { output, announce } = create(request, layer);
    await attempt(request, layer, 'write', () => withOutput(output, () => output.write(bytes))).finally(
      announce,
    );
  });
}

/** An output for the requested file. It takes its turn when closed, and is aborted if its source closes first. */
export function openOutput(request: Request): OutputStream {
  const layer = writableLayer(request, 'write');
  const { output, announce } = create(request, layer);
  const owners = [request.core, layer.core];
  let ending: Promise<void> | undefined;
  const end = (how: () => Promise<void>): Promise<void> => {
    owners.forEach((owner) => owner.cleanUps.delete(abandon));
    return (ending ??= how());
  };
  const abandon = (): Promise<void> => output.abort(closed('The source'));
  owners.forEach((owner) => owner.cleanUps.add(abandon));
  const commit = (): Promise<void> =>
    attempt(request, layer, 'write', () => output.close()).finally(announce);
  let aborted = false;

  return {
    write: (chunk) =>
      attempt(request, layer, 'write', () =>
        ending ? Promise.reject(closed('The output')) : output.write(chunk),
      ),
    close: () => (aborted ? commit() : end(() => inTurn(request, layer, commit))),
    async abort(reason) {
      aborted ||= !ending;
      await end(() => output.abort(reason)).catch(() => {});
    },
  };
}

/** Removes the requested file or empty folder from the layer that shows it. */
export function removeEntry(request: Request): Promise<void> {
  const { stack, path } = request;
  return inTurn(request, writableLayer(request, 'remove'), async () => {
    const place = stack.resolve(path);
    if (!place) throw request.missing('remove');
    const { layer, found } = place;
    const { core } = layer;
    if (
      place.type === 'directory' &&
      (!found || place.path === layer.at || listFolders(stack.folderAt(path)).length > 0)
    ) {
      throw request.refusal('remove', 'EISDIR', 'It is a mount point, or a folder that is not empty.');
    }
    if (!core.writable || !core.driver.removeFound) {
      throw readOnly(request, core);
    }
    await attempt(request, layer, 'remove', () => core.driver.removeFound!(found!)).finally(() =>
      core.announceChange(found!.path),
    );
  });
}
