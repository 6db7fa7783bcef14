import { render } from 'preact';
import { start } from './actions.js';
import { App } from './app.js';
import { keepFocus } from './keeping-focus.js';
import { rememberPlace, restoreTheme } from './remembering.js';
import { handleShortcut } from './shortcuts.js';

addEventListener('keydown', handleShortcut);
addEventListener('pagehide', rememberPlace);
restoreTheme();
keepFocus();
render(<App />, document.getElementById('app')!);
void start();
