import { render } from 'preact';
import { start } from './actions.js';
import { App } from './app.js';
import { handleShortcut } from './shortcuts.js';
import { state } from './store.js';

addEventListener('keydown', handleShortcut);
addEventListener('beforeunload', (event) => state.work?.unsaved && event.preventDefault());
render(<App />, document.getElementById('app')!);
void start();
