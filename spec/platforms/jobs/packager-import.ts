// Art is imported on the Storage Packager's own page.
import { openStorage } from 'jade-vfs';
import { until } from '../../support/portable.js';
import { same } from './checks.js';
import { userOf } from './packager.js';

export const PACKAGER_IMPORT = {
  async 'imports sprites in the Packager, shows them with their page, and builds it'({ shared, platform }) {
    const src = await (await fetch('/packager', { method: 'POST' })).text();
    const frame = Object.assign(document.createElement('iframe'), { src, width: 1000, height: 700 });
    const user = userOf(document.body.appendChild(frame));
    await user.press(/^Open…/);
    await user.find('[role=option]', /^sprites$/);
    await user.type(/^Name or path/, 'sprites');
    await user.press(/^Open$/);
    (await user.find('[role=row] bdi', /^hero\.png$/)).click();
    await user.press(/^Import Sprites as atlases…$/);
    await user.type(/^Files that match/, '*.png');
    await user.press(/^Apply$/);

    await user.find('[role=row] .chip', /^source$/);
    await user.press(/\.webp$/);
    await user.press(/^hero\.png$/);
    await until(() => frame.contentDocument.querySelector('img[alt="hero.png"]')?.naturalWidth === 4);

    await user.press(/^Build…$/);
    await user.type(/^Save as/, `${platform}/sprites.jpak`);
    await user.press(/^Build$/);
    await user.find('dialog h2', /^Archive built$/);
    const archive = await openStorage(`${shared}${platform}/sprites.jpak`);
    const [sheet, ...others] = archive.getFiles('', { recurse: true }).sort();
    same(others, [sheet.replace(/json$/, 'webp')], 'The files beside the sheet');
    const { frames } = JSON.parse(await archive.readFile(sheet, 'utf8'));
    same(Object.keys(frames), ['foe.png', 'hero.png'], 'The sprites');
  },
};
