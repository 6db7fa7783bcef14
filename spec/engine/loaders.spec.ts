import { MemorySource } from 'jade-vfs';
import { Assets } from 'jade-vfs/engine';
import { failureOf } from '../support/trees.js';

const load = async (path, data) => (await new Assets(new MemorySource({ [path]: data })).load(path)).value;
const faultOf = async (path, data) => (await failureOf(() => load(path, data))).message;
const TRIANGLE = 'vertices = { 0, 0, 0,  1, 0, 0,  0, -1.5, 0x10 }';

describe.each([
  ['a byte-order mark', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['Windows-1252', (text) => Buffer.from(text.replace('€', '\x80'), 'latin1')],
])('saved with %s', (_, save) => {
  test('text, JSON, INI and meshes read the same', async () => {
    expect(await load('a.txt', save('é\n€\n'))).toBe('é\n€\n');
    expect(await load('a.json', save('{\n"é": "€"}'))).toEqual({ é: '€' });
    expect(await load('a.ini', save('[é]\nsign = €\n'))).toEqual({ é: { sign: '€' } });
    const mesh = await load('a.mesh.lua', save(`-- é\nreturn { ${TRIANGLE}, indices = { 0, 1, 2 } }`));
    expect([...mesh.indices]).toEqual([0, 1, 2]);
  });
});

test.each([
  ['{\n"a": 1,\n}', 'a.json:3: The JSON is not valid at `}`. Remove the comma'],
  ['{\n"a": [1, {}, "x\\n"]\n"b": 2}', 'a.json:3: The JSON is not valid at `"b": 2}`'],
  ['[\n// note\n]', 'a.json:2: JSON has no comments'],
  ['{"a":\n"C:\\games"}', 'a.json:2: '],
  ['[1]\n\nx', 'a.json:3: '],
  ['', 'a.json:1: The JSON ends too early'],
])('bad JSON names its line: %j', async (text, message) => {
  expect(await faultOf('a.json', text)).toContain(message);
});

test('INI is read as people type it', async () => {
  const lines = [
    'top = 1',
    '  [look]  ; indented',
    'sky = #ff8800 ; orange',
    'sea=#08f # blue',
    'page = index.html#top;2',
    'empty = ; nothing',
    'title = "a ; b" ; quoted',
    String.raw`folder = "C:\new"`,
    String.raw`share = \\server\games`,
    'shadows = false',
    'fullscreen',
    '# a comment',
    '[look.fog]',
    'steps[] = 1',
    'steps[] = 2',
  ];
  expect(await load('a.ini', lines.join('\n'))).toEqual({
    top: '1',
    look: {
      sky: '#ff8800',
      sea: '#08f',
      page: 'index.html#top;2',
      empty: '',
      title: 'a ; b',
      folder: 'C:\\new',
      share: '\\\\server\\games',
      shadows: false,
      fullscreen: true,
      fog: { steps: ['1', '2'] },
    },
  });
});

test('INI booleans may have any letter case, outside quotes', async () => {
  const text = 'a = False\nb = TRUE ; on\nc[] = fAlSe\nd = "False"\ne = Falsetto';
  expect(await load('a.ini', text)).toEqual({ a: false, b: true, c: [false], d: 'False', e: 'Falsetto' });
});

test.each(['[look', 'speed: 3', '= 3'])('an INI line such as %j is refused by number', async (line) => {
  expect(await faultOf('a.ini', `a = 1\n\n${line}`)).toContain(`a.ini:3: \`${line}\``);
});

test.each(['[a]', '[a.b]'])('an INI section %s that would replace a key is refused', async (line) => {
  expect(await faultOf('a.ini', `a = 1\n${line}\nc = 2`)).toContain(`a.ini:2: ${line} has the name of a key`);
});

describe('meshes', () => {
  test('lists become typed arrays under the same names', async () => {
    const extras =
      'colors = { 1,0,0, 0,1,0, 0,0,1 }; uvs = { 0,0, 1,0, .5,1e0, }, winding = "CW", name = "é"';
    expect(await load('a.mesh.lua', `return { ${TRIANGLE}, ["indices"] = { 2, 1, 0 }, ${extras} }`)).toEqual({
      vertices: Float32Array.of(0, 0, 0, 1, 0, 0, 0, -1.5, 16),
      indices: Uint16Array.of(2, 1, 0),
      colors: Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1),
      uvs: Float32Array.of(0, 0, 1, 0, 0.5, 1),
      winding: 'cw',
    });
  });

  test('indices past 16 bits are kept', async () => {
    const text = `return { vertices = { ${'0,0,0,'.repeat(65_537)} }, indices = { 0, 1, 65536 } }`;
    const { indices, winding } = await load('a.mesh.lua', text);
    expect([indices, winding]).toEqual([Uint32Array.of(0, 1, 65_536), 'ccw']);
  });

  test.each([
    ['indices = { 0,\n1,\n3 }', '5: The index 3 is out of range: there are 3 vertices'],
    ['indices = { 0, 1, -1 }', '3: The index -1 is out of range'],
    ['indices = { 0, 1, 1.5 }', '3: The index 1.5 is not a whole number'],
    ['indices = { 0, 1 }', '3: "indices" has 2 numbers'],
    ['indices = { { 0, 1, 2 } }', '3: "indices" must be a flat list'],
    ['indices = { 0, 1 2 }', '3: Syntax error'],
    ['indices = {}, \nuvs = { 0, 0 }', '4: "uvs" has 2 numbers, but 3 vertices need 6'],
    ['indices = {}, colors = { 1 }', '3: "colors" has 1 numbers, but 3 vertices need 9 or 12'],
    ['indices = {}, uvs = { 1e99 }', '3: A number in "uvs" does not fit'],
    ['indices = {}, winding = "left"', '3: "winding" cannot be "left"'],
    ['indices = {}, note = os.exit()', '3: This file is read as data and never run'],
    ['vertices = {}', '3: "vertices" is given twice'],
    ['', '1: A mesh needs "indices'],
  ])('%j names the file and line', async (rest, message) => {
    expect(await faultOf('m/a.mesh.lua', `return {\n${TRIANGLE},\n${rest}\n}`)).toContain(
      `m/a.mesh.lua:${message}`,
    );
  });

  test.each([
    ['\nreturn { vertices = { 1, 2 }, indices = {} }', '2: "vertices" has 2 numbers'],
    ['\nwhile true do end return {}', '2: The file must be one "return'],
    ['', '1: The file must be one "return'],
  ])('the file %j is refused', async (text, message) => {
    expect(await faultOf('a.mesh.lua', text)).toContain(`a.mesh.lua:${message}`);
  });
});

test.each(['a.png', 'a.ogg'])('outside a browser, %s asks for a loader', async (path) => {
  expect(await faultOf(path, '')).toContain('Give a loader');
});
