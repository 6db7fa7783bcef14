import type { VNode } from 'preact';
import { reveal, state } from '../store.js';

/** A link to the file, if the work has it. */
export function PathLink({ path, label = path }: { path: string; label?: string }): VNode {
  return state.tree.byPath.has(path) ? (
    <button type="button" class="clip grow link" title={path} onClick={() => reveal(path)}>
      {label}
    </button>
  ) : (
    <bdi class="clip grow" title={path}>
      {label}
    </bdi>
  );
}
