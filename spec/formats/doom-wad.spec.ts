import { openStorage } from '../../index.js';
import { wadOf } from '../support/foreign-archives.js';
import { contentsOf, failureOf } from '../support/trees.js';

const filesOf = async (...lumps) => contentsOf(await openStorage(wadOf(lumps)));

describe('a Doom WAD', () => {
  test.each(['IWAD', 'PWAD'])('is told by %s', async (signature) => {
    const wad = await openStorage(wadOf([['PLAYPAL', 'colours']], signature));
    expect([wad.info.format, await wad.readFile('playpal', 'utf8')]).toEqual(['wad', 'colours']);
  });

  test("puts a map's lumps under its name, whatever that is, and others at the root", async () => {
    expect(
      await filesOf(
        ['E1M1'],
        ['THINGS', '1'],
        ['BLOCKMAP', '2'],
        ['CASTLE'],
        ['THINGS', '3'],
        ['BEHAVIOR', '4'],
        ['S_START'],
        ['DEMO1', '5'],
      ),
    ).toEqual({
      'E1M1/THINGS': '1',
      'E1M1/BLOCKMAP': '2',
      'CASTLE/THINGS': '3',
      'CASTLE/BEHAVIOR': '4',
      S_START: '',
      DEMO1: '5',
    });
  });

  test('knows text maps, GL nodes and markers that hold scripts', async () => {
    expect(
      await filesOf(
        ['MAP01', 'script'],
        ['TEXTMAP', '1'],
        ['ANYTHING', '2'],
        ['ENDMAP'],
        ['GL_MAP02'],
        ['GL_VERT', '3'],
        ['LAST'],
      ),
    ).toEqual({
      'MAP01/MAP01': 'script',
      'MAP01/TEXTMAP': '1',
      'MAP01/ANYTHING': '2',
      'MAP01/ENDMAP': '',
      'GL_MAP02/GL_VERT': '3',
      LAST: '',
    });
  });

  test('lets the last of a name win in any case, and a map replace another whole', async () => {
    expect(
      await filesOf(
        ['demo', 'old'],
        ['MAP01'],
        ['THINGS', 'old'],
        ['REJECT', 'old'],
        ['MAP01'],
        ['THINGS', 'new'],
        ['DEMO', 'new'],
      ),
    ).toEqual({ DEMO: 'new', 'MAP01/THINGS': 'new' });
  });

  test('turns a backslash into ^, and ignores rubbish after a name', async () => {
    expect(await filesOf(['VILE\\1', 'a'], ['AB\0JUNK', 'b'], ['EIGHTCHR', 'c'])).toEqual({
      'VILE^1': 'a',
      AB: 'b',
      EIGHTCHR: 'c',
    });
  });

  test('is damaged if it is cut short, and held to the limits', async () => {
    const bytes = wadOf([['A'], ['B']]);
    expect((await failureOf(() => openStorage(bytes.subarray(0, -1)))).code).toBe('ERR_VFS_CORRUPT');
    expect((await failureOf(() => openStorage(bytes, { limits: { indexSize: 31 } }))).code).toBe(
      'ERR_VFS_LIMIT',
    );
  });
});
