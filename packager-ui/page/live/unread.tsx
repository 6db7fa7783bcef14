import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatSize } from '../../format-size.js';
import type { CallResult } from '../../server/protocol.js';
import { call } from '../api.js';
import { announceChange, change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { EmptyState } from '../controls/empty-state.js';
import { PathLink } from '../controls/path-link.js';
import { type Close, Dialog, ask } from '../dialogs/dialog.js';
import { showError } from '../dialogs/prompts.js';
import { state } from '../store.js';
import { count } from '../wording.js';
import { List } from './live-lists.js';

const sizeOf = (path: string): number => state.tree.byPath.get(path)?.size ?? 0;
const totalOf = (paths: string[]): string =>
  `${count(paths.length, 'file')}, ${formatSize(paths.reduce((sum, path) => sum + sizeOf(path), 0))}`;

/** What is left out is what it lists, whatever the game reads meanwhile. */
function LeaveOutDialog({ paths, close }: { paths: string[]; close: Close }): VNode {
  const [seen] = useState(state.work!.step);
  const [kept, setKept] = useState<ReadonlySet<string>>(new Set());
  const going = paths.filter((path) => !kept.has(path));
  const toggle = (path: string): void =>
    setKept(new Set([...kept, path].filter((other) => other !== path || !kept.has(path))));
  const submit = async (): Promise<void> => {
    if (await change('remove', { paths: going, isUnread: true, seen })) announceChange();
    close();
  };
  return (
    <Dialog
      wide
      isRisky
      title="Leave out unread files"
      action="Leave out"
      disabled={going.length === 0}
      submit={submit}
      close={close}
      extra={totalOf(going)}
    >
      <p>
        A level that you did not play, or a language that you did not choose, is unread too. Untick what the
        game still needs. Your own files stay, and the step can be undone.
      </p>
      <div class="boxed column">
        <List label="Files to leave out" rows={paths} none="There are none">
          {(path) => (
            <>
              <label class="check grow">
                <input type="checkbox" checked={!kept.has(path)} onChange={() => toggle(path)} />
                <bdi class="clip">{path}</bdi>
              </label>
              <span class="number muted">{formatSize(sizeOf(path))}</span>
            </>
          )}
        </List>
      </div>
    </Dialog>
  );
}

/** `files` is how many the game has read. */
export function Unread({ files }: { files: number }): VNode | null {
  const { tree, work } = state;
  const [unread, setUnread] = useState<CallResult<'unread'>>();
  useEffect(() => {
    let isLatest = true;
    call('unread', {}).then((found) => isLatest && setUnread(found), showError);
    return () => void (isLatest = false);
  }, [files, tree]);
  if (!unread) return null;
  const { paths, read } = unread;
  if (read === 0) {
    return (
      <EmptyState icon="search" title={`The game has read none of the files of “${work!.name}”`}>
        <p>Open what the game mounts, so that the paths here are those that it reads.</p>
      </EmptyState>
    );
  }
  return (
    <>
      <div class="toolbar">
        <span class="grow">{`${totalOf(paths)}, that no run has read.`}</span>
        <Button
          label="Leave them out…"
          icon="remove"
          disabled={paths.length === 0 || !!work!.readOnly}
          onClick={() => ask((close) => <LeaveOutDialog paths={paths} close={close} />)}
        />
      </div>
      <List label="Unread files" rows={paths} none="Every file has been read">
        {(path) => [<PathLink path={path} />, <span class="number muted">{formatSize(sizeOf(path))}</span>]}
      </List>
    </>
  );
}
