/** A glob for one path. Braces cannot be escaped, so each stands for any character. */
export function globOf(path: string): string {
  const literal = path.replace(/[*?[]/g, '[$&]').replace(/[{}]/g, '?');
  return path.includes('/') ? literal : `/${literal}`;
}
