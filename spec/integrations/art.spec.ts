import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { createRequestHandler, openProject } from '../../index.js';
import art from '../../integrations/art/index.js';
import { assetPathType } from '../../packer/asset-paths.js';
import { PROJECT_ROOT } from '../support/browser.js';
import { failureOf, noise, tempFolder, writeTree } from '../support/trees.js';
import { lend, runIn } from '../support/vite.js';
import { noisePng } from './engines/art.js';
import { spritePng } from './engines/atlas-site.js';

beforeEach(() => (process.env.JADE_VFS_CACHE = tempFolder()));
afterAll(() => delete process.env.JADE_VFS_CACHE);

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((source) => source.close())));

async function imported(folder, ...imports) {
  const { source } = await openProject({ version: 1, inputs: [folder], imports }, { plugins: [art] });
  opened.push(source);
  return source;
}

const atlas = (options) => ({ type: 'atlas', options });
const allFiles = (source) => source.getFiles('', { recurse: true });
const looseIn = (source) => allFiles(source).filter((path) => !path.includes('_atlas/'));
const rgbaOf = (image) => image.toColourspace('srgb').ensureAlpha().raw().toBuffer();
/** What lies under full transparency is not seen. */
const visible = (pixels) => pixels.map((byte, at) => (pixels[at | 3] === 0 ? 0 : byte));
const flat = (side) => sharp({ create: { width: side, height: side, channels: 4, background: '#f80' } });

/** Each sprite, read as an engine would: its size, its pixels and its page. */
async function spritesIn(source) {
  const sprites = {};
  for (const path of allFiles(source).filter((file) => /_atlas\/.*json$/.test(file))) {
    const { frames, meta } = JSON.parse(await source.readFile(path, 'utf8'));
    const [folder] = path.split('_atlas/');
    const page = await source.readFile(`${folder}_atlas/${meta.image}`);
    for (const [name, { frame, spriteSourceSize: inner, sourceSize }] of Object.entries<never>(frames)) {
      const { x: left, y: top, w: width, h: height } = frame;
      const sides = {
        left: inner.x,
        top: inner.y,
        right: sourceSize.w - inner.x - width,
        bottom: sourceSize.h - inner.y - height,
      };
      const image = sharp(page)
        .ensureAlpha()
        .extract({ left, top, width, height })
        .extend({ ...sides, background: '#0000' });
      sprites[folder + name] = { pixels: visible(await rgbaOf(image)), frame, page: meta };
    }
  }
  return sprites;
}

const changedBetween = (before, after) =>
  allFiles(after).filter(
    (path) => !before.exists(path) || Buffer.compare(before.readFileSync(path), after.readFileSync(path)),
  );

async function manySprites(count) {
  const sprite = async (_, at) => [`units/${at}.png`, await spritePng(4 + (at % 9), 12 - (at % 7), at + 1)];
  return Object.fromEntries(await Promise.all(Array.from({ length: count }, sprite)));
}

describe('atlas', () => {
  test.each([{}, { trim: true }, { format: 'png', padding: 3, joinFolders: true }])(
    'with %j, each sprite has the size and the visible pixels of its file',
    async (options) => {
      const files = {
        'top.PNG': await spritePng(5, 9, 1),
        'units/framed.png': await spritePng(7, 3, 2, 4),
        'units/empty.png': await sharp(Buffer.alloc(36), { raw: { width: 3, height: 3, channels: 4 } })
          .png()
          .toBuffer(),
        'units/elves/grey.png': noisePng({ kind: 4 }),
        'units/elves/opaque.png': noisePng({ kind: 2 }),
        'units/elves/__proto__ é.png': noisePng({ kind: 3, more: { PLTE: noise(768), tRNS: noise(256, 2) } }),
      };
      const source = await imported(tempFolder(files), atlas(options));
      const sprites = await spritesIn(source);
      expect([Object.keys(sprites).sort(), looseIn(source)]).toEqual([Object.keys(files).sort(), []]);
      for (const [path, bytes] of Object.entries(files))
        expect([path, sprites[path].pixels]).toEqual([path, visible(await rgbaOf(sharp(bytes)))]);
      expect(sprites['units/framed.png'].frame.w).toBe(options.trim ? 7 + 2 : 7 + 12);
      expect(allFiles(source)).toHaveLength(options.joinFolders ? 2 : 6);
    },
  );

  test('no page is larger than asked, and a clean build gives the same bytes', async () => {
    const folder = tempFolder(await manySprites(60));
    const first = await imported(folder, atlas({ pageSize: 48 }));
    const sides = Object.values<never>(await spritesIn(first)).flatMap(({ page }) => [
      page.size.w,
      page.size.h,
    ]);
    expect([sides.length, Math.max(...sides) <= 48]).toEqual([120, true]);
    process.env.JADE_VFS_CACHE = tempFolder();
    expect(changedBetween(first, await imported(folder, atlas({ pageSize: 48 })))).toEqual([]);
  });

  test('a sprite that is repainted, resized or added changes one page', async () => {
    const folder = tempFolder(await manySprites(600));
    let before = await imported(folder, 'atlas');
    expect(allFiles(before).length).toBeGreaterThanOrEqual(6);
    for (const [path, bytes, changes] of [
      ['units/0.png', await spritePng(4, 12, 1000), ['webp']],
      ['units/300.png', await spritePng(40, 30, 1001), ['json', 'webp']],
      ['units/00.png', await spritePng(9, 9, 1002), ['json', 'webp']],
    ] as never) {
      writeTree(folder, { [path]: bytes });
      const after = await imported(folder, 'atlas');
      expect(changedBetween(before, after).map((file) => file.slice(-4))).toEqual(changes);
      before = after;
    }
  });

  test('what is too large for a page, or would look different on one, stays a file', async () => {
    const files = {
      'animated.png': noisePng({ more: { acTL: Buffer.from([0, 0, 0, 1, 0, 0, 0, 0]) } }),
      'deep.png': noisePng({ depth: 16 }),
      'gamma.png': noisePng({ more: { gAMA: Buffer.from([0, 1, 0, 0]) } }),
      'large.png': await spritePng(29, 2, 1),
      'photo.png': await flat(4).jpeg().toBuffer(),
      'profile.png': await flat(4).withIccProfile('p3').png().toBuffer(),
    };
    const folder = tempFolder({ ...files, 'fits.png': await spritePng(28, 28, 1) });
    const source = await imported(folder, atlas({ pageSize: 32 }));
    expect(looseIn(source)).toEqual(Object.keys(files));
  });

  test('other readers are told of the atlas, and typed paths name the sprite', async () => {
    const source = await imported(tempFolder({ 'units/hero.png': noisePng(), 'a.txt': '' }), 'atlas');
    await expect(source.readFile('units/hero.png')).rejects.toThrow('in the atlas "units/_atlas"');
    const response = await createRequestHandler(source)(new Request('http://localhost/units/hero.png'));
    expect([response.status, await response.text()]).toEqual([404, expect.stringContaining('units/_atlas')]);
    expect(assetPathType(source).match(/".*"/g)).toEqual(['"a.txt"', '"units/hero.png"']);
  });
});

