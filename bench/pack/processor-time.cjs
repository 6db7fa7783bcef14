// Preloaded into a command. At its end, it writes how much processor time the process and its main thread have used.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');

/** Only Linux has it. Its first field is in nanoseconds. */
const MAIN_THREAD = `/proc/self/task/${process.pid}/schedstat`;

process.on('exit', () => {
  const { user, system } = process.cpuUsage();
  const main = existsSync(MAIN_THREAD) ? parseInt(readFileSync(MAIN_THREAD, 'utf8')) / 1e6 : undefined;
  writeFileSync(process.env.JADE_VFS_BENCH_REPORT, JSON.stringify({ all: (user + system) / 1000, main }));
});
