// A worker that answers each ArtJob with an Art. A format's code is loaded when a file first needs it.
import type { Answer, Art, ArtJob } from '../art.js';
import { FIRST_ANGLES, drawMesh } from '../draw-mesh.js';
import { decodeLump } from './doom.js';

export type Read = (path: string) => Promise<Uint8Array<ArrayBuffer>>;

/** Before a picture is a bitmap. */
export type Decoded = Art | { type: 'pixels'; image: ImageData | Blob; note?: string };

async function decode(job: ArtJob, read: Read): Promise<Decoded> {
  const { format, path } = job;
  if (format === 'mesh')
    return { type: 'mesh', mesh: await (await import('./meshes.js')).loadMesh(path, read) };
  const bytes = await read(path);
  if (format === 'lump') return decodeLump(bytes, job, read);
  if (format === 'tga') return { type: 'pixels', image: (await import('./tga.js')).decodeTga(bytes) };
  if (format === 'dds') return { type: 'pixels', image: (await import('./dds.js')).decodeDds(bytes) };
  return { type: 'pixels', image: new Blob([bytes]) };
}

async function bitmapOf(image: ImageData | Blob, fit = Infinity): Promise<ImageBitmap> {
  const whole = await createImageBitmap(image);
  const scale = fit / Math.max(whole.width, whole.height);
  if (scale >= 1) return whole;
  const [resizeWidth, resizeHeight] = [whole.width, whole.height].map((side) => Math.ceil(side * scale));
  return createImageBitmap(whole, { resizeWidth, resizeHeight, resizeQuality: 'medium' }).finally(() =>
    whole.close(),
  );
}

async function artFor(job: ArtJob, needs: string[]): Promise<Art> {
  const decoded = await decode(job, async (path) => {
    if (path !== job.path) needs.push(path);
    const response = await fetch(new URL(`file?${new URLSearchParams({ path })}`, job.base));
    if (!response.ok) throw new Error(await response.text());
    return new Uint8Array(await response.arrayBuffer());
  });
  if (decoded.type === 'mesh' && job.fit)
    return { type: 'picture', bitmap: await bitmapOf(drawMesh(decoded.mesh, FIRST_ANGLES, job.fit)) };
  if (decoded.type !== 'pixels') return decoded;
  return { type: 'picture', bitmap: await bitmapOf(decoded.image, job.fit), note: decoded.note };
}

addEventListener('message', async ({ data }: MessageEvent<ArtJob>) => {
  const needs: string[] = [];
  const art = await artFor(data, needs).catch(({ message }): Art => ({ type: 'failure', message }));
  postMessage({ ...art, needs } satisfies Answer, { transfer: art.type === 'picture' ? [art.bitmap] : [] });
});
