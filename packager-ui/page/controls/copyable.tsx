import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { guarded } from '../requests.js';
import { Button } from './button.js';

/** Text that the user will paste elsewhere. */
export function Copyable({ label, text }: { label: string; text: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = guarded(() => navigator.clipboard.writeText(text).then(() => setCopied(true)));
  return (
    <div class="spread" role="group" aria-label={label}>
      <pre class="copyable grow">{text}</pre>
      <Button label={isCopied ? 'Copied' : 'Copy'} onClick={copy} />
    </div>
  );
}
