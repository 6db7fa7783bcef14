// Dragging: files from the desktop into the work, and the work's own files between its folders.
import { announceChange, change, moveInto } from './change-work.js';
import { type CallOptions, call, send } from './api.js';
import { withProgress } from './dialogs/progress.js';
import { showView } from './following.js';
import { guarded, request } from './requests.js';
import { state } from './store.js';

const OWN_TYPE = 'application/x-jade-vfs-selection';
const UPLOADS_AT_A_TIME = 4;

/** A folder has no file, and its path ends with a slash. */
interface Dropped {
  path: string;
  file?: File;
}

async function contentsOf(entry: FileSystemEntry, path = entry.name): Promise<Dropped[]> {
  if (entry.isFile) {
    return [
      {
        path,
        file: await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      },
    ];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const parts: Dropped[][] = [[{ path: `${path}/` }]];
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const child of batch) parts.push(await contentsOf(child, `${path}/${child.name}`));
  }
  return parts.flat();
}

/** Returns the folder on disk that has the copies. */
async function upload(dropped: Dropped[], { signal, onProgress }: CallOptions): Promise<string> {
  const { folder } = await call('beginDrop', {}, { signal });
  const total = dropped.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);
  let loaded = 0;
  const work = async (): Promise<void> => {
    for (let next = dropped.pop(); next; next = dropped.pop()) {
      const { path, file } = next;
      await send(`drop?${new URLSearchParams({ folder, path })}`, { method: 'PUT', body: file, signal });
      onProgress?.({ loaded: (loaded += file?.size ?? 0), total, path });
    }
  };
  await Promise.all(Array.from({ length: UPLOADS_AT_A_TIME }, work));
  return folder;
}

const addDropped = guarded(async (transfer: DataTransfer, into: string) => {
  // A browser empties the transfer as soon as the event is over.
  const reading = [...transfer.items]
    .filter(({ kind }) => kind === 'file')
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()!];
      return entry ? contentsOf(entry) : [{ path: file.name, file }];
    });
  const folder = await withProgress('Adding', async (options) =>
    upload((await Promise.all(reading)).flat(), options),
  );
  if (!folder) return;
  const view = !state.work && (await request('openDrop', { folder }));
  if (view) await showView(view);
  else if (state.work && (await change('add', { paths: [folder], into, contentsOnly: true })))
    announceChange();
});

export function startDrag(event: DragEvent): void {
  event.dataTransfer!.setData(OWN_TYPE, 'selection');
  event.dataTransfer!.effectAllowed = 'move';
}

type DragHandlers = Record<'onDragOver' | 'onDragLeave' | 'onDrop', (event: DragEvent) => void>;

/** Makes an element stand for a folder that things are dropped in. The innermost such element gets them. */
export function dropTarget(folder: string, takesOwn = true): DragHandlers {
  const mark = (event: DragEvent, isOver: boolean): void =>
    void (event.currentTarget as HTMLElement).toggleAttribute('data-drop', isOver);
  const accepts = ({ dataTransfer }: DragEvent): boolean =>
    !state.work?.readOnly &&
    state.dialogs.length === 0 &&
    (dataTransfer!.types.includes(OWN_TYPE)
      ? takesOwn && !state.selection.has(folder)
      : dataTransfer!.types.includes('Files'));
  // Even a drop that is refused is taken from the browser, which would leave the page to show the file.
  const take = (event: DragEvent): boolean => {
    event.preventDefault();
    event.stopPropagation();
    return accepts(event);
  };
  return {
    onDragOver(event) {
      if (take(event)) mark(event, true);
      else event.dataTransfer!.dropEffect = 'none';
    },
    onDragLeave: (event) => mark(event, false),
    onDrop(event) {
      mark(event, false);
      if (!take(event)) return;
      if (event.dataTransfer!.types.includes(OWN_TYPE)) void moveInto(folder, [...state.selection]);
      else void addDropped(event.dataTransfer!, folder);
    },
  };
}
