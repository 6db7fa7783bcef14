const NON_ASCII = /[\u0080-\uffff]/;

/** Whether every character is below U+0080. */
export function isAscii(text: string): boolean {
  return !NON_ASCII.test(text);
}

/**
 * The form in which names are compared: without letter case or Unicode normalisation, in any locale.
 * It follows the runtime's Unicode version, so it must never be stored.
 */
export function fold(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  // The trip through upper case joins letters such as ß and ss. It would also turn ı into i, which is another letter.
  return text
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^ı]+/g, (run) => run.toUpperCase().toLowerCase())
    .replaceAll('ς', 'σ')
    .normalize('NFC');
}
