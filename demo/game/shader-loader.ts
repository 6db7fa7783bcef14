import type { Loader } from 'jade-vfs/engine';
import { assertCompiles } from './shader-check.js';

const INCLUDE = /^#include "(.+)"$/;
const loadedBefore = new Set<string>();

/** Loads GLSL with its `#include "file"` lines filled in. An edit to an included file reloads all that include it. */
export const shaderLoader: Loader<string> = {
  endings: ['.glsl'],
  async load(file) {
    const lines = (await file.text()).split('\n').map((line, index) => {
      const included = INCLUDE.exec(line.trim())?.[1];
      if (included) return file.load<string>(file.resolve(included));
      // The compiler counts the lines of the joined text, so each line says where it came from.
      return line.endsWith('\\') ? line : `${line} //@ ${file.path}:${index + 1}`;
    });
    const code = (await Promise.all(lines)).join('\n');
    // Only a reload has a good version to keep, so the start is spared a second compile.
    if (loadedBefore.has(file.path) && /\bvoid\s+main\b/.test(code)) assertCompiles(code);
    loadedBefore.add(file.path);
    return code;
  },
};
