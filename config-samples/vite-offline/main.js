import { attach } from 'jade-vfs/pixi';
import { Application, Assets, Sprite } from 'pixi.js';
import { openVfs } from 'virtual:jade-vfs';
import { stayCurrent, withBar } from './updates.js';

async function start() {
  const vfs = await openVfs();
  attach(vfs);
  await withBar((onProgress) => vfs.preload(['levels/first.json', 'sprites'], { onProgress }));

  const level = await Assets.load('levels/first.json');
  document.title = level.title;

  const app = new Application();
  await app.init({ width: 320, height: 240, background: '#10202a' });
  document.body.append(app.canvas);

  const gem = new Sprite({ texture: await Assets.load('sprites/gem.png'), anchor: 0.5, x: 160, y: 120 });
  app.stage.addChild(gem);
  app.ticker.add(({ deltaMS }) => (gem.rotation += (level.spin * deltaMS) / 1000));

  // In development there is no Service Worker, and no release.
  if (import.meta.env.PROD) stayCurrent(vfs);
}

start();
