import type { VNode } from 'preact';
import type { LiveCommand, LiveRun } from '../../server/live-protocol.js';
import { Button } from '../controls/button.js';
import { Copyable } from '../controls/copyable.js';
import { state } from '../store.js';
import { count } from '../wording.js';

const MOST_NAMED = 5;

export type Send = (command: LiveCommand) => unknown;

export function HowToConnect(): VNode {
  const address = location.origin + state.setup.livePath;
  return (
    <div class="stack">
      <p>
        Start the game with this in its environment. The address changes each time that the Packager starts.
      </p>
      <Copyable label="Setting" text={`JADE_VFS_PACKAGER=${address}`} />
      <p>Under the Vite plugin that is all. Any other game connects itself, before it loads anything:</p>
      <Copyable
        label="Code"
        text={`import { connectToPackager } from 'jade-vfs/engine';\nawait connectToPackager(vfs, process.env.JADE_VFS_PACKAGER);`}
      />
    </div>
  );
}

export function HoldButton({ send }: { send: Send }): VNode {
  const { isHolding } = state.work!;
  return (
    <Button
      label={isHolding ? 'Resume' : 'Hold reads'}
      icon={isHolding ? 'resume' : 'hold'}
      hint="Async reads wait while they are held, also in the game’s next run"
      onClick={() => send({ hold: !isHolding })}
    />
  );
}

export function GameControls({ run, send }: { run: LiveRun; send: Send }): VNode {
  const { isConnected, layers } = run;
  const waiting = isConnected ? run.waiting : [];
  return (
    <aside class="side layers live-controls" aria-label="Game">
      <div class="spread">
        <h2 class="clip">{run.name}</h2>
        <span class={`chip ${isConnected ? 'chip-good' : ''}`}>
          {isConnected ? 'Running' : 'Not running'}
        </span>
      </div>
      <div class="wrap">
        <HoldButton send={send} />
        <Button
          label="Step"
          icon="step"
          hint="Let the oldest held read through"
          disabled={waiting.length === 0}
          onClick={() => send({ step: true })}
        />
      </div>
      {waiting.length > 0 && (
        <ul class="card" aria-label="Held reads">
          <li>
            <strong>{`${count(run.waitingCount, 'read')} held`}</strong>
          </li>
          {waiting.slice(0, MOST_NAMED).map((path) => (
            <li class="clip muted" title={path}>
              {path}
            </li>
          ))}
        </ul>
      )}
      {layers.length > 0 && <h2>Layers and mods</h2>}
      <fieldset class="stack" disabled={!isConnected}>
        {layers.map(({ id, name, depth, isOn, fixed }) => (
          <div key={id} style={{ marginLeft: `${depth * 16}px` }}>
            <label class="check">
              <input
                type="checkbox"
                checked={isOn}
                disabled={!!fixed}
                onChange={() => send({ layer: [id, !isOn] })}
              />
              <span class="clip">{name}</span>
            </label>
            {fixed && <p class="muted">{fixed}</p>}
          </div>
        ))}
      </fieldset>
    </aside>
  );
}
