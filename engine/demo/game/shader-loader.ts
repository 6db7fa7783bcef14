import type { Loader } from 'jade-vfs/engine';

const INCLUDE = /^#include "(.+)"$/;

/** Loads GLSL with its `#include "file"` lines filled in. An edit to an included file reloads all that include it. */
export const shaderLoader: Loader<string> = {
  endings: ['.glsl'],
  async load(file) {
    const lines = (await file.text()).split('\n').map((line) => {
      const included = INCLUDE.exec(line.trim())?.[1];
      return included ? file.load<string>(file.resolve(included)) : line;
    });
    return (await Promise.all(lines)).join('\n');
  },
};
