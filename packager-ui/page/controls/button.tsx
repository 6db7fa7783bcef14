import type { VNode } from 'preact';
import { Icon, type IconName } from './icon.js';

export interface ButtonProps {
  label: string;
  icon?: IconName;
  /** `icon` shows the label as a tooltip only. */
  look?: 'primary' | 'quiet' | 'icon';
  hint?: string;
  disabled?: boolean;
  /** Without it, the button submits its form. */
  onClick?(): unknown;
}

export function Button({ label, icon, look, hint, disabled, onClick }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look ? `button-${look}` : ''}`}
      aria-label={label}
      title={hint ?? (look === 'icon' ? label : undefined)}
      disabled={disabled}
      onClick={() => onClick?.()}
    >
      {icon && <Icon name={icon} />}
      {look !== 'icon' && <span>{label}</span>}
    </button>
  );
}

/** The × of a list's member. The next member takes its place, so the second click of a double click does nothing. */
export function RemoveButton({ label, remove }: { label: string; remove(): unknown }): VNode {
  return (
    <button
      type="button"
      class="button button-icon"
      aria-label={label}
      title={label}
      onClick={({ detail }) => detail < 2 && remove()}
    >
      <Icon name="close" />
    </button>
  );
}
