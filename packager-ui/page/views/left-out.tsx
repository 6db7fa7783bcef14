import type { VNode } from 'preact';
import { VirtualList } from '../controls/virtual-list.js';
import { Dialog, ask } from '../dialogs/dialog.js';
import { guarded, request } from '../requests.js';
import { state } from '../store.js';

const showLeftOut = guarded(async () => {
  const rows = (await request('leftOut', {})) ?? [];
  void ask((close) => (
    <Dialog wide title="Left out of the archive" dismiss="Done" close={close}>
      <div class="boxed column">
        <VirtualList label="Left out" role="list" rows={rows}>
          {({ path, reason }, id) => (
            <div id={id} key={id} role="listitem" class="row conflict">
              <bdi class="clip" title={path}>
                {path}
              </bdi>
              <span class="clip muted" title={reason}>
                {reason[0].toUpperCase() + reason.slice(1)}
              </span>
            </div>
          )}
        </VirtualList>
      </div>
    </Dialog>
  ));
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
