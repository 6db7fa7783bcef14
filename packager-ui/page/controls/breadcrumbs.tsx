import type { VNode } from 'preact';
import { dropTarget } from '../dropping.js';
import { nameOf, trailOf } from '../tree.js';
import { Trail } from './trail.js';

/** The way down to a folder of the work. Each step can be gone to, and dropped on. */
export function Breadcrumbs({ folder, go }: { folder: string; go(folder: string): void }): VNode {
  return (
    <Trail label="Path" end={folder}>
      {['', ...trailOf(folder)].map((path) => (
        <button
          type="button"
          class="clip"
          aria-current={path === folder}
          onClick={() => go(path)}
          {...dropTarget(path)}
        >
          {nameOf(path) || 'All files'}
        </button>
      ))}
    </Trail>
  );
}
