/* global jade */
import { bundleForBrowser, describeWithNginx, useBrowser } from '../support/browser.js';
import { useSite } from '../support/site.js';

describeWithNginx('serveThroughWorker', () => {
  const browser = useBrowser();
  const site = useSite();

  /** Serves a file `a.txt` with this text. Gives the URL, or the error. */
  const serve = (page, text, options = {}) =>
    page.evaluate(
      async ([text, options]) => {
        const source = new jade.MemorySource({ 'a.txt': text, 'long.bin': new Uint8Array(5e6).fill(7) });
        try {
          window.served = await jade.serveThroughWorker(source, { worker: 'jade-vfs-worker.js', ...options });
          return window.served.url;
        } catch (error) {
          return `${error.code}: ${error.message}`;
        }
      },
      [text, options],
    );
  const textAt = (page, url = 'vfs/a.txt') =>
    page.evaluate(
      (url) => fetch(url).then((response) => (response.ok ? response.text() : response.status)),
      url,
    );

  test('serves on a first visit, after the worker was stopped, and after a forced reload', async () => {
    const page = await browser.newPage(site.url);
    expect(await serve(page, 'first')).toBe(`${site.url}vfs/`);
    expect([await textAt(page), await textAt(page, 'vfs/missing')]).toEqual(['first', 404]);

    const tools = await page.context().newCDPSession(page);
    await tools.send('ServiceWorker.enable');
    const stopped = new Promise((resolve) =>
      tools.on('ServiceWorker.workerVersionUpdated', ({ versions }) => {
        if (versions[0]?.runningStatus === 'stopped') resolve();
      }),
    );
    await Promise.all([tools.send('ServiceWorker.stopAllWorkers'), stopped]);
    expect(await textAt(page)).toBe('first');

    await Promise.all([page.waitForEvent('load'), tools.send('Page.reload', { ignoreCache: true })]);
    expect(await page.evaluate('navigator.serviceWorker.controller')).toBeNull();
    await serve(page, 'again');
    expect(await textAt(page)).toBe('again');
  });

  test('a long body arrives whole', async () => {
    const page = await browser.newPage(site.url);
    await serve(page, '');
    expect(await textAt(page, 'vfs/long.bin').then((text) => text === '\x07'.repeat(5e6))).toBe(true);
  });

  test('each tab gets its own files, and the network answers once none serves', async () => {
    site.write({ 'vfs/a.txt': 'network' });
    const first = await browser.newPage(site.url);
    const second = await first.context().newPage();
    await second.goto(site.url);
    await serve(first, 'one');
    await serve(second, 'two');
    expect([await textAt(first), await textAt(second)]).toEqual(['one', 'two']);
    await second.close();
    await first.evaluate('served.close()');
    expect(await textAt(first)).toBe('network');
  });

  test('requests do not wait for ever for a tab that has gone', async () => {
    site.write({ 'vfs/slow.bin': 'network' });
    const asking = await browser.newPage(site.url);
    const serving = await asking.context().newPage();
    await serving.goto(site.url);
    await serving.evaluate(async () => {
      const source = new jade.MemorySource({ 'slow.bin': 'a', 'long.bin': new Uint8Array(5e6) });
      window.reads = 0;
      const read = () => new Promise(() => window.reads++);
      source.openFound = ({ size }) => ({ size, read, async close() {} });
      await jade.serveThroughWorker(source, { worker: 'jade-vfs-worker.js' });
    });
    await asking.waitForFunction('navigator.serviceWorker.controller');
    const endings = Promise.all([
      textAt(asking, 'vfs/slow.bin'),
      textAt(asking, 'vfs/long.bin').catch(() => 'broken off'),
    ]);
    await serving.waitForFunction('reads >= 2');
    await serving.close();
    expect(await endings).toEqual(['network', 'broken off']);
  });

  describe('while it waits for the page', () => {
    /** A worker whose clock moves only on the message `tick`, which it answers with whether its timer runs. */
    const WORKER = `
      import { relayRequests } from 'jade-vfs/service-worker';
      let tick;
      self.setInterval = (callback) => ((tick = callback), 1);
      self.clearInterval = () => (tick = undefined);
      addEventListener('message', ({ data, ports }) => data === 'tick' && (tick?.(), ports[0].postMessage(Boolean(tick))));
      relayRequests();`;

    /** Lets so many periods pass while one request waits for its head and one for its body. Gives how they end. */
    async function endingsAfter(periods, { isFrozen }) {
      await bundleForBrowser(WORKER, site.folder, 'clock-worker');
      const page = await browser.newPage(site.url);
      const wait = async ([periods, isFrozen]) => {
        const container = navigator.serviceWorker;
        const pings = [];
        container.addEventListener('message', (event) => {
          if (typeof event.data !== 'string') return;
          pings.push(event.data);
          if (isFrozen) event.stopImmediatePropagation();
        });
        const source = new jade.MemorySource({ 'short.bin': 'a', 'long.bin': new Uint8Array(5e6) });
        const [bothAsked, released] = [Promise.withResolvers(), Promise.withResolvers()];
        let reads = 0;
        async function read(_, length) {
          if (++reads === 2) bothAsked.resolve();
          return released.promise.then(() => new Uint8Array(length));
        }
        source.openFound = ({ size }) => ({ size, read, async close() {} });
        await jade.serveThroughWorker(source, { worker: 'clock-worker.js' });
        window.tick = () =>
          new Promise((resolve) => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = ({ data }) => resolve(data);
            container.controller.postMessage('tick', [port2]);
          });
        const sizeOf = async (name) => (await (await fetch(`vfs/${name}`)).arrayBuffer()).byteLength;
        const endings = ['short.bin', 'long.bin'].map((name) => sizeOf(name).catch(() => 'an error'));
        await bothAsked.promise;
        for (let period = 0; period < periods; period++) {
          const earlier = pings.length;
          await window.tick();
          while (!isFrozen && pings.length === earlier) await new Promise((resolve) => setTimeout(resolve));
        }
        if (!isFrozen) released.resolve();
        return Promise.all(endings);
      };
      const endings = await page.evaluate(wait, [periods, isFrozen]);
      // With nothing under way, the browser may stop the worker.
      while (await page.evaluate('tick()'));
      return endings;
    }

    test('the worker is sent an event in each period, however long that takes', async () => {
      expect(await endingsAfter(30, { isFrozen: false })).toEqual([1, 5e6]);
    });

    test('a page that is frozen gets errors before Firefox would cut its files short', async () => {
      expect(await endingsAfter(10, { isFrozen: true })).toEqual(['an error', 'an error']);
    });
  });

  test("a game's own worker relays its own prefix, and sources lie below that", async () => {
    const script = `import { relayRequests } from 'jade-vfs/service-worker'; relayRequests({ prefix: 'assets' });`;
    await bundleForBrowser(script, site.folder, 'own-worker');
    const page = await browser.newPage(site.url);
    const worker = 'own-worker.js';
    await serve(page, 'outer', { worker });
    await serve(page, 'inner', { worker, prefix: 'assets/my mod' });
    expect([await textAt(page, 'assets/a.txt'), await textAt(page, 'assets/my mod/a.txt')]).toEqual([
      'outer',
      'inner',
    ]);
    expect(await serve(page, '', { worker })).toMatch(/^EINVAL.*already/);
    expect(await serve(page, '', { worker, prefix: 'vfs/' })).toMatch(/^EINVAL.*relays/);
  });

  test('a nearer worker that would keep the page is explained', async () => {
    site.write({ 'other.js': '' });
    const page = await browser.newPage(`${site.url}index.html`);
    await page.evaluate(`navigator.serviceWorker.register('other.js', { scope: 'index' }).then(() => {})`);
    expect(await serve(page, '')).toMatch(/^EINVAL: Another Service Worker/);
  });

  test('a script that is missing or out of reach is explained', async () => {
    site.write({ 'deep/worker.js': '' });
    const page = await browser.newPage(site.url);
    expect(await serve(page, '', { worker: 'missing.js' })).toMatch(/^ERR_VFS_UNSUPPORTED.*404/);
    expect(await serve(page, '', { worker: 'deep/worker.js' })).toMatch(/^EINVAL.*beside the page/);
  });
});
