import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { focusFiles, forgetMissing, travel } from './actions.js';
import { Button } from './controls/button.js';
import { Notes } from './controls/notes.js';
import { dropTarget } from './dropping.js';
import { FilesView } from './files/files-view.js';
import { FiltersView } from './filters/filters-view.js';
import { ImportView } from './imports/import-view.js';
import { LiveView } from './live/live-view.js';
import { SpaceView } from './space/space-view.js';
import { state, update, useStore } from './store.js';
import { CompareView } from './views/compare-view.js';
import { LayersView } from './views/layers-view.js';
import { Tabs, TopBar } from './views/top-bar.js';
import { Welcome } from './views/welcome.js';

const VIEWS = {
  Files: FilesView,
  Import: ImportView,
  Filters: FiltersView,
  Space: SpaceView,
  Layers: LayersView,
  Compare: CompareView,
  Live: LiveView,
};
const TOAST_MS = 6000;

function Toast(): VNode {
  const { toast } = state;
  useEffect(() => {
    const timer = toast && setTimeout(() => update({ toast: undefined }), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div role="status">
      {toast && (
        <div class="toast">
          <span class="clip">{toast.text}</span>
          {toast.undoes !== undefined && toast.undoes === state.work?.step && (
            <Button
              label="Undo this"
              onClick={() => state.toast && [update({ toast: undefined }), travel('undo')]}
            />
          )}
        </div>
      )}
    </div>
  );
}

function Notices(): VNode {
  const { readOnly, missing, importFailures, notices } = state.work!;
  const cutOff = 'The packager has stopped. Run “jade-vfs gui” again, and open the address that it prints.';
  return (
    <>
      <Notes
        messages={[state.isCutOff ? cutOff : [], readOnly ?? [], missing, importFailures, notices].flat()}
      />
      {missing.length > 0 && (
        <div class="notes spread">
          The project goes on without what is missing, and has it again when it is back.
          <Button label="Forget what is missing" onClick={forgetMissing} />
        </div>
      )}
    </>
  );
}

export function App(): VNode {
  useStore();
  const { setup, work, tab, dialogs, pendingCalls } = state;
  const View = VIEWS[tab];
  useEffect(focusFiles, [setup, work?.id]);
  document.title = work ? `${work.unsaved ? '• ' : ''}${work.name} – Storage Packager` : 'Storage Packager';
  return (
    <div class="app" aria-busy={!setup || pendingCalls > 0} {...dropTarget(state.folder, false)}>
      {setup && <TopBar />}
      {setup && work && <Tabs />}
      {work && <Notices />}
      {setup && work ? (
        <main>
          <div class="panes" role="tabpanel" aria-label={tab}>
            <View key={work.id} />
          </div>
        </main>
      ) : (
        setup && <Welcome />
      )}
      <Toast />
      {dialogs}
    </div>
  );
}
