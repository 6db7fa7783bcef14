/** Loads words. `+path` stands for that asset's words, `?path` likewise if it loads, and `broken` fails. */
export function recipeLoader() {
  const loads = [];
  const disposed = [];
  const expand = async (file, word) => {
    if (word === 'broken') throw new Error('It is broken.');
    if (!/^[+?]/.test(word)) return word;
    const loading = file.load(file.resolve(word.slice(1)));
    return (await (word[0] === '?' ? loading.catch(() => ({ text: 'none' })) : loading)).text;
  };
  return {
    loads,
    disposed,
    endings: ['.recipe'],
    async load(file) {
      loads.push(file.path);
      const words = [];
      for (const word of (await file.text()).split(' ')) words.push(await expand(file, word));
      return { text: words.join(' ') };
    },
    dispose: ({ text }) => disposed.push(text),
  };
}

/** Reads its file at once, but finishes only after `open()`. */
export function gatedLoader() {
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  const signals = [];
  const disposed = [];
  return {
    open,
    signals,
    disposed,
    endings: ['.slow'],
    async load(file) {
      signals.push(file.signal);
      const text = await file.text();
      await gate;
      return text;
    },
    dispose: (text) => disposed.push(text),
  };
}
