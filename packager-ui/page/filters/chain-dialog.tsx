import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FilterSpec } from '../../../index.js';
import type { Chain } from '../../server/protocol.js';
import { Button } from '../controls/button.js';
import { type Close, Dialog } from '../dialogs/dialog.js';
import { state } from '../store.js';
import { OptionField } from './option-field.js';
import { Reorder } from './reorder.js';

interface Props {
  title: string;
  filters: Chain;
  /** Given, even if empty, for a rule that goes by pattern. */
  patterns?: readonly string[];
  apply(result: { filters: Chain; patterns: string[] }): Promise<unknown>;
  close: Close;
}

/** Splits at commas and semicolons, but not inside `{a,b}`. A name may hold spaces, so they part only as in `*.psd *.blend`. */
export const splitPatterns = (text: string): string[] =>
  (text.match(/(?:\{[^}]*\}|[^,;])+/g) ?? [])
    .flatMap((part) => part.split(/(?<=\.\w+)\s+(?=\*)/))
    .map((pattern) => pattern.trim())
    .filter(Boolean);

function Step({
  chain,
  index,
  setChain,
}: {
  chain: Chain;
  index: number;
  setChain(chain: Chain): void;
}): VNode {
  const spec = chain[index];
  const { label = spec.type, options = [] } = state.setup.filters.find(({ id }) => id === spec.type) ?? {};
  return (
    <li class="card" role="group" aria-label={label}>
      <div class="spread">
        <span class="badge">{index + 1}</span>
        <strong class="grow">{label}</strong>
        <Reorder list={chain} index={index} name={label} set={setChain} />
      </div>
      {options.map((option) => (
        <OptionField
          option={option}
          value={spec[option.name]}
          set={(value) => setChain(chain.with(index, { ...spec, [option.name]: value }))}
        />
      ))}
    </li>
  );
}

/** Edits one chain of filters. */
export function ChainDialog({ title, filters, patterns, apply, close }: Props): VNode {
  const [chain, setChain] = useState(filters);
  const [pattern, setPattern] = useState(patterns?.join(', ') ?? '');
  // Encryption is for the whole archive, and is chosen when it is built. Deflating twice gains nothing.
  const offered = state.setup.filters.filter(
    ({ id }) => id !== 'aes' && !(id === 'deflate' && chain.some(({ type }) => type === id)),
  );

  const add = ({ id, options }: (typeof offered)[number]): void => {
    const defaults = options.map((option) => [
      option.name,
      option.default ?? (option.type === 'boolean' ? false : undefined),
    ]);
    const spec: FilterSpec = { type: id, ...Object.fromEntries(defaults) };
    // A filter that prepares data for compression is of no use after it.
    setChain(chain.toSpliced(chain.at(-1)?.type === 'deflate' ? -1 : chain.length, 0, spec));
  };
  const submit = (): Promise<void> =>
    apply({ filters: chain, patterns: splitPatterns(pattern) }).then(() => close());

  return (
    <Dialog title={title} action="Apply" submit={submit} close={close}>
      {patterns && (
        <label class="field">
          Files that match
          <input
            required
            value={pattern}
            placeholder="*.ogg, music/**"
            onInput={(event) => setPattern(event.currentTarget.value)}
          />
        </label>
      )}
      <p class="muted">
        {chain.length > 0
          ? 'Files pass through these filters from top to bottom.'
          : 'With no filters, files are stored as they are.'}
      </p>
      <ol class="stack">
        {chain.map((_, index) => (
          <Step chain={chain} index={index} setChain={setChain} />
        ))}
      </ol>
      <div class="wrap">
        {offered.map((filter) => (
          <Button label={`Add ${filter.label}`} icon="add" onClick={() => add(filter)} />
        ))}
      </div>
    </Dialog>
  );
}
