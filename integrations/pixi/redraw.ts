// A sprite keeps its corners, and their place in the texture, until it is told of a change. Marking textures `dynamic`
// would do that, but each would then hold on to every sprite that ever showed it, in a released game too.
import { AbstractRenderer, Container } from 'pixi.js';
import type { Attachment } from '../attachment/attachment.js';
import { intercept } from '../attachment/intercept.js';

/** For each source, the stages that were drawn since its last change. */
const upToDate = /* @__PURE__ */ new WeakMap<Attachment, WeakSet<Container>>();

function touch(container: Container): void {
  (container as { onViewUpdate?(): void }).onViewUpdate?.();
  container.children.forEach(touch);
}

/** Has everything on a stage look at its texture again, the next time that the stage is drawn. */
export function redraw(files: Attachment): void {
  const isFirst = !upToDate.has(files);
  upToDate.set(files, new WeakSet());
  if (!isFirst) return;
  const renderer = AbstractRenderer.prototype as { render(what: Container | { container: Container }): void };
  const undo = intercept(renderer, 'render', (_, render, what, ...rest) => {
    const stage = what instanceof Container ? what : what.container;
    const stages = upToDate.get(files)!;
    if (!stages.has(stage)) touch(stage);
    stages.add(stage);
    render(what, ...rest);
  });
  files.untilDetached(undo);
}
