import { pathWithin } from '../paths/path.js';
import type { Request } from './request.js';

/**
 * Has the layers that other tabs write to learn what is now at or below the path. `undefined` if there is nothing to
 * wait for. Where storage fails, what a layer remembers is still worth reading.
 */
export function catchUp({ stack, path }: Request): Promise<unknown> | undefined {
  if (stack.shared.length === 0) return undefined;
  const pending = stack.shared.flatMap((layer) => {
    const inside = layer.toSource(pathWithin(path, layer.at) === undefined ? path : layer.at);
    return (inside !== undefined && layer.core.driver.refreshPath!(inside)) || [];
  });
  return pending.length > 0 ? Promise.allSettled(pending) : undefined;
}

/** Reads once the layers have caught up. The source does not close meanwhile. */
export function whenCaughtUp<T>(request: Request, read: () => Promise<T>): Promise<T> {
  const waiting = catchUp(request);
  return waiting ? request.core.writes.track(waiting.then(read)) : read();
}
