import { Deflate } from 'pako/browser/deflate';
import { concat } from '../../bytes/bytes.js';
import type { DeflatePiece } from '../format-contracts.js';

const SYNC_FLUSH = 2;
const FINISH = 4;

export const deflatePiece: DeflatePiece = async (bytes, level, isLast) => {
  const parts: Uint8Array[] = [];
  const deflater = new Deflate({ raw: true, level });
  deflater.onData = (part) => void parts.push(part);
  deflater.push(bytes, isLast ? FINISH : SYNC_FLUSH);
  return concat(parts);
};
