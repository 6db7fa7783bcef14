// The form of a fact about the public API, and the rule for whether today's facts keep a recorded one.

/** The lists of these relations may only shrink. Those of all others may only grow. */
const CEILINGS = ['gives', 'requires'];
const NOTHING = 'nothing';

/** One line, such as `pack(2) accepts: URL | string`. A fact may also be a plain sentence, which must stay as it is. */
export function fact(place, relation, items) {
  return `${place} ${relation}: ${[...new Set(items)].sort().join(' | ') || NOTHING}`;
}

function parse(line) {
  const at = line.indexOf(': ');
  if (at < 0) return { subject: line, items: [] };
  const list = line.slice(at + 2);
  return { subject: line.slice(0, at), items: list === NOTHING ? [] : list.split(' | ') };
}

const primitiveOf = (item) => (item.startsWith('"') ? 'string' : /^-?\d/.test(item) ? 'number' : item);
/** In today's facts, `object~Options` is a type that serves as either. */
const isAlike = (one, other) => one.split('~').some((name) => other.split('~').includes(name));
const covers = (wide, item) =>
  wide.some((one) => isAlike(one, item) || one === primitiveOf(item) || one === 'unknown' || one === 'any');

/** The recorded facts that no longer hold, each with what is true now. */
export function brokenPromises(recorded, present) {
  const now = new Map(present.map((line) => [parse(line).subject, line]));
  return recorded.flatMap((line) => {
    const { subject, items: before } = parse(line);
    if (!now.has(subject)) return [`${line} (gone)`];
    const after = parse(now.get(subject)).items;
    const isCeiling = CEILINGS.some((relation) => subject.endsWith(` ${relation}`));
    // Nobody uses a result that is `void`, so there may be one later.
    if (isCeiling && before.join() === 'void') return [];
    const [narrow, wide] = isCeiling ? [after, before] : [before, after];
    return narrow.every((item) => covers(wide, item))
      ? []
      : [`${line} (now ${after.join(' | ') || NOTHING})`];
  });
}

/** The names of the types that these facts know. */
export function typesIn(facts) {
  return new Set(facts.join('\n').match(/(?<= exports the type )\w+/g));
}
