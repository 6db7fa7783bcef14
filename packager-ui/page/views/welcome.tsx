import type { VNode } from 'preact';
import { open } from '../actions.js';
import { openPath } from '../change-work.js';
import { Icon } from '../controls/icon.js';

export function Welcome(): VNode {
  return (
    <main class="welcome">
      <Icon name="gem" />
      <h2>Pack your game’s files into one archive</h2>
      <p class="muted">
        Arrange them, see what takes the room, then build. Your own files are never changed.
      </p>
      <div class="choices">
        <button type="button" class="card" onClick={open}>
          <Icon name="folder" />
          <strong>Open…</strong>
          <span class="muted">A folder of assets, an archive, a configuration or a saved project</span>
        </button>
        <button type="button" class="card" onClick={() => openPath()}>
          <Icon name="add" />
          <strong>Start empty</strong>
          <span class="muted">Gather files and folders from anywhere on your disk</span>
        </button>
      </div>
      <p class="muted">Or drop an archive here to open it, or files and folders to start one.</p>
    </main>
  );
}
