import { promisify } from 'node:util';
import { constants, deflateRaw } from 'node:zlib';
import type { DeflatePiece } from '../format-contracts.js';

const deflateOnPool = promisify(deflateRaw);

export const deflatePiece: DeflatePiece = (bytes, level, isLast) =>
  deflateOnPool(bytes, {
    level,
    chunkSize: bytes.length + 1024,
    finishFlush: isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH,
  });
