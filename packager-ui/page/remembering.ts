// What outlasts a reload: the theme in every tab, and the user's place in this one.
import type { WorkState } from '../server/protocol.js';
import { state, update } from './store.js';

const { dataset } = document.documentElement;

export function switchTheme(): void {
  const isDark = dataset.theme
    ? dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  localStorage.setItem('theme', (dataset.theme = isDark ? 'light' : 'dark'));
}

export function restoreTheme(): void {
  const theme = localStorage.getItem('theme');
  if (theme) dataset.theme = theme;
}

export function rememberPlace(): void {
  const { work, tab, folder, showsThumbnails } = state;
  const { older, newer } = state.comparison;
  sessionStorage.setItem(
    'place',
    JSON.stringify({ id: work?.id, tab, folder, showsThumbnails, comparison: { older, newer } }),
  );
}

export function restorePlace(work: WorkState): void {
  const { id, ...place } = JSON.parse(sessionStorage.getItem('place') ?? '{}');
  if (id === work.id) update(place);
}
