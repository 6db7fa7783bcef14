import { nameTest } from './name-pattern.js';

/** The parts with wildcards that may follow a node, by the plain text that they begin with, or else end with. */
interface Wildcards {
  readonly byText: Map<string, { test: (name: string) => boolean; node: GlobTree }[]>;
  /** The lengths of those texts. That of an ending is negative. */
  readonly lengths: Set<number>;
}

/** Patterns that share their first parts share nodes, so that a name meets only the parts that it might fit. */
export class GlobTree {
  /** The numbers of the patterns that end here. */
  readonly ends: number[] = [];
  #byPart: Map<string, GlobTree> | undefined;
  #wildcards: Wildcards | undefined;

  /** A node that `repeats` stands for `**`. */
  constructor(private readonly repeats = false) {}

  add(parts: readonly string[], pattern: number): void {
    parts.reduce((node: GlobTree, part) => node.#child(part), this).ends.push(pattern);
  }

  /** The nodes that a path leads to. With `stopsAtEnd`, those of the first folder on its way where a pattern ends. */
  follow(names: readonly string[], stopsAtEnd = false): GlobTree[] {
    const reached = new Set<GlobTree>();
    this.#enter(reached);
    let nodes = [...reached];
    for (const name of names) {
      if (nodes.length === 0 || (stopsAtEnd && nodes.some(endsHere))) break;
      const next = new Set<GlobTree>();
      for (const node of nodes) node.#step(name, next);
      nodes = [...next];
    }
    return nodes;
  }

  #child(part: string): GlobTree {
    if (part === '**' && this.repeats) return this;
    let node = (this.#byPart ??= new Map()).get(part);
    if (node) return node;
    this.#byPart.set(part, (node = new GlobTree(part === '**')));
    const wildcard = part === '**' ? -1 : part.search(/[*?[]/);
    if (wildcard < 0) return node;
    const text = wildcard > 0 ? part.slice(0, wildcard) : part.split(/[*?[\]]/).at(-1)!;
    const { byText, lengths } = (this.#wildcards ??= { byText: new Map(), lengths: new Set() });
    const wild = { test: nameTest(part), node };
    if (!byText.get(text)?.push(wild)) byText.set(text, [wild]);
    lengths.add(wildcard > 0 ? text.length : -text.length);
    return node;
  }

  #step(name: string, next: Set<GlobTree>): void {
    if (this.repeats) this.#enter(next);
    const same = this.#byPart?.get(name);
    if (same) same.#enter(next);
    for (const length of this.#wildcards?.lengths ?? []) {
      const text = length < 0 ? name.slice(length) : name.slice(0, length);
      for (const { test, node } of this.#wildcards!.byText.get(text) ?? []) if (test(name)) node.#enter(next);
    }
  }

  /** A `**` that follows may stand for no folder at all. */
  #enter(nodes: Set<GlobTree>): void {
    const any = this.#byPart?.get('**');
    nodes.add(this);
    if (any) nodes.add(any);
  }
}

export const endsHere = (node: GlobTree): boolean => node.ends.length > 0;
