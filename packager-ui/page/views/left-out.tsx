import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LeftOutRow } from '../../server/protocol.js';
import { announceChange, change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { VirtualList } from '../controls/virtual-list.js';
import { type Close, Dialog, ask } from '../dialogs/dialog.js';
import { confirm } from '../dialogs/prompts.js';
import { guarded, request } from '../requests.js';
import { state } from '../store.js';

async function letIn({ path, kind, reason }: LeftOutRow): Promise<void> {
  const message = `“${path}” is left out because ${reason}. Every player will be able to read what ships.`;
  if (!(await confirm('Ship it all the same?', message, 'Ship it'))) return;
  const isMade = await (kind === 'layer'
    ? change('shipLayer', { name: path, ships: true })
    : change('allow', { path }));
  if (isMade) announceChange();
}

function LeftOutDialog({ first, close }: { first: LeftOutRow[]; close: Close }): VNode {
  const [rows, setRows] = useState(first);
  const allow = guarded(async (row: LeftOutRow) => {
    await letIn(row);
    setRows((await request('leftOut', {})) ?? []);
  });
  return (
    <Dialog wide title="Left out of the archive" dismiss="Done" close={close}>
      <div class="boxed column">
        <VirtualList label="Left out" role="list" rows={rows}>
          {(row, id) => (
            <div id={id} key={id} role="listitem" class="row left-out">
              <bdi class="clip" title={row.path}>
                {row.kind === 'layer' ? `The layer ${row.path}` : row.path}
              </bdi>
              <span class="clip muted" title={row.reason}>
                {row.reason[0].toUpperCase() + row.reason.slice(1)}
              </span>
              {(row.kind === 'private' || row.kind === 'layer') && (
                <Button label="Allow…" hint={`Ship ${row.path}`} onClick={() => allow(row)} />
              )}
            </div>
          )}
        </VirtualList>
      </div>
    </Dialog>
  );
}

const showLeftOut = guarded(async () => {
  const first = (await request('leftOut', {})) ?? [];
  void ask((close) => <LeftOutDialog first={first} close={close} />);
});

/** How much of what the inputs hold is not in the archive. It opens the list, with the reasons. */
export function LeftOutChip(): VNode | null {
  const { leftOut } = state.work!;
  return leftOut === 0 ? null : (
    <button type="button" class="chip link" onClick={showLeftOut}>
      {`${leftOut.toLocaleString('en')} left out`}
    </button>
  );
}
