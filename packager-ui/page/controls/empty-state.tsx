import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon.js';

/** Fills a place that has nothing to show, and says what to do about it. */
export function EmptyState(props: { icon: IconName; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}
