import { formatSize } from '../../packager-ui/format-size.js';

test.each([
  [0, '0 B'],
  [999, '999 B'],
  [1000, '1.0 kB'],
  [99_960, '100 kB'],
  [999_499, '999 kB'],
  [999_501, '1.0 MB'],
  [5e15, '5000 TB'],
])('%i bytes are %s', (size, text) => {
  expect(formatSize(size)).toBe(text);
});
