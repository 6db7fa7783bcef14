const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?$/is;

/** Why Windows would not store a plain file under exactly this name, or `undefined` if it would. */
export function whyNotOnWindows(name: string): string | undefined {
  if (DEVICE.test(name)) return 'on Windows it names a device';
  if (name.includes(':')) return 'on Windows ":" names a stream of another file';
  if (/[<>"|?*\p{Cc}]/u.test(name)) return 'Windows does not allow one of its characters';
  if (/[. ]$/.test(name)) return 'Windows drops a final dot or space';
  return undefined;
}
