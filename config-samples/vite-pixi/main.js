import { attach } from 'jade-vfs/pixi';
import { Application, Assets, Sprite } from 'pixi.js';
import { openVfs } from 'virtual:jade-vfs';

attach(await openVfs());

const level = await Assets.load('levels/first.json');
document.title = level.title;

const app = new Application();
await app.init({ width: 320, height: 240, background: '#10202a' });
document.body.append(app.canvas);

const gem = new Sprite({ texture: await Assets.load('sprites/gem.png'), anchor: 0.5, x: 160, y: 120 });
app.stage.addChild(gem);
app.ticker.add(({ deltaMS }) => (gem.rotation += (level.spin * deltaMS) / 1000));
