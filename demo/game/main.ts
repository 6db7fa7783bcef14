// The page's entry. It is the same in development and in a release.
import { Trace } from 'jade-vfs/engine';
import { openVfs } from 'virtual:jade-vfs';
import { Content } from './content.js';
import { Game } from './game.js';
import { HighScore } from './high-score.js';
import { dismissError, element, notify, show } from './hud.js';
import { acceptMods } from './mods-screen.js';

async function start(): Promise<void> {
  const vfs = await openVfs({ onWarning: ({ message }) => notify(message) });
  const content = new Content(vfs, notify, dismissError);
  const highScore = new HighScore(vfs, notify);
  await highScore.load();

  const trace = new Trace(vfs);
  await content.load(({ loaded, total }) =>
    show({ message: `Loading… ${Math.round((100 * loaded) / total)}%` }),
  );
  trace.stop();
  element<HTMLAnchorElement>('trace').href = URL.createObjectURL(new Blob([JSON.stringify(trace)]));

  await acceptMods(vfs);
  new Game(content, highScore).run();
}

start().catch((error: Error) => show({ headline: 'The game cannot start', message: error.message }));
