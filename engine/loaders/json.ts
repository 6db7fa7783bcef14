import { JsonDataParser } from '../../lib/json/json-data.js';
import { JsonFault } from '../../lib/json/json-fault.js';
import { faultAt } from '../asset-error.js';
import type { Loader } from '../assets/loader.js';
import { readData } from './data-text.js';

/** Loads strict JSON. */
export const jsonLoader: Loader = {
  endings: ['.json'],
  async load(file) {
    const { text, limits } = await readData(file);
    try {
      return await new JsonDataParser(limits).parse(text);
    } catch (error) {
      throw error instanceof JsonFault ? faultAt(file.path, error.line, error.message) : error;
    }
  },
};
