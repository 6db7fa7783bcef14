type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON Merge Patch, as in RFC 7396. It changes its target, so that a layer costs only its own size. */
export class JsonMerger {
  /** The items of each list that has been merged into, by their keys. */
  readonly #items = new WeakMap<unknown[], Map<unknown, JsonObject>>();

  /** With a `key`, lists of objects that all have it merge item by item. */
  constructor(private readonly key: string | undefined) {}

  apply(target: unknown, patch: unknown): unknown {
    if (Array.isArray(patch) && Array.isArray(target)) return this.#applyToList(target, patch);
    if (!isObject(patch)) return patch;
    const result = isObject(target) ? target : {};
    for (const name of Object.keys(patch)) {
      if (patch[name] === null) {
        delete result[name];
        continue;
      }
      const value = this.apply(Object.hasOwn(result, name) ? result[name] : undefined, patch[name]);
      // Assigning to `__proto__` would change the prototype.
      Object.defineProperty(result, name, { value, writable: true, enumerable: true, configurable: true });
    }
    return result;
  }

  #applyToList(target: unknown[], patch: unknown[]): unknown[] {
    const { key } = this;
    if (key === undefined) return patch;
    const hasKey = (item: unknown): item is JsonObject =>
      isObject(item) && (typeof item[key] === 'string' || typeof item[key] === 'number');
    if (!patch.every(hasKey)) return patch;
    if (!this.#items.has(target)) {
      if (!target.every(hasKey)) return patch;
      this.#items.set(target, new Map(target.map((item) => [item[key], item])));
    }
    const items = this.#items.get(target)!;
    for (const change of patch) {
      const known = items.get(change[key]);
      const item = this.apply(known, change) as JsonObject;
      if (!known) target.push(item);
      items.set(change[key], item);
    }
    return target;
  }
}
