// What the three engines' test pages share: an archive over HTTP, with a folder in memory above it for edits.
import { MemorySource, Vfs, openStorage } from 'jade-vfs';

export const vfs = new Vfs();
const archive = await openStorage('game.jpak');
archive.definePath('Models', 'models');
archive.definePath('Sprites', 'sprites');
vfs.mount(archive);
vfs.mount(new MemorySource({}, { writable: true }), { top: true });

/** What `attach` holds at the moment. */
const held = { watchers: 0, urls: new Set() };
const [watch, { createObjectURL, revokeObjectURL }] = [vfs.watch.bind(vfs), URL];
vfs.watch = (...args) => {
  const stop = watch(...args);
  held.watchers++;
  return () => (held.watchers--, stop());
};
URL.createObjectURL = (blob) => {
  const url = createObjectURL(blob);
  // The engines keep their workers' scripts for good.
  if (!blob.type.includes('javascript')) held.urls.add(url);
  return url;
};
URL.revokeObjectURL = (url) => (held.urls.delete(url), revokeObjectURL(url));

/** The pixels of a 4 × 4 canvas, in rows. */
export function pixelsOf(canvas) {
  const context = new OffscreenCanvas(4, 4).getContext('2d');
  context.drawImage(canvas, 0, 0);
  return [...context.getImageData(0, 0, 4, 4).data];
}

export const warnings = [];
export const options = { onError: (error) => warnings.push(error.message) };

Object.assign(window, { vfs, held, warnings, MemorySource, openStorage });
