// Which sources pass their calls on to others. A wrapper declares nothing: it shows itself by what it asks.
import type { SourceCore } from './source-core.js';

const wrapped = /* @__PURE__ */ new WeakMap<SourceCore, Set<SourceCore>>();

/** The sources that were called during the look-up that `wraps` is making. */
let called: Set<SourceCore> | undefined;

/** Every public call with a path comes through here. */
export function noteCall(core: SourceCore): void {
  called?.add(core);
}

/** Look-ups are synchronous, so whatever is called during one is called by that source. */
function calledBy(core: SourceCore): Set<SourceCore> {
  const [outer, own] = [called, new Set<SourceCore>()];
  called = own;
  try {
    core.driver.lookUp('.jade-wrapped');
  } catch {
    // Only whom it asked matters, and not the answer.
  } finally {
    called = outer;
  }
  own.delete(core);
  return own;
}

/** Whether `outer` passes its calls on to `inner`, at any depth. */
export function wraps(outer: SourceCore, inner: SourceCore): boolean {
  if (!wrapped.has(outer)) wrapped.set(outer, calledBy(outer));
  return [...wrapped.get(outer)!].some((core) => core.family().includes(inner));
}
