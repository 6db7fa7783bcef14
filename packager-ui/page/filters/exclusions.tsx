import type { VNode } from 'preact';
import { change } from '../change-work.js';
import { Button, RemoveButton } from '../controls/button.js';
import { guarded } from '../requests.js';
import { state } from '../store.js';
import { splitPatterns } from './chain-dialog.js';

const setExclusions = guarded((exclude: readonly string[]) => change('configure', { exclude }));
const setAllowed = guarded((allow: readonly string[]) => change('configure', { allow }));

interface Props {
  patterns: readonly string[];
  set(patterns: string[]): unknown;
  /** What removing one does. */
  labelOf(pattern: string): string;
  idle?: readonly string[];
}

function Patterns({ patterns, set, labelOf, idle = [] }: Props): VNode {
  return (
    <ul class="wrap">
      {patterns.map((pattern) => (
        <li class={`chip ${idle.includes(pattern) ? 'chip-warning' : ''}`}>
          {idle.includes(pattern) ? `${pattern} matches nothing` : pattern}
          <RemoveButton
            label={labelOf(pattern)}
            remove={() => set(patterns.filter((other) => other !== pattern))}
          />
        </li>
      ))}
    </ul>
  );
}

/** What the project leaves out, and what it ships although it looks private. `idle` patterns match nothing. */
export function Exclusions({ idle }: { idle: readonly string[] }): VNode {
  const { exclude, allow } = state.work!;
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    void setExclusions([...new Set([...exclude, ...splitPatterns(form.querySelector('input')!.value)])]);
    form.reset();
  };
  return (
    <>
      <h2>Leave out</h2>
      <p class="muted">
        Files and folders that match stay out of the archive. Litter such as Thumbs.db always does.
      </p>
      <form class="field-row" onSubmit={onSubmit}>
        <input class="grow" required aria-label="Names to leave out" placeholder="*.psd, *.blend, drafts" />
        <Button label="Leave out" />
      </form>
      <Patterns
        patterns={exclude}
        set={setExclusions}
        labelOf={(pattern) => `Take ${pattern} in again`}
        idle={idle}
      />
      {allow.length > 0 && (
        <>
          <h2>Allowed</h2>
          <p class="muted">These ship although they look private.</p>
          <Patterns patterns={allow} set={setAllowed} labelOf={(pattern) => `Withhold ${pattern} again`} />
        </>
      )}
    </>
  );
}
