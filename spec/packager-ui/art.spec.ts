import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, pack } from '../../index.js';
import { PROJECT_ROOT, describeInBrowser } from '../support/browser.js';
import { ROBOT, qubicleOf } from '../support/qubicle.js';
import { noise, readTree, tempFolder, until, writeTree } from '../support/trees.js';
import { ddsOf, doomPictureOf, doomSoundOf, plainDdsOf, tgaOf, wadOf } from './art-files.js';
import { usePackagerPage } from './running-packager.js';

const [RED, BLUE, CLEAR] = ['255,0,0,255', '0,0,255,255', '0,0,0,0'];
const FONTS = [
  '/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf',
  'C:/Windows/Fonts/arial.ttf',
  '/System/Library/Fonts/Geneva.ttf',
];

/** Each pixel of a canvas, as text. */
const pixelsOf = (canvas) =>
  canvas.evaluate((element) => {
    const { data } = element.getContext('2d').getImageData(0, 0, element.width, element.height);
    return data.join().match(/\d+,\d+,\d+,\d+/g);
  });

describeInBrowser('art in the Storage Packager', () => {
  const visit = usePackagerPage();

  async function gallery(root, source) {
    const { page, user } = await visit(root, source);
    const details = page.getByLabel('Details');
    const pixels = (name) =>
      user
        .row(name)
        .click()
        .then(() => pixelsOf(details.getByRole('img', { name })));
    const says = (name, text) =>
      user
        .row(name)
        .click()
        .then(() => details.getByText(text).waitFor());
    return { page, user, details, pixels, says };
  }

  test('TGA and DDS have their pixels, and what cannot be shown says why', async () => {
    const redAboveBlue = [0, 0xf8, 0x1f, 0, 0, 0, 0x55, 0x55];
    const root = tempFolder({
      'plain.tga': tgaOf(2, 1, 2, 24, [255, 0, 0, 0, 0, 255]),
      'runs.tga': tgaOf(10, 3, 1, 32, [0x81, 0, 0, 255, 255, 0, 0, 0, 0, 0]),
      '16.tga': tgaOf(2, 2, 1, 16, [0, 0xfc, 0, 0], 1),
      'rgba.dds': plainDdsOf([0xff, 0xff00, 0xff0000, 0xff000000], [255, 0, 0, 255, 0, 0, 0, 0]),
      'bgrx.dds': plainDdsOf([0xff0000, 0xff00, 0xff], [255, 0, 0, 0]),
      'cut.tga': tgaOf(10, 900, 900, 24, [0x81, 0, 0, 255]),
      'huge.tga': tgaOf(10, 65_535, 65_535, 24, noise(99)),
      'odd.dds': ddsOf('DXT1', 2, 3, redAboveBlue),
      'cut.dds': ddsOf('DXT5', 64, 64, redAboveBlue),
      'normals.dds': ddsOf('ATI2', 4, 4, noise(16)),
      'noise.png': noise(99),
      'noise.ttf': noise(99),
      'old.pcx': noise(99),
    });
    const { pixels, says } = await gallery(root, '.');
    expect(await pixels('plain.tga')).toEqual([RED, BLUE]);
    expect(await pixels('runs.tga')).toEqual([RED, RED, CLEAR]);
    expect(await pixels('odd.dds')).toEqual([RED, RED, RED, RED, BLUE, BLUE]);
    expect(await pixels('16.tga')).toEqual(['248,0,0,255', CLEAR]);
    expect(await pixels('rgba.dds')).toEqual([RED, CLEAR]);
    expect(await pixels('bgrx.dds')).toEqual([BLUE]);
    await says('cut.tga', 'cut short');
    await says('huge.tga', 'too large');
    await says('cut.dds', 'cut short');
    await says('normals.dds', 'only DXT1');
    await says('noise.png', 'It is damaged');
    await says('old.pcx', 'cannot show .pcx');
    await says('noise.ttf', 'It is damaged');
  });

  test('a thumbnail and the open preview follow their palette', async () => {
    const root = tempFolder({ IMP: doomPictureOf(1, [[0, 0]]) });
    const { user, details, pixels } = await gallery(root, '.');
    await user.press('Show thumbnails');
    expect(await pixels('IMP')).toEqual(['0,0,0,255']);
    for (const colour of [RED, BLUE]) {
      writeTree(root, { PLAYPAL: Buffer.alloc(768, Buffer.from(colour.split(',').slice(0, 3).map(Number))) });
      for (const place of [details, user.row('IMP')])
        await until(async () => String(await pixelsOf(place.locator('canvas'))) === colour);
    }
  });

  test("Doom's pictures, flats and sounds are told by their bytes", async () => {
    const PLAYPAL = Buffer.concat([Buffer.from([0, 0, 0, 255, 0, 0, 0, 0, 255])], 768);
    const lumps = {
      PLAYPAL,
      TROOA1: doomPictureOf(2, [
        [0, 1, 2],
        [1, 1],
      ]),
      FLOOR1: Buffer.alloc(4096, 2),
      DSPISTOL: doomSoundOf(11_025, 22_050),
      DEHACKED: Buffer.from('Patch File'),
    };
    const { page, user, pixels, says } = await gallery(tempFolder({ 'a.wad': wadOf(lumps) }), 'a.wad');
    expect(await pixels('TROOA1')).toEqual([RED, CLEAR, BLUE, RED]);
    expect(await pixels('FLOOR1')).toEqual(Array(4096).fill(BLUE));
    await says('DEHACKED', 'Patch File');
    await user.row('DSPISTOL').click();
    await page.waitForFunction(() => document.querySelector('audio')?.duration === 2);
  });

  (FONTS.some(existsSync) ? test : test.skip)('a font is shown in its own letters', async () => {
    const { page, says } = await gallery(tempFolder({ 'a.ttf': readFileSync(FONTS.find(existsSync)) }), '.');
    await says('a.ttf', 'boxing wizards');
    const family = await page
      .getByText('boxing wizards')
      .evaluate((text) => getComputedStyle(text).fontFamily);
    expect(
      await page.evaluate(() => [...document.fonts].map((font) => `${font.family} ${font.status}`)),
    ).toEqual([`${family} loaded`]);
  });

  test('a voxel model is imported by a form, previewed, turned, and saved in the project', async () => {
    const gem = readFileSync(join(PROJECT_ROOT, 'demo/Base/Models/gem.mesh.lua'));
    const root = tempFolder({ 'art/robot.qb': qubicleOf(ROBOT), 'art/gem.mesh.lua': gem });
    const { page, user, details, says } = await gallery(root, 'art');
    await says('gem.mesh.lua', /\d+ triangles/);
    await user.row('robot.qb').click();
    await user.press('Import Qubicle voxel models…');
    await page.getByLabel('Matrices').fill('Legs');
    await user.press('Apply');
    await page.getByText('has no matrix "Legs"').waitFor();
    await user.press('Build…');
    await user.press('Build');
    await page.getByText(/Nothing was built.*robot.qb/).waitFor();
    await user.press('Cancel');

    await user.tab('Import');
    await user.press('Edit');
    await page.getByLabel('Matrices').fill('Body');
    await page.getByLabel('Grid names').fill('{matrix}');
    await user.press('Apply');
    await user.press('Body.voxels');
    await details.getByText('44 triangles').waitFor();
    const canvas = details.getByRole('img', { name: 'Body.voxels' });
    const drawn = () => canvas.evaluate((element) => element.toDataURL());
    await until(async () => (await pixelsOf(canvas)).some((pixel) => /^[12]\d\d,0,0,255/.test(pixel)));
    const before = await drawn();
    await canvas.press('ArrowLeft');
    await until(async () => (await drawn()) !== before);

    await user.press('Delete');
    await page.getByText('is made from “robot.qb”').waitFor();
    await user.press('Close');
    await user.press('Save project');
    await user.answer('Save project', 'game');
    await page.getByText('Saved game.json').waitFor();
    expect(JSON.parse(readTree(root)['game.json']).imports).toEqual([
      {
        type: 'qubicle',
        pattern: ['/robot.qb'],
        options: { palette: '{file}', grid: '{matrix}', matrices: 'Body' },
      },
    ]);
  });

  test('of 10,000 thumbnails only those in sight are made', async () => {
    const root = tempFolder();
    const files = Array.from({ length: 10_000 }, (_, number) => [
      `${number}.tga`,
      tgaOf(2, 1, 1, 24, [0, number >> 8, number & 255]),
    ]);
    await pack(new MemorySource(Object.fromEntries(files)), join(root, 'a.jpak'), { filters: [] });
    const { page, user } = await gallery(root, 'a.jpak');
    let requests = 0;
    page.context().on('request', (request) => (requests += Number(request.url().includes('file?'))));
    await user.press('Show thumbnails');
    expect(await pixelsOf(user.row('7.tga').locator('canvas'))).toEqual(['7,0,0,255']);
    await page.getByRole('grid').press('End');
    expect(await pixelsOf(user.row('9999.tga').locator('canvas'))).toEqual(['15,39,0,255']);
    await page.keyboard.press('ArrowLeft');
    await page.getByLabel('Details').getByRole('heading', { name: '9998.tga' }).waitFor();
    expect(await page.getByRole('row').count()).toBeLessThan(100);
    expect(requests).toBeGreaterThan(2);
    expect(requests).toBeLessThan(200);
  });
});
