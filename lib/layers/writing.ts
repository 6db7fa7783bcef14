import { type Bytes, asBytes, encodeText } from '../bytes/bytes.js';
import { checkOptions } from '../check-options.js';
import { VfsError, quote } from '../errors.js';
import type { FileOutput, WriteOptions } from '../source-values.js';
import { MemoryOutput } from '../streams/memory-output.js';
import {
  type OutputStream,
  type VirtualStream,
  chunksOf,
  closed,
  withOutput,
} from '../streams/virtual-stream.js';
import { type Fill, type WriteData, withData } from '../streams/write-data.js';
import { shortcutOf } from './shortcuts.js';
import { type Layer, type Place, readerOf } from './layer.js';
import type { Request } from './request.js';
import { assertWritable, attempt, holdSpelling, inTurn, make, writableLayer } from './write-target.js';

type Flag = NonNullable<WriteOptions['flag']>;

/** Checks a caller's options. Text is stored as UTF-8, so they may say so as in Node, but name no other encoding. */
export function flagOf(options: WriteOptions | undefined, call: string): Flag {
  const saysUtf8 = /^utf-?8$/i.test(typeof options === 'string' ? options : Object(options).encoding);
  if (!(saysUtf8 && typeof options === 'string')) checkOptions(options, call, saysUtf8 ? [] : ['encoding']);
  const flag = options?.flag ?? 'w';
  if (['w', 'wx', 'a'].includes(flag)) return flag;
  throw new VfsError('EINVAL', `The flag ${quote(String(flag))} is not known. Use "w", "wx" or "a".`);
}

/** A file's bytes, in bounded memory. The file is closed before the output is, which may replace it. */
export function contentsOf(request: Request, { layer, found }: Place): Fill {
  async function* read(): AsyncGenerator<Bytes> {
    let stream: VirtualStream | undefined;
    try {
      yield* chunksOf((stream = readerOf(layer).openFound(found!)));
    } catch (error) {
      throw request.failure('read', error, layer.core);
    } finally {
      await stream?.close();
    }
  }
  return async (output) => {
    for await (const chunk of read()) await output.write(chunk);
  };
}

/** Replaces the requested file, or with `exclusive` makes it. */
export function writeNow(request: Request, layer: Layer, fill: Fill, exclusive = false): Promise<void> {
  assertWritable(request, layer, exclusive);
  return make(request, layer, (path) => withOutput(layer.core.driver.createFile!(path, { exclusive }), fill));
}

/** Without `extendFile`, and for a file of a lower layer, the earlier bytes are written again with the new ones. */
async function appendNow(request: Request, layer: Layer, fill: Fill): Promise<void> {
  const earlier = request.stack.resolve(request.path);
  const extender = shortcutOf(layer.core, 'extendFile', ['openFound', 'createFile']);
  if (extender && (!earlier || earlier.layer === layer)) {
    assertWritable(request, layer);
    return make(request, layer, (path) =>
      withOutput(new MemoryOutput((bytes) => extender.extendFile(path, bytes)), fill),
    );
  }
  return writeNow(request, layer, async (output) => {
    if (earlier) await contentsOf(request, earlier)(output);
    await fill(output);
  });
}

/** Writes the requested file as the flag says, in its turn. */
export function writeWhole(request: Request, data: WriteData, flag: Flag): Promise<void> {
  const layer = writableLayer(request);
  const early = flag === 'w' && layer.core.writeBeforeLeaving?.(request, layer, data);
  if (early) return early;
  return withData(data, (fill) =>
    inTurn(
      [request],
      () => (flag === 'a' ? appendNow(request, layer, fill) : writeNow(request, layer, fill, flag === 'wx')),
      layer,
      flag === 'w',
    ),
  );
}

/**
 * Commits an output that was started at `path`. If the file has got another spelling since, by a rename or from
 * outside, that one is removed afterwards: it is what the output replaces.
 */
async function commitOutput(
  request: Request,
  layer: Layer,
  path: string,
  output: OutputStream,
): Promise<void> {
  const replaced = layer.spellForWriting(request.path);
  await output.close();
  if (replaced === path) return;
  const files = layer.findAll(request.path).flatMap(({ type, found }) => (type === 'file' ? found! : []));
  const [old, fresh] = [replaced, path].map((one) => files.find((file) => file.path === one));
  if (old && fresh) await layer.core.driver.removeFound?.(old);
}

/** An output for the requested file. It takes its turn when closed, and is aborted if its source closes first. */
export function openOutput(request: Request, flag: Flag): FileOutput {
  const layer = writableLayer(request);
  const { core } = layer;
  const exclusive = flag === 'wx';
  assertWritable(request, layer, exclusive);
  const { path, release } = holdSpelling(layer, request.path);
  let output: OutputStream;
  try {
    output =
      flag === 'a'
        ? new MemoryOutput((bytes) => appendNow(request, layer, (added) => added.write(bytes)))
        : core.driver.createFile!(path, { exclusive });
  } catch (error) {
    release();
    throw request.failure('write', error, core);
  }

  const owners = [request.core, core];
  let ending: Promise<void> | undefined;
  const end = (how: () => Promise<void>): Promise<void> => {
    owners.forEach((owner) => owner.cleanUps.delete(abandon));
    return (ending ??= how().finally(release));
  };
  const abandon = (): Promise<void> => output.abort(closed('The source'));
  owners.forEach((owner) => owner.cleanUps.add(abandon));
  const commit = async (): Promise<void> => {
    try {
      assertWritable(request, layer, exclusive);
    } catch (error) {
      await output.abort(error);
      throw error;
    }
    await attempt(request, 'write', core, [path], () =>
      flag === 'a' ? output.close() : commitOutput(request, layer, path, output),
    );
  };
  let aborted = false;

  return {
    write: (chunk) =>
      attempt(request, 'write', core, [], () => {
        if (ending) throw closed('The output');
        // What is neither text nor bytes goes on as it is, for the output to refuse and to fail by.
        return output.write(
          typeof chunk === 'string' ? encodeText(chunk) : (asBytes(chunk) ?? (chunk as Bytes)),
        );
      }),
    close: () =>
      aborted
        ? attempt(request, 'write', core, [], () => output.close())
        : end(() => inTurn([request], commit, layer)),
    async abort(reason) {
      aborted ||= !ending;
      await end(() => output.abort(reason)).catch(() => {});
    },
  };
}
