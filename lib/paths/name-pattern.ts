// One part of a glob. Matching is done here and not by a regular expression, so that no pattern can take exponential time.

/** Matches one character, or as `ANY`, any run of them. */
type Step = ((character: string) => boolean) | typeof ANY;
const ANY = null;

/** Only the latest `ANY` is ever retried, which is enough, and keeps the time to steps × characters. */
function matchSteps(steps: readonly Step[], characters: readonly string[]): boolean {
  let step = 0;
  let at = 0;
  let retryStep = -1;
  let retryAt = 0;
  while (at < characters.length) {
    const test = steps[step];
    if (test === ANY) {
      retryStep = ++step;
      retryAt = at;
    } else if (test?.(characters[at])) {
      step++;
      at++;
    } else if (retryStep < 0) {
      return false;
    } else {
      step = retryStep;
      at = ++retryAt;
    }
  }
  while (steps[step] === ANY) step++;
  return step === steps.length;
}

function characterStep(token: string): Step {
  if (token === '*') return ANY;
  if (token === '?') return () => true;
  if (!token.startsWith('[') || token === '[') return (character) => character === token;
  const negated = /^\[[!^]./.test(token) && token.length > 3;
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    ranges.some(([, low, high]) => character >= low && character <= (high ?? low)) !== negated;
}

/** Whether a name fits a part with `*`, `?` or `[a-z]`. */
export function nameTest(part: string): (name: string) => boolean {
  if (part === '*' || part === '*.*') return () => true;
  if (/^\*[^*?[]+$/.test(part)) return (name) => name.endsWith(part.slice(1));
  if (/^[^*?[]+\*$/.test(part)) return (name) => name.startsWith(part.slice(0, -1));
  const steps = part.match(/\[[^\]]+\]|./gsu)!.map(characterStep);
  // Names such as "[HD] hero.png" are common, so a pattern also matches its own text.
  return (name) => name === part || matchSteps(steps, [...name]);
}
