// While the game is played: fetches the rest of it for offline play, and offers each new release.
import { checkForUpdate } from 'jade-vfs';

const CHECK_EVERY_MS = 15 * 60 * 1000;
const [bar, status, restart] = ['progress', '[role=status]', 'button'].map((it) =>
  document.querySelector(it),
);

/** Shows the bar for as long as `download` takes. */
export async function withBar(download) {
  bar.hidden = false;
  try {
    await download(({ loaded, total }) => Object.assign(bar, { max: total, value: loaded }));
  } finally {
    bar.hidden = true;
  }
}

async function offerUpdate(vfs) {
  const update = await checkForUpdate(vfs);
  if (!update) return;
  await withBar((onProgress) => update.download({ onProgress }));
  status.textContent = 'A new version is ready.';
  restart.onclick = () => update.apply(); // This reloads the page, so save the game first.
  restart.hidden = false;
}

async function getReadyForOffline(vfs) {
  await withBar((onProgress) => vfs.prefetch('**', { onProgress }));
  if (!navigator.serviceWorker || (await vfs.downloadSize('**')) > 0) return;
  navigator.serviceWorker.ready.then(() => (status.textContent ||= 'Ready to play offline.'));
}

export async function stayCurrent(vfs) {
  for (;;) {
    // Each fails without a connection. The game plays on, and tries again later.
    await getReadyForOffline(vfs).catch(console.info);
    await offerUpdate(vfs).catch(console.info);
    await new Promise((resolve) => {
      setTimeout(resolve, CHECK_EVERY_MS);
      addEventListener('online', resolve, { once: true });
    });
  }
}
