import { MemorySource, Vfs, pack } from 'jade-vfs';
import { Trace } from 'jade-vfs/engine';
import { collector } from '../support/trees.js';

function game() {
  const vfs = new Vfs();
  vfs.mount(new MemorySource({ 'z.txt': 'from the mod' }, { name: 'Mod' }));
  const files = { 'z.txt': 'z', 'gfx/a.glsl': 'the shader', 'never.txt': 'never read' };
  vfs.mount(new MemorySource(files, { name: 'Base' })).definePath('Shaders', 'gfx');
  return vfs;
}

test('a trace records the plain path, layer and bytes of each read until it is stopped', async () => {
  const vfs = game();
  const trace = new Trace(vfs);
  vfs.readFileSync('Z.TXT');
  await vfs.open('Shaders:a.glsl').read(4, 3);
  trace.stop();
  vfs.readFileSync('never.txt');
  const { traceEvents } = JSON.parse(JSON.stringify(trace));
  expect(traceEvents).toMatchObject([
    { ph: 'X', name: 'z.txt', args: { path: 'z.txt', layer: 'Mod', bytes: 12 } },
    { ph: 'X', args: { path: 'gfx/a.glsl', layer: 'Base', offset: 4, bytes: 3 } },
  ]);
  const { start, duration } = trace.reads[1];
  expect(traceEvents[1]).toMatchObject({ ts: Math.round(start * 1000), dur: Math.round(duration * 1000) });
});

test('reads that overlap get lanes of their own', async () => {
  const vfs = game();
  const trace = new Trace(vfs);
  await Promise.all([vfs.readFile('z.txt'), vfs.readFile('never.txt')]);
  expect(trace.toJSON().traceEvents.map(({ tid }) => tid)).toEqual([1, 2]);
});

test('its paths lay a pack out in first-use order, and show what was never read', async () => {
  const vfs = game();
  const trace = new Trace(vfs);
  for (const path of ['z.txt', 'Shaders:a.glsl', 'z.txt']) await vfs.readFile(path);
  trace.stop();
  const output = collector();
  const { unordered } = await pack(vfs, output, { order: trace.paths, filters: [] });
  expect(Buffer.from(output.bytes).toString('latin1')).toMatch(/from the mod[^]*the shader[^]*never read/);
  expect([trace.paths, unordered]).toEqual([['z.txt', 'gfx/a.glsl'], ['never.txt']]);
});

test('a source that is not awaited yet is refused', () => {
  expect(() => new Trace(Promise.resolve(game()))).toThrow('needs a FileSource');
});
