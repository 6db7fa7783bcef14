import type { Importer } from '../../lib/plugins/importer.js';

/** The built-in importer. Its code is loaded when it first meets a file. */
export const qubicleImporter: Importer = {
  id: 'qubicle',
  label: 'Qubicle voxel models',
  endings: ['.qb'],
  version: 2,
  options: [
    {
      name: 'folder',
      label: 'Folder',
      type: 'string',
      description: 'Default: that of the .qb file. Start with / for the top.',
    },
    {
      name: 'palette',
      label: 'Palette name',
      type: 'string',
      default: '{file}',
      description: '{file} is the name of the .qb file.',
    },
    {
      name: 'grid',
      label: 'Grid names',
      type: 'string',
      description: 'Default: {file}, or for several matrices {file}-{matrix}.',
    },
    {
      name: 'matrices',
      label: 'Matrices',
      type: 'string',
      description: 'Names, or numbers from 1, with commas between. Default: all.',
    },
  ],
  convert: async (input, options) => (await import('./qubicle.js')).convertQubicle(input, options),
};
