import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Progress } from '../../../index.js';
import { call } from '../api.js';
import { VirtualList } from '../controls/virtual-list.js';
import { reveal, state } from '../store.js';
import { type Item, type Tree, folderOf, nameOf } from '../tree.js';
import { formatSize } from '../../format-size.js';
import { count, percent } from '../wording.js';

interface Group {
  title: string;
  paths: string[];
}

/** By tree, so that coming back to the tab reads nothing again. */
const knownDuplicates = new WeakMap<Tree, string[][]>();

function GroupList({ label, groups }: { label: string; groups: Group[] }): VNode {
  const rows = useMemo(() => groups.flatMap((group) => [group, ...group.paths]), [groups]);
  return (
    <VirtualList label={label} role="list" rows={rows}>
      {(row, id) => (
        <div id={id} key={id} role="listitem" class="row">
          {typeof row === 'string' ? (
            <button type="button" class="name link" title={row} onClick={() => reveal(row)}>
              <bdi class="clip">{nameOf(row)}</bdi>
              <bdi class="clip muted where">{folderOf(row)}</bdi>
            </button>
          ) : (
            <strong>{row.title}</strong>
          )}
        </div>
      )}
    </VirtualList>
  );
}

export function Duplicates(): VNode {
  const { tree } = state;
  const [status, setStatus] = useState('Looking for duplicates…');
  useEffect(() => {
    if (knownDuplicates.has(tree)) return;
    const controller = new AbortController();
    setStatus('Looking for duplicates…');
    const onProgress = ({ loaded, total }: Progress): void =>
      setStatus(`Looking for duplicates… ${percent(loaded, total)}`);
    call('duplicates', {}, { signal: controller.signal, onProgress }).then(
      (found) => [knownDuplicates.set(tree, found), setStatus('')],
      (error) => controller.signal.aborted || error.code === 'ERR_VFS_CLOSED' || setStatus(error.message),
    );
    return () => controller.abort();
  }, [tree]);

  const found = knownDuplicates.get(tree);
  const groups = useMemo(() => {
    const measured = (found ?? []).map((paths) => {
      const size = tree.byPath.get(paths[0])?.size ?? 0;
      return {
        paths,
        spare: size * (paths.length - 1),
        title: `${paths.length} copies of ${formatSize(size)}`,
      };
    });
    return measured.sort((a, b) => b.spare - a.spare);
  }, [found]);
  const spare = groups.reduce((sum, group) => sum + group.spare, 0);
  const verdict =
    groups.length === 0
      ? 'No two files are the same.'
      : `${formatSize(spare)} in ${count(groups.length, 'set')} of equal files. A .jpak stores equal files only once.`;
  return (
    <section class="column finding">
      <h2>Duplicates</h2>
      <p class="muted">{found ? verdict : status}</p>
      {groups.length > 0 && <GroupList label="Duplicates" groups={groups} />}
    </section>
  );
}

function caseTwinsIn(files: Item[]): Group[] {
  const spellings = new Map<string, string[]>();
  for (const { path } of files) {
    const key = path.normalize().toUpperCase().toLowerCase();
    spellings.set(key, [...(spellings.get(key) ?? []), path]);
  }
  return [...spellings.values()]
    .filter((paths) => paths.length > 1)
    .map((paths) => ({ title: `${paths.length} spellings`, paths }));
}

export function CaseTwins(): VNode {
  const groups = useMemo(() => caseTwinsIn(state.tree.files), [state.tree]);
  return (
    <section class={groups.length > 0 ? 'column finding' : 'finding'}>
      <h2>Names that differ only in case</h2>
      <p class="muted">
        {groups.length > 0
          ? 'Windows and macOS can keep only one of each set. Rename the others.'
          : 'There are none.'}
      </p>
      {groups.length > 0 && <GroupList label="Names that differ only in case" groups={groups} />}
    </section>
  );
}
