import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** A row of folder names. When they do not fit, the last ones stay in sight and the rest are scrolled to. */
export function Trail(props: { label: string; end: string | undefined; children: ComponentChildren }): VNode {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => element.current!.scrollTo(element.current!.scrollWidth, 0), [props.end]);
  return (
    <nav ref={element} class="crumbs" aria-label={props.label}>
      {props.children}
    </nav>
  );
}
