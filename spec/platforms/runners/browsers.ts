// Chromium, Firefox and WebKit, with no driver: one keeps Firefox's workers alive, and gives WebKit no lasting storage.
// The pages are on 127.0.0.1, and whatever else the browsers would fetch is turned off.
import { QUIET_CHROMIUM, findProgram } from '../../support/browser.js';
import { tempFolder, writeTree } from '../../support/trees.js';
import { startHost } from './host.js';
import { startProgram, unlessHung } from './processes.js';

const FIREFOX_SETTINGS = {
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'app.update.disabledForTesting': true,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'toolkit.telemetry.enabled': false,
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'browser.newtabpage.enabled': false,
  // A first start, and one after a kill, show the page and nothing else.
  'browser.preonboarding.enabled': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'browser.sessionstore.resume_from_crash': false,
  'toolkit.startup.max_resumed_crashes': -1,
  // For a thumbnail it would load a job's page a second time, with empty storage.
  'browser.pagethumbnails.capturing_disabled': true,
  'media.autoplay.default': 0,
};

function browser(needs, lineFor, signal = 'SIGKILL') {
  let home, program, waitingAt;
  async function quit() {
    await program?.stop(signal);
    program = undefined;
  }

  /** Sends the page that waits on to this host, or starts the browser there. */
  async function visit(host, task) {
    const [ending, url] = [host.offer(task), `${host.origin}/index.html`];
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, NO_AT_BRIDGE: '1' };
    if (program) waitingAt.sendOn(url);
    else program = startProgram(lineFor(home, url), { env });
    const text = await unlessHung(Promise.race([ending, program.ended.then(() => 'The browser ended.')]));
    if (text !== 'Done.')
      throw new Error(`${text}\n\nThe end of the browser's log:\n${program.output().slice(-1000)}`);
  }

  return {
    needs,
    start: () => void (home = tempFolder()),
    /** Between the steps of a job the browser is killed, so only what it has stored for good is left. */
    async run(task, stepCount, site) {
      const host = await startHost(site);
      try {
        for (let step = 0; step < stepCount; step++) {
          if (step > 0) await quit();
          await visit(host, { ...task, step });
        }
      } catch (error) {
        await quit();
        throw error;
      } finally {
        await waitingAt?.close();
        waitingAt = host;
      }
    },
    stop: () => quit().then(() => waitingAt?.close()),
  };
}

export const BROWSERS = {
  chromium: browser(['chromium'], (home, url) => [
    findProgram('chromium'),
    ...QUIET_CHROMIUM,
    '--headless',
    '--no-sandbox',
    '--disable-dev-shm-usage',
    '--disable-breakpad',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    `--user-data-dir=${home}/profile`,
    url,
  ]),
  firefox: browser(['firefox'], (home, url) => {
    const lines = Object.entries(FIREFOX_SETTINGS).map(
      (pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`,
    );
    writeTree(home, { 'profile/user.js': lines.join('\n') });
    return [findProgram('firefox'), '--headless', '--no-remote', '--profile', `${home}/profile`, url];
  }),
  webkit: browser(
    ['MiniBrowser', 'xvfb-run', 'dbus-run-session'],
    (_, url) => [
      ...['xvfb-run', '--auto-servernum', 'dbus-run-session', '--'],
      ...[findProgram('MiniBrowser'), '--autoplay-policy=allow', url],
    ],
    // This ends WebKit just as abruptly, and lets the display remove its lock.
    'SIGTERM',
  ),
};
