import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { PackRule } from '../../../index.js';
import type { CallResult, Chain } from '../../server/protocol.js';
import { call } from '../api.js';
import { change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { Notes } from '../controls/notes.js';
import { ask } from '../dialogs/dialog.js';
import { guarded } from '../requests.js';
import { state } from '../store.js';
import { formatSize } from '../../format-size.js';
import { chainText, count } from '../wording.js';
import { ChainDialog } from './chain-dialog.js';
import { Exclusions } from './exclusions.js';
import { Reorder } from './reorder.js';

const MOST_NAMED = 4;

const setRules = (rules: readonly PackRule[], seen = state.work!.step): Promise<boolean> =>
  change('configure', { rules, seen });

function subjectOf({ pattern = [], paths = [] }: PackRule): string {
  const names = [pattern, paths].flat();
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** Without an index, makes a new rule at the top. */
function editRule(index?: number): void {
  const { rules, filters, step } = state.work!;
  const rule = index === undefined ? { pattern: [], filters } : rules[index];
  const apply = (result: { filters: Chain; patterns: string[] }): Promise<boolean> => {
    const edited = { ...rule, ...(rule.pattern && { pattern: result.patterns }), filters: result.filters };
    return setRules(index === undefined ? [edited, ...rules] : rules.with(index, edited), step);
  };
  const title = index === undefined ? 'New rule' : `Filters for ${subjectOf(rule)}`;
  const patterns = rule.pattern === undefined ? undefined : [rule.pattern].flat();
  void ask((close) => (
    <ChainDialog title={title} filters={rule.filters} patterns={patterns} apply={apply} close={close} />
  ));
}

function editDefault(): void {
  const apply = ({ filters }: { filters: Chain }): Promise<boolean> => change('configure', { filters });
  void ask((close) => (
    <ChainDialog title="Filters for the archive" filters={state.work!.filters} apply={apply} close={close} />
  ));
}

function RuleCard(props: {
  subject: string;
  chain: Chain;
  files: number;
  size: number;
  /** Those of its patterns that match nothing. */
  idle?: string[];
  children: ComponentChildren;
}): VNode {
  return (
    <li class="card spread" aria-label={props.subject}>
      <div class="grow">
        <strong class="clip">{props.subject}</strong>
        <p class="muted">
          {props.files > 0 && `${count(props.files, 'file')}, ${formatSize(props.size)}. `}
          {props.idle?.length
            ? `Nothing matches ${props.idle.map((pattern) => `“${pattern}”`).join(' or ')}.`
            : props.files === 0 && 'No file is left for this rule.'}
        </p>
      </div>
      <span class="chip">{chainText(props.chain, state.setup)}</span>
      {props.children}
    </li>
  );
}

function Order(): VNode | null {
  const { ordered } = state.work!;
  return ordered === 0 ? null : (
    <>
      <h2>Order</h2>
      <div class="card spread">
        {`${count(ordered, 'file')} will lie first in the archive, in the order that the project gives.`}
        <Button label="Forget the order" onClick={guarded(() => change('configure', { order: [] }))} />
      </div>
    </>
  );
}

export function FiltersView(): VNode {
  const { tree, work } = state;
  const { rules, filters, readOnly, settings } = work!;
  const usesFilters = state.setup.formats
    .find(({ id }) => id === settings.format)
    ?.features.includes('filters');
  const [idle, setIdle] = useState<CallResult<'idlePatterns'>>({ rules: [], exclude: [] });
  useEffect(() => void call('idlePatterns', {}).then(setIdle, () => {}), [tree, work]);
  const totals = useMemo(() => {
    const sums = [filters, ...rules].map(() => ({ files: 0, size: 0 }));
    for (const { rule, size } of tree.files) {
      sums[rule + 1].files++;
      sums[rule + 1].size += size;
    }
    return sums;
  }, [tree, rules.length]);

  return (
    <div class="sheet">
      <fieldset disabled={!!readOnly}>
        <div class="spread">
          <h2>How files are stored</h2>
          <Button label="Add a rule" icon="add" onClick={() => editRule()} />
        </div>
        <p class="muted">
          The first rule that matches a file gives its filters. For a folder or a few files, select them under
          Files and choose Set filters. Encryption is chosen when you build.
        </p>
        {!usesFilters && (
          <Notes
            messages={[`A .${settings.format} does its own compression. Build a .jpak to use filters.`]}
          />
        )}
        <ol class="stack">
          {rules.map((rule, index) => (
            <RuleCard
              subject={subjectOf(rule)}
              chain={rule.filters}
              idle={[rule.pattern ?? []].flat().filter((pattern) => idle.rules.includes(pattern))}
              {...totals[index + 1]}
            >
              <Button label="Edit" onClick={() => editRule(index)} />
              <Reorder list={rules} index={index} name="the rule" set={guarded((list) => setRules(list))} />
            </RuleCard>
          ))}
          <RuleCard
            subject={rules.length > 0 ? 'All other files' : 'All files'}
            chain={filters}
            {...totals[0]}
          >
            <Button label="Edit" onClick={editDefault} />
          </RuleCard>
        </ol>
        <Exclusions idle={idle.exclude} />
        <Order />
      </fieldset>
    </div>
  );
}
