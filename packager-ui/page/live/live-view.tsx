import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatSize } from '../../format-size.js';
import type { LiveRun } from '../../server/live-protocol.js';
import { announceChange, change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { Dialog, ask } from '../dialogs/dialog.js';
import { guarded } from '../requests.js';
import { state } from '../store.js';
import { count } from '../wording.js';
import { GameControls, HoldButton, HowToConnect, type Send } from './game-controls.js';
import { HeldAssets, Missing, Reads } from './live-lists.js';
import { Timeline } from './timeline.js';
import { Unread } from './unread.js';
import { useLive } from './use-live.js';

const takeOrder = guarded(async () => (await change('useReadOrder', {})) && announceChange());

const showAddress = (): unknown =>
  ask((close) => (
    <Dialog wide title="Connect a game" dismiss="Done" close={close}>
      <HowToConnect />
    </Dialog>
  ));

function Activity({ run, files, send }: { run: LiveRun; files: number; send: Send }): VNode {
  const { reads, next, dropped, missing, assets } = run;
  const [shown, setShown] = useState<keyof typeof lists>('Reads');
  const newestFirst = useMemo(() => reads.toReversed(), [reads]);
  const lists = {
    Reads: <Reads key="all" label="Reads" rows={newestFirst} all={reads} />,
    Slowest: <Reads key="slowest" label="Slowest reads" rows={run.slowest} all={reads} />,
    Missing: <Missing run={run} />,
    'Never read': <Unread files={files} />,
    Assets: <HeldAssets run={run} />,
  };
  const counts: Record<string, number> = { Missing: missing.length, Assets: assets.length };
  const unlisted = next + dropped - reads.length;
  return (
    <section class="column">
      <div class="toolbar">
        <span class="clip grow" role="status">
          {`${count(next + dropped, 'read')}, ${dropped > 0 ? 'over ' : ''}${formatSize(run.bytes)}.`}
          {unlisted > 0 && <span class="muted">{` ${unlisted.toLocaleString('en')} are not listed.`}</span>}
        </span>
        <Button
          label="Use this order"
          hint="Lay the archive out in the order in which the game first reads its files"
          disabled={files === 0 || !!state.work!.readOnly}
          onClick={takeOrder}
        />
        <Button label="Clear" hint="Forget what has been read" onClick={() => send({ clear: true })} />
        <Button label="Connect…" onClick={showAddress} />
      </div>
      <Timeline reads={reads} />
      <div class="toolbar slim" role="group" aria-label="Lists">
        {(Object.keys(lists) as (keyof typeof lists)[]).map((name) => (
          <button
            type="button"
            class="button button-quiet"
            aria-pressed={name === shown}
            onClick={() => setShown(name)}
          >
            {name}
            {counts[name] > 0 && (
              <span class={`chip ${name === 'Missing' ? 'chip-bad' : ''}`}>{counts[name]}</span>
            )}
          </button>
        ))}
      </div>
      {lists[shown]}
    </section>
  );
}

export function LiveView(): VNode | null {
  const [view, send] = useLive();
  if (!view) return null;
  const { run, files } = view;
  if (run) {
    return (
      <div class="panes">
        <GameControls run={run} send={send} />
        <Activity run={run} files={files} send={send} />
      </div>
    );
  }
  return (
    <div class="sheet">
      <fieldset>
        <div class="spread">
          <h2>Watch a running game</h2>
          <HoldButton send={send} />
        </div>
        <p class="muted">
          See what it reads, what it misses and what it never needs. Switch its layers and mods, and hold its
          reads to try a loading screen.
        </p>
        <HowToConnect />
      </fieldset>
    </div>
  );
}
