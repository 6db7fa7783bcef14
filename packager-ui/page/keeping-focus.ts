// When the control that has the focus goes away or is disabled, a browser leaves the keyboard at the top of the page.

const CONTROLS = ':is(button, input, select, [tabindex]):not(:disabled, [tabindex="-1"])';

/** The last control that had the focus, and then all that lay around it. */
let trail: Element[] = [];

/** The files if they show, or else the first control in what is left around the old one. */
function heir(): HTMLElement | null | undefined {
  const dialog = [...document.querySelectorAll('dialog[open]')].at(-1);
  const scope = dialog ?? document.querySelector('main');
  const around = trail.filter((element) => scope?.contains(element));
  return (
    scope?.querySelector<HTMLElement>('[role=grid]') ??
    [...around, scope, document].map((element) => element?.querySelector<HTMLElement>(CONTROLS)).find(Boolean)
  );
}

/** From now on, the focus passes to a control nearby. */
export function keepFocus(): void {
  addEventListener('focusin', (event) => {
    trail = event.composedPath().filter((target) => target instanceof Element);
  });
  new MutationObserver(() => {
    const [last] = trail;
    const isLost = last && (!last.isConnected || last.matches(':disabled'));
    if (isLost && [last, document.body].includes(document.activeElement!)) heir()?.focus();
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled'] });
}
