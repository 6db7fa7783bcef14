/** `1 file`, `2,048 files`. It does without `Intl`, which takes longer to start than a small pack takes to run. */
export function count(number: number, noun: string): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${number === 1 ? '' : 's'}`;
}
