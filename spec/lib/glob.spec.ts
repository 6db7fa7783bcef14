import { Glob } from '../../index.js';

test.each([
  ['*.png', 'deep/in/Hero.PNG', true],
  ['*.png', 'a.png/b.txt', false],
  ['*.*', 'LICENSE', true],
  ['*', '.hidden', true],
  ['h?ro.*', 'héro.png', true],
  ['?.txt', '😀.txt', true],
  ['level[0-4].map', 'level3.map', true],
  ['level[!0-4].map', 'level3.map', false],
  ['[HD] hero.png', '[HD] hero.png', true],
  ['*.{png,jp{,e}g}', 'a.jpeg', true],
  ['{a}.txt', '{a}.txt', true],
  ['a+(b).txt', 'a+(b).txt', true],
  ['textures/*.png', 'textures/ui/a.png', false],
  ['textures\\**\\*.png', 'Textures/a.png', true],
  ['textures/**/*.png', 'textures/ui/deep/a.png', true],
  ['textures/**', 'mods/textures/a.png', false],
  ['/a.txt', 'sub/a.txt', false],
  ['./a.txt', 'a.txt', true],
])('%s against %s is %s', (pattern, path, expected) => {
  expect(new Glob(pattern).matches(path)).toBe(expected);
});

test('patterns that make a backtracking matcher run for ever give their answer', () => {
  expect(new Glob(`${'*a'.repeat(60)}b`).matches('a'.repeat(250))).toBe(false);
  expect(new Glob(`${'**/a/'.repeat(60)}b`).matches('a/'.repeat(200) + 'c')).toBe(false);
});

test.each(['{a,b}'.repeat(30), 'a'.repeat(5000)])('a pattern past the limits is refused', (pattern) => {
  expect(() => new Glob(pattern)).toThrow(expect.objectContaining({ code: 'ERR_VFS_LIMIT' }));
});
