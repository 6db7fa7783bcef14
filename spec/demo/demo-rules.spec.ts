import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fengari from 'fengari';
import { HardDiskSource } from 'jade-vfs';
import { Assets, luaLoader } from 'jade-vfs/engine';

async function loadGame() {
  const source = new HardDiskSource(join(__dirname, '../../demo/Base'));
  const loaders = [luaLoader({ fengari, paths: ['Scripts/?.lua', 'Scripts/?/init.lua'] })];
  const assets = new Assets(source, { loaders, hotReload: false });
  const { handles } = await assets.loadGroup(['Scripts/rules.lua', 'Config/settings.ini']);
  return { source, rules: handles[0].value, settings: handles[1].value };
}

test.each([1 / 60, 1 / 4])(
  'at %f seconds a frame, sailing ahead makes a streak of three',
  async (seconds) => {
    const { rules, settings } = await loadGame();
    let round = rules.new(settings);
    const caught = [];
    while (round.clock < 1.75) {
      const frame = rules.frame(round, { keys: { x: 0, z: -1 }, seconds, time: 0 }, settings);
      caught.push(...frame.events.map(({ text }) => text));
      ({ round } = frame);
    }
    expect(caught.slice(0, 3)).toEqual(['+10', '+20', '+30']);
  },
);

test('a round that chases the nearest gem meets pearls, ends, and names only files that exist', async () => {
  const { source, rules, settings } = await loadGame();
  const files = new Set(
    rules
      .scenery(settings)
      .map(({ mesh }) =>
        mesh.endsWith('.voxels') ? `../Art/${mesh.replace('.voxels', '.qb')}` : `Models/${mesh}.mesh.lua`,
      ),
  );
  let round = rules.new(settings);
  while (round.seconds > 0 && round.clock < 300) {
    const ways = round.gems.map(({ x, z }) => ({ x: x - round.boat.x, z: z - round.boat.z }));
    const [keys] = ways.sort((a, b) => Math.hypot(a.x, a.z) - Math.hypot(b.x, b.z));
    const frame = rules.frame(round, { keys, seconds: 0.2, time: 0 }, settings);
    for (const { mesh } of frame.things) files.add(`Models/${mesh}.mesh.lua`);
    for (const { sound } of frame.events) files.add(`Sounds/${sound}.wav`);
    ({ round } = frame);
  }
  expect(round.seconds).toBe(0);
  expect(files).toContain('Models/pearl.mesh.lua');
  expect([...files].filter((path) => !existsSync(join(source.location, path)))).toEqual([]);
});
