// The entry `jade-vfs/phaser`. It imports only Phaser's types, so it serves whichever copy made the game.
import type Phaser from 'phaser';
import { type FileSource, VfsError } from '../../index.js';
import { type AttachOptions, Attachment } from '../attachment/attachment.js';
import { intercept } from '../attachment/intercept.js';
import { takeOverFile } from './loading.js';

export type { AttachOptions };

function takeOverScene(files: Attachment, { load, events }: Phaser.Scenes.Systems & Loading): void {
  // A scene may be set up without the loader.
  if (!load) return;
  const onAdd = intercept(load, 'addFile', (_, addFile, added) => {
    for (const file of [added].flat()) takeOverFile(files, file);
    addFile(added);
  });
  // Phaser 3 stops starting files when exactly 32 are under way. A second call goes on past that with those of the source.
  const onCheck = intercept(load as unknown as { checkLoadQueue(): void }, 'checkLoadQueue', (_, check) => {
    check();
    if (load.inflight?.size === load.maxParallelDownloads) check();
  });
  for (const undo of [onAdd, onCheck]) events.once('destroy', files.untilDetached(undo));
}

interface Loading {
  load?: Phaser.Loader.LoaderPlugin;
}

/**
 * Makes `this.load` in every scene of the game read from the source. A path that it lacks goes to the network. Call it
 * right after `new Phaser.Game`. Returns what undoes it, as destroying the game does too.
 */
export function attach(source: FileSource, game: Phaser.Game, options?: AttachOptions): () => void {
  const files = new Attachment(source, options);
  if (!game?.plugins || !game.scene?.scenes)
    throw new VfsError('EINVAL', 'attach takes the Phaser.Game second. In a scene, that is this.game.');
  for (const scene of game.scene.scenes) takeOverScene(files, scene.sys);
  // Phaser has no event for a new scene. This is the call that gives one its loader.
  const plugins = game.plugins as unknown as {
    addToScene(systems: Phaser.Scenes.Systems, ...rest: unknown[]): void;
  };
  const undo = intercept(plugins, 'addToScene', (_, addToScene, systems, ...rest) => {
    addToScene(systems, ...rest);
    takeOverScene(files, systems);
  });
  files.untilDetached(undo);
  game.events.once('destroy', files.detach);
  files.untilDetached(() => game.events.off('destroy', files.detach));
  return files.detach;
}
