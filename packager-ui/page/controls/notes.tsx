import type { VNode } from 'preact';
import { Icon } from './icon.js';

const MOST_SHOWN = 200;

/** Warnings or problems, in a box that scrolls. */
export function Notes({ messages }: { messages: string[] }): VNode | null {
  const rest = messages.length - MOST_SHOWN;
  const shown = [...messages.slice(0, MOST_SHOWN), ...(rest > 0 ? [`There are ${rest} more.`] : [])];
  return shown.length === 0 ? null : (
    <ul class="notes" tabIndex={0} aria-label="Notes">
      {shown.map((message) => (
        <li>
          <Icon name="warning" />
          {message}
        </li>
      ))}
    </ul>
  );
}
