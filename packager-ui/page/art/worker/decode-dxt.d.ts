declare module 'decode-dxt' {
  /** Gives RGBA. Both sides must be multiples of 4. */
  export default function decodeDxt(
    blocks: DataView,
    width: number,
    height: number,
    format: string,
  ): Uint8Array;
}
