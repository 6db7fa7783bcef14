// The text over the game. All of it goes in as text, since a mod writes some of it.

const NOTICE_MS = 7000;
let noticeTimer: ReturnType<typeof setTimeout> | undefined;
let showsError = false;

/** An element of index.html. */
export function element<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Sets the text of elements, by id. */
export function show(texts: Record<string, unknown>): void {
  for (const [id, text] of Object.entries(texts)) {
    if (element(id).textContent !== String(text)) element(id).textContent = String(text);
  }
}

/** Shows news or an error for a few seconds. */
export function notify(news: unknown): void {
  showsError = news instanceof Error;
  show({ notice: news instanceof Error ? news.message : news });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => show({ notice: '' }), NOTICE_MS);
}

/** Takes an error off the screen, and leaves news. */
export function dismissError(): void {
  if (showsError) show({ notice: '' });
}

/** Lets a few words float up from a place on the screen. */
export function popUp(text: string, color: string, { x, y }: { x: number; y: number }): void {
  const label = Object.assign(document.createElement('div'), { className: 'pop-up', textContent: text });
  Object.assign(label.style, { color, left: `${x * 100}%`, top: `${y * 100}%` });
  label.addEventListener('animationend', () => label.remove());
  document.body.append(label);
}