describe('webp', () => {
  test('a file keeps its path and every pixel, and stays a PNG where that is smaller or shows more', async () => {
    const hidden = Buffer.alloc(64 * 64 * 4, Buffer.from([9, 8, 7, 0, 1, 2, 3, 128]));
    const files = {
      'sheet.png': await sharp(hidden, { raw: { width: 64, height: 64, channels: 4 } })
        .png()
        .toBuffer(),
      'sheet.json': '{ "meta": { "image": "sheet.png" } }',
      'deep.png': noisePng({ depth: 16 }),
      'tight.png': await sharp(noise(64 * 64), { raw: { width: 64, height: 64, channels: 1 } })
        .toColourspace('b-w')
        .png()
        .toBuffer(),
    };
    const source = await imported(tempFolder(files), 'webp');
    expect(allFiles(source)).toEqual(Object.keys(files).sort());
    const sheet = sharp(await source.readFile('sheet.png'));
    expect([(await sheet.metadata()).format, await rgbaOf(sheet)]).toEqual(['webp', hidden]);
    expect(Buffer.from(await source.readFile('deep.png'))).toEqual(files['deep.png']);
    expect(source.stat('tight.png').size).toBeLessThanOrEqual(files['tight.png'].length);
    const lossy = await imported(tempFolder({ 'dot.png': noisePng({ side: 1 }) }), {
      type: 'webp',
      options: { quality: 100 },
    });
    expect(Buffer.from(await lossy.readFile('dot.png'))).toEqual(noisePng({ side: 1 }));
  });

  test('it renames on request, and takes what an atlas has left', async () => {
    const folder = tempFolder({ 'large.png': await flat(64).png().toBuffer(), 'small.png': noisePng() });
    const source = await imported(folder, atlas({ pageSize: 32 }), {
      type: 'webp',
      options: { rename: true },
    });
    expect(looseIn(source)).toEqual(['large.webp']);
  });
});

test.each(['atlas', 'webp'])('%s names every image that is damaged or huge', async (type) => {
  const whole = noisePng({ side: 64 });
  const huge = Buffer.from(whole).fill(Buffer.from([0, 1, 0, 0]), 16, 24);
  const broken = {
    'cut.png': whole.subarray(0, 5000),
    'empty.png': '',
    'flipped.png': Buffer.from(whole).fill(0xff, 43, 46),
    'huge.png': huge,
    'text.png': 'version https://git-lfs.github.com/spec/v1',
  };
  const error = await failureOf(() => imported(tempFolder({ ...broken, 'good.png': whole }), type));
  expect(error.code).toBe('ERR_VFS_IMPORT');
  expect(error.message.match(/\w+\.png/g).sort()).toEqual(Object.keys(broken));
  expect(error.message).toContain('65536 × 65536');
});

test('without its peers, it says what to install', async () => {
  const project = tempFolder({ 'art/a.png': noisePng(), 'art/b.png': noisePng() });
  const copy = join(project, 'node_modules/jade-vfs');
  mkdirSync(copy, { recursive: true });
  for (const name of ['package.json', 'dist/esm'])
    cpSync(join(PROJECT_ROOT, name), join(copy, name), { recursive: true });
  lend(project, Object.keys(JSON.parse(readFileSync(join(copy, 'package.json'), 'utf8')).dependencies));
  writeFileSync(join(project, 'game.json'), '{ "version": 1, "inputs": ["art"], "imports": ["atlas"] }');
  const command = [
    join(copy, 'dist/esm/cli/bin.js'),
    'pack',
    'game.json',
    '-o',
    'a.jpak',
    '--plugin',
    'jade-vfs/art',
  ];
  const { status, log } = await runIn(project, command, { NODE_PATH: '' });
  expect([status, log.match(/npm install --save-dev sharp potpack/g)?.length]).toEqual([1, 1]);
});
