// What a PNG says of itself. sharp tells neither its gamma nor whether it is animated, and takes far longer to ask.

export interface PngHeader {
  width: number;
  height: number;
  /** What a browser shows of it that plain 8-bit sRGB pixels would lose, if anything. */
  peculiarity: string | undefined;
}

const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
const HEADER_END = 33;

/** The chunks before the pixels. Browsers heed no others. */
function chunkTypesIn(png: Buffer): Set<string> {
  const types = new Set<string>();
  for (let at = HEADER_END; at + 8 <= png.length && !types.has('IDAT'); at += 12 + png.readUInt32BE(at))
    types.add(png.toString('latin1', at + 4, at + 8));
  return types;
}

function peculiarityOf(png: Buffer, types: Set<string>): string | undefined {
  if (types.has('acTL')) return 'an animation';
  if (png[24] > 8) return '16-bit colours';
  if (types.has('iCCP') || types.has('cICP')) return 'a colour profile';
  if (types.has('gAMA') && !types.has('sRGB')) return 'a gamma of its own';
  return types.has('eXIf') ? 'Exif data, which may turn it' : undefined;
}

/** `undefined` for what is no PNG. */
export function readPngHeader(bytes: Uint8Array): PngHeader | undefined {
  const png = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (png.length < HEADER_END || !png.subarray(0, SIGNATURE.length).equals(SIGNATURE)) return undefined;
  const peculiarity = peculiarityOf(png, chunkTypesIn(png));
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20), peculiarity };
}
