import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ImportRule, OptionValues } from '../../../index.js';
import { change } from '../change-work.js';
import { type Close, Dialog, ask } from '../dialogs/dialog.js';
import { splitPatterns } from '../filters/chain-dialog.js';
import { OptionField } from '../filters/option-field.js';
import { state } from '../store.js';

export const setImports = (imports: readonly ImportRule[], seen = state.work!.step): Promise<boolean> =>
  change('configure', { imports, seen }, 'Importing');

function ImportDialog({ rule, index, close }: { rule: ImportRule; index?: number; close: Close }): VNode {
  const { label, endings, options: described } = state.setup.importers.find(({ id }) => id === rule.type)!;
  const [{ imports, step: seen }] = useState(state.work!);
  const given = [rule.pattern ?? []].flat();
  const [pattern, setPattern] = useState(given.join(', '));
  const [options, setOptions] = useState<Partial<OptionValues>>(() => {
    const usual = described.map(({ name, type, default: value }) => [
      name,
      value ?? (type === 'boolean' ? false : undefined),
    ]);
    return { ...Object.fromEntries(usual), ...rule.options };
  });

  const submit = async (): Promise<void> => {
    // The name of a file may hold a comma.
    const patterns = pattern === given.join(', ') ? given : splitPatterns(pattern);
    const edited = {
      type: rule.type,
      pattern: patterns.length > 0 ? patterns : undefined,
      options: options as OptionValues,
    };
    const withNew = edited.pattern ? [edited, ...imports] : [...imports, edited];
    await setImports(index === undefined ? withNew : imports.with(index, edited), seen);
    // After a cancelled import the form stays, to be tried again.
    if (state.work!.step !== seen) close();
  };
  return (
    <Dialog title={`Import ${label}`} action="Apply" submit={submit} close={close}>
      <label class="field">
        Files that match
        <input
          value={pattern}
          placeholder={`Every ${endings.join(' and ')} file`}
          onInput={(event) => setPattern(event.currentTarget.value)}
        />
      </label>
      {described.map((option) => (
        <OptionField
          option={option}
          value={options[option.name]}
          set={(value) => setOptions({ ...options, [option.name]: value })}
        />
      ))}
    </Dialog>
  );
}

/** Without an index, the rule is a new one. It goes to the top, unless it takes every file. */
export function editImport(rule: ImportRule, index?: number): void {
  void ask((close) => <ImportDialog rule={rule} index={index} close={close} />);
}
