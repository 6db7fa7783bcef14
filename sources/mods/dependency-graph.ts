/**
 * Groups the nodes that lead to each other, by Tarjan's algorithm. A group comes after all that it leads to, and
 * otherwise the order of `nodes` holds. It keeps its own stack, since a chain of mods may be of any length.
 */
export function groupsInOrder<Node>(nodes: readonly Node[], edgesOf: (node: Node) => Node[]): Node[][] {
  const rank = new Map(nodes.map((node, index) => [node, index]));
  const byRank = (a: Node, b: Node): number => rank.get(a)! - rank.get(b)!;
  const groups: Node[][] = [];
  const open: Node[] = [];
  /** Where each visited node is in `open`. Infinity once it has its group. */
  const places = new Map<Node, number>();
  const visit = (node: Node): { node: Node; ahead: Node[]; lowest: number } => {
    places.set(node, open.length);
    const ahead = edgesOf(node).filter((next) => rank.has(next));
    return { node, ahead: ahead.sort(byRank).reverse(), lowest: open.push(node) - 1 };
  };

  for (const start of nodes) {
    const path = places.has(start) ? [] : [visit(start)];
    while (path.length > 0) {
      const step = path.at(-1)!;
      const next = step.ahead.pop();
      if (next !== undefined) {
        if (places.has(next)) step.lowest = Math.min(step.lowest, places.get(next)!);
        else path.push(visit(next));
        continue;
      }
      path.pop();
      if (step.lowest < places.get(step.node)!) {
        path.at(-1)!.lowest = Math.min(path.at(-1)!.lowest, step.lowest);
        continue;
      }
      const group = open.splice(step.lowest);
      for (const member of group) places.set(member, Infinity);
      groups.push(group.sort(byRank));
    }
  }
  return groups;
}
