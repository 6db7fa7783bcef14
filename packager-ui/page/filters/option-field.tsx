import type { VNode } from 'preact';
import type { OptionDescription, OptionValue } from '../../../index.js';

interface Props {
  option: OptionDescription;
  value: OptionValue | undefined;
  set(value: OptionValue | undefined): void;
}

function Control({
  option: { type, choices, min, max, required, default: usual },
  value,
  set,
}: Props): VNode {
  const common = {
    required,
    value: String(value ?? ''),
    // The text is kept as it is typed. The library turns it into the option's type.
    onInput: (event: Event) => set((event.currentTarget as HTMLInputElement).value || undefined),
  };
  if (choices) {
    return (
      <select {...common}>
        {usual === undefined && <option value="" />}
        {choices.map((choice) => (
          <option>{choice}</option>
        ))}
      </select>
    );
  }
  const placeholder = String(usual ?? '');
  if (type === 'string') return <input {...common} placeholder={placeholder} />;
  return (
    <input
      {...common}
      type="number"
      placeholder={placeholder}
      min={min}
      max={max}
      step={type === 'integer' ? 1 : 'any'}
    />
  );
}

/** The control for one option of any filter or importer, made from its description alone. */
export function OptionField(props: Props): VNode {
  const { label, description, type, min, max } = props.option;
  const range = min !== undefined && max !== undefined ? `From ${min} to ${max}.` : '';
  return (
    <div class="option">
      {type === 'boolean' ? (
        <label class="check">
          <input
            type="checkbox"
            checked={props.value === true}
            onChange={() => props.set(props.value !== true)}
          />
          {label}
        </label>
      ) : (
        <label class="field">
          {label}
          <Control {...props} />
        </label>
      )}
      <p class="muted">{description ?? range}</p>
    </div>
  );
}
