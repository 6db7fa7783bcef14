import { VfsError } from '../../index.js';

export type Sharp = typeof import('sharp').default;
export type Potpack = typeof import('potpack').default;

async function load<Peer>(name: string, loading: Promise<{ default: Peer }>): Promise<Peer> {
  try {
    return (await loading).default;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const why =
      code === 'ERR_MODULE_NOT_FOUND' ? 'is not installed' : `did not load (${message.split('\n')[0]})`;
    const advice = 'Run "npm install --save-dev sharp potpack".';
    throw new VfsError('ERR_VFS_UNSUPPORTED', `The package ${name} ${why}. ${advice}`, { cause });
  }
}

export const loadSharp = (): Promise<Sharp> => load('sharp', import('sharp'));
export const loadPotpack = (): Promise<Potpack> => load('potpack', import('potpack'));
