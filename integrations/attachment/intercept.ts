/* eslint-disable @typescript-eslint/no-explicit-any -- It must fit any method. */
type Method = (...args: any[]) => any;

/** Stands in for a method. `original` is bound to `self`. */
type Replacement<Owner, M extends Method> = (
  self: Owner,
  original: M,
  ...args: Parameters<M>
) => ReturnType<M>;

/**
 * Replaces a method of an engine's object, and returns a function that undoes it. Replacements may be undone in any
 * order: one that has another above it stays in the chain, and only passes calls on.
 */
export function intercept<Name extends string, Owner extends { [N in Name]?: Method }>(
  owner: Owner,
  name: Name,
  replacement: Replacement<Owner, NonNullable<Owner[Name]>> | undefined,
): () => void {
  const original = owner[name] as Method;
  function interceptor(this: Owner, ...args: any): unknown {
    return replacement
      ? replacement(this, original.bind(this) as never, ...args)
      : original.apply(this, args);
  }
  Object.assign(owner, { [name]: interceptor });
  return () => {
    replacement = undefined;
    if (owner[name] === interceptor) Object.assign(owner, { [name]: original });
  };
}
