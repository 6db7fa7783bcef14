// One run of one way to make a call: worker.mjs <call> ours|other <job file>.
import { readFileSync } from 'node:fs';
import { CALLS } from './calls.mjs';

const [name, side, jobFile] = process.argv.slice(2);
const [ours, , other] = CALLS[name];
const work = await (side === 'ours' ? ours : other)(JSON.parse(readFileSync(jobFile, 'utf8')));
const start = performance.now();
const result = await work();
console.log(JSON.stringify({ time: performance.now() - start, result }));
