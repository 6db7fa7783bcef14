// The Storage Packager's own page, in a frame, worked by its labels.
import { openStorage } from 'jade-vfs';
import { until } from '../../support/portable.js';
import { holds } from './checks.js';
import { FIRST, PASSWORD } from './game.js';

export function userOf(frame) {
  /** The last control with such a label, once there is one. */
  async function find(selector, label) {
    const look = () =>
      [...frame.contentDocument.querySelectorAll(selector)].findLast((element) =>
        label.test((element.ariaLabel ?? element.textContent).trim()),
      );
    await until(look).catch(() => {
      throw new Error(`There is no ${label} in: ${frame.contentDocument.body.innerText}`);
    });
    return look();
  }
  /** The page draws a change in a later turn. */
  const drawn = () => new Promise((resolve) => setTimeout(resolve));
  return {
    find,
    press: async (label) => drawn((await find('button:enabled, label.check', label)).click()),
    async type(label, value) {
      const input = Object.assign((await find('label', label)).control, { value });
      for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
      await drawn();
    },
  };
}

export const PACKAGER = {
  async 'opens a folder in the Packager, builds it, and publishes it'({ shared, platform }) {
    const src = await (await fetch('/packager', { method: 'POST' })).text();
    const frame = Object.assign(document.createElement('iframe'), { src, width: 1000, height: 700 });
    const user = userOf(document.body.appendChild(frame));
    await user.press(/^Open…/);
    await user.find('[role=option]', /^assets$/);
    await user.type(/^Name or path/, 'assets');
    await user.press(/^Open$/);
    await user.find('[role=row] bdi', /^old\.txt$/);

    await user.press(/^Build…$/);
    await user.type(/^Save as/, `${platform}/built.jpak`);
    await user.press(/^Encrypt names/);
    await user.type(/^Password or key/, PASSWORD);
    await user.type(/^Repeat it/, PASSWORD);
    await user.press(/^Build$/);
    await user.find('dialog h2', /^Archive built$/);
    await holds(await openStorage(`${shared}${platform}/built.jpak`, { secret: PASSWORD }), FIRST);
    await user.press(/^Done$/);

    await user.press(/^Build…$/);
    await user.type(/^Save as/, `${platform}/site/game.jpak`);
    await user.type(/^Split for a host/, 'Cloudflare Pages');
    await user.type(/^Release number/, '1');
    await user.press(/^New key…$/);
    await user.find('[role=option]', /^assets$/);
    await user.type(/^Name or path/, `${platform}.key`);
    await user.press(/^Create$/);
    await user.find('dialog h2', /^Your public key$/);
    const [publicKey] = /ed25519-public:\w{64}/.exec(frame.contentDocument.body.textContent);
    await user.press(/^Done$/);
    await until(async () => (await user.find('label', /^Signing key/)).control.value);
    await user.press(/^Build$/);
    await user.find('dialog p', /It is release 1\. It is signed/);
    await holds(
      await openStorage(`${shared}${platform}/site/game.jpak`, { secret: PASSWORD, publicKey }),
      FIRST,
    );
  },
};
