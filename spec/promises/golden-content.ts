// What the files in spec/golden hold. They were written once and are never written again: a new version of a format
// gets a folder of its own.
export const PASSWORD = 'golden pässword';
export const KEY = `hex:${'00112233445566778899aabbccddeeff'.repeat(2)}`;

/** Bytes that do not compress. */
function scattered(length) {
  let state = 1;
  return Buffer.from(Array.from({ length }, () => (state = (state * 48_271) % 0x7fffffff) & 255));
}

/** Three blocks: one stored and two deflated, so that it has a table of lengths and one of checksums. */
export const LARGE = Buffer.concat([scattered(65_536), Buffer.alloc(70_000, 'jade ')]);

export const VERSION_1 = {
  'ReadMe.txt': 'first',
  'readme.txt': 'its twin in another case',
  'empty.dat': '',
  'hollow/': '',
  'maps/old level.map': 'wall '.repeat(50),
  'maps/copy.map': 'wall '.repeat(50),
  'large.bin': LARGE,
  'ΟΔΟΣ/😀.txt': 'street',
};

export const VERSION_2 = {
  'ReadMe.txt': 'second',
  'hollow/': '',
  'large.bin': LARGE,
  'maps/new.map': 'door',
};

/** A pair for tests alone. */
export const SIGNING_KEY = `ed25519-secret:${'42'.repeat(32)}`;
export const PUBLIC_KEY = 'ed25519-public:2152f8d19b791d24453242e15f2eab6cb7cffa7b6a5ed30097960e069881db12';

/** `VERSION_1` with a few bytes put into its large file. */
export const VERSION_3 = {
  ...VERSION_1,
  'large.bin': Buffer.concat([LARGE.subarray(0, 30_000), Buffer.from('inserted'), LARGE.subarray(30_000)]),
  'maps/new.map': 'door',
};
