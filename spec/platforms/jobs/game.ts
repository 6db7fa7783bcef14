// The game that every platform packs, reads and saves. Each makes the same bytes for itself.
import { AesFilter, DeflateFilter, FilteredSource } from 'jade-vfs';
import { KEY, noise, prose } from '../../support/portable.js';

export const PASSWORD = 'pässwörd 鍵';
export const utf8 = (text) => new TextEncoder().encode(text);

export const FIRST = {
  'Shaders/basic.glsl': utf8('void main() {}'),
  'maps/château d’eau.json': utf8('{ "level": 1 }'),
  'maps/地図/Карта 1.txt': prose(200_000),
  'music/theme.ogg': noise(1_500_000),
  'old.txt': utf8('Only in the first release'),
  empty: new Uint8Array(),
};

/** The music is renamed, the maps are edited, and a file comes and one goes. */
export const SECOND = {
  ...FIRST,
  'music/title.ogg': FIRST['music/theme.ogg'],
  'maps/château d’eau.json': utf8('{ "level": 2 }'),
  'maps/地図/Карта 1.txt': Uint8Array.from(FIRST['maps/地図/Карта 1.txt']).fill(10, 1000, 1100),
  'new.bin': noise(20_000, 2),
};
delete SECOND['music/theme.ogg'];
delete SECOND['old.txt'];

export const encrypted = (source) => new FilteredSource(source, [new DeflateFilter(), new AesFilter(KEY)]);
