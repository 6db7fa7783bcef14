/**
 * The compressed data of one ZIP entry, with what the directory says of it.
 * @sealed
 */
export interface ZipData {
  bytes: Uint8Array;
  /** Of the contents. */
  size: number;
  checksum: number;
  /** The general purpose bits, some of which are a method's settings. */
  flags: number;
}

/** Adds a compression method to the built-in ZIP reader, which checks the size and the CRC of what it gives. */
export interface ZipMethod {
  /** Its number in a ZIP's headers. */
  readonly method: number;
  /** Called when an archive that uses the method is opened. It gives the function that decodes a whole entry. */
  load(): Promise<(data: ZipData) => Uint8Array>;
}
