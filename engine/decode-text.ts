function decode(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Without `stream`, some Node versions decode Latin-1 here, and lose the euro sign and curly quotes.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

/** The same text however an editor saved it: UTF-8, UTF-16 with a mark, or else Windows-1252. Lines end with `\n`. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes).replace(/\r\n?/g, '\n');
}
