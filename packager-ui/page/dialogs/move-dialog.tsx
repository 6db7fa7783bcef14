import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { FolderTree } from '../files/folder-tree.js';
import { state } from '../store.js';
import { count } from '../wording.js';
import { type Close, Dialog } from './dialog.js';

export function MoveDialog({ close }: { close: Close<string> }): VNode {
  const [folder, setFolder] = useState(state.folder);
  return (
    <Dialog
      title={`Move ${count(state.selection.size, 'item')} to`}
      action="Move"
      submit={() => close(folder)}
      close={close}
    >
      <div class="boxed column">
        <FolderTree label="Destination" folder={folder} choose={setFolder} accept={() => close(folder)} />
      </div>
    </Dialog>
  );
}
