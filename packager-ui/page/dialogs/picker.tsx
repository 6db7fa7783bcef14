import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { DiskListing } from '../../server/protocol.js';
import { call } from '../api.js';
import { Button } from '../controls/button.js';
import { Icon } from '../controls/icon.js';
import { selectionAfter } from '../controls/selection.js';
import { Trail } from '../controls/trail.js';
import { VirtualList } from '../controls/virtual-list.js';
import { kindOf } from '../file-kinds.js';
import { state } from '../store.js';
import { formatSize } from '../../format-size.js';
import { baseName } from '../wording.js';
import { type Close, Dialog, ask } from './dialog.js';

interface Wish {
  title: string;
  action: string;
  /** `any` and `many` are files or folders that exist. The others need not exist yet. */
  wants: 'any' | 'many' | 'new' | 'new folder';
  start?: string;
  hint?: string;
}

interface Picked {
  paths: string[];
  contentsOnly: boolean;
}

type Entry = DiskListing['entries'][number];

/** The picker opens where it was last. */
let lastFolder: string | undefined;

function Picker({ title, action, wants, start, hint, close }: Wish & { close: Close<Picked> }): VNode {
  const isNew = wants.startsWith('new');
  const [listing, setListing] = useState<DiskListing>();
  const [selection, setSelection] = useState<ReadonlySet<string>>(new Set());
  const [cursor, setCursor] = useState(-1);
  const [typed, setTyped] = useState(isNew ? baseName(start ?? '') : '');
  const [contentsOnly, setContentsOnly] = useState(false);
  const [problem, setProblem] = useState<string>();
  const latest = useRef('');
  /** For a new folder. Selecting one that exists empties the field, and going into that brings the name back. */
  const newName = useRef(typed);

  const go = async (path: string): Promise<void> => {
    latest.current = path;
    const next = await call('browse', { path }).catch((error) => setProblem(error.message));
    if (!next || latest.current !== path) return;
    lastFolder = next.path;
    setListing(next);
    setSelection(new Set());
    setCursor(-1);
    if (wants === 'new folder') setTyped(newName.current);
    setProblem(undefined);
  };
  const around = (path: string): string => path.replace(/[^/\\]*$/, '') || '.';
  useEffect(() => void go(start ? around(start) : (lastFolder ?? around(state.work?.stem ?? ''))), []);

  const entries = listing?.entries.filter(({ isFolder }) => isFolder || wants !== 'new folder') ?? [];
  const parent = listing?.trail.at(-2)?.path;
  const finish = (paths: string[]): void => close({ paths, contentsOnly });

  const submit = async (): Promise<void> => {
    if (typed.trim() === '' && wants !== 'new')
      return finish(selection.size > 0 ? [...selection] : [listing!.path]);
    if (wants === 'any' && /^https?:/i.test(typed.trim())) return finish([typed.trim()]);
    const { asked } = await call('browse', { path: typed, from: listing?.path });
    if (asked.type === 'missing' && !isNew)
      throw new Error(`There is nothing at “${asked.path}”. Check the spelling.`);
    if (asked.type !== 'folder' || wants !== 'new') return finish([asked.path]);
    setTyped(baseName(start ?? ''));
    await go(asked.path);
  };
  const choose = (index: number, event: MouseEvent | KeyboardEvent): void => {
    const { path, name, isFolder } = entries[index];
    setCursor(index);
    setSelection(wants === 'many' ? selectionAfter(event, entries, index, selection) : new Set([path]));
    if (wants !== 'new') setTyped('');
    else if (!isFolder) setTyped(name);
  };
  const activate = ({ path, isFolder }: Entry): unknown =>
    isFolder ? go(path) : finish(selection.has(path) ? [...selection] : [path]);

  const meansThisFolder = typed.trim() === '' && selection.size === 0 && wants !== 'new';
  const contentsOption = wants === 'many' && (
    <label class="check">
      <input type="checkbox" checked={contentsOnly} onChange={() => setContentsOnly(!contentsOnly)} />
      Add only what is inside the folders
    </label>
  );
  return (
    <Dialog
      wide
      title={title}
      action={meansThisFolder ? `${action} ${isNew ? 'here' : 'this folder'}` : action}
      submit={submit}
      disabled={!listing && typed === ''}
      close={close}
      extra={contentsOption}
    >
      {hint && <p class="muted">{hint}</p>}
      <div class="picker">
        <nav class="places" aria-label="Places">
          {state.setup.places.map(({ label, path }) => (
            <Button label={label} icon="folder" look="quiet" onClick={() => go(path)} />
          ))}
        </nav>
        <div class="column">
          <div class="toolbar">
            <Button
              label="Up one folder"
              icon="up"
              look="icon"
              disabled={!parent}
              onClick={() => go(parent!)}
            />
            <Trail label="Folder on disk" end={listing?.path}>
              {listing?.trail.map(({ name, path }) => (
                <button
                  type="button"
                  class="clip"
                  aria-current={path === listing.path}
                  onClick={() => go(path)}
                >
                  {name}
                </button>
              ))}
            </Trail>
          </div>
          <VirtualList
            label="Files on disk"
            role="listbox"
            rows={entries}
            subject={listing?.path}
            cursor={cursor}
            multiple={wants === 'many'}
            onCursor={choose}
            nameOf={({ name }) => name}
            keys={{
              Enter: cursor >= 0 && (() => activate(entries[cursor])),
              Backspace: () => parent && go(parent),
            }}
          >
            {(entry, id, index) => (
              <div
                id={id}
                key={entry.path}
                role="option"
                class="row"
                aria-label={entry.name}
                aria-selected={selection.has(entry.path)}
                onClick={(event) => choose(index, event)}
                onDblClick={() => activate(entry)}
              >
                <Icon name={entry.isFolder ? 'folder' : kindOf(entry.name)} />
                <span class="clip grow">{entry.name}</span>
                {!entry.isFolder && <span class="number muted">{formatSize(entry.size)}</span>}
              </div>
            )}
          </VirtualList>
        </div>
      </div>
      {problem && (
        <p role="alert" class="error">
          {problem}
        </p>
      )}
      <label class="field">
        {wants === 'new folder' ? 'Folder name or path' : 'Name or path'}
        <input
          value={typed}
          spellcheck={false}
          placeholder="Choose above, or type or paste a path"
          onInput={(event) => setTyped((newName.current = event.currentTarget.value))}
        />
      </label>
    </Dialog>
  );
}

/** Lets the user choose on the disk of the machine that runs the packager. A browser's own picker gives no paths. */
export function pickPaths(wish: Wish): Promise<Picked | undefined> {
  return ask<Picked>((close) => <Picker {...wish} close={close} />);
}

export async function pickPath(wish: Wish): Promise<string | undefined> {
  return (await pickPaths(wish))?.paths[0];
}
