import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** The inner size of an element, kept up to date. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ target }]) =>
      setSize({ width: target.clientWidth, height: target.clientHeight }),
    );
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return size;
}
