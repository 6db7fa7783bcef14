import { toText } from '../../index.js';

const TEXT = 'café “5 €”';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const WESTERN = Buffer.from('caf\xe9 \x935 \x80\x94', 'latin1');

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16LE with a mark', utf16(`\ufeff${TEXT}`)],
  ['UTF-16BE with a mark', utf16(`\ufeff${TEXT}`).swap16()],
])('%s is read, strictly or not', (_, bytes) => {
  expect([toText(bytes), toText(bytes, { strict: true })]).toEqual([TEXT, TEXT]);
});

test('what is not UTF-8 is Windows-1252', () => {
  expect(toText(WESTERN)).toBe(TEXT);
});

test('a replacement character or a NUL in UTF-8 is text like any other', () => {
  expect(toText(Buffer.from('a\0é\ufffd'))).toBe('a\0é\ufffd');
});

test('the start of a file may end inside a character', () => {
  expect(toText(Buffer.from('é€').subarray(0, -1), { partial: true })).toBe('é');
});

test('strict reading knows UTF-16 without a mark', () => {
  for (const bytes of [utf16(TEXT), utf16(TEXT).swap16()]) expect(toText(bytes, { strict: true })).toBe(TEXT);
});

test.each([
  ['Windows-1252', WESTERN],
  ['UTF-16 that is cut short', utf16(`\ufeff${TEXT}`).subarray(0, -1)],
])('strict reading refuses %s', (_, bytes) => {
  expect(() => toText(bytes, { strict: true })).toThrow(expect.objectContaining({ code: 'EINVAL' }));
});
