import jadeVfs from 'jade-vfs/vite';

export default { base: './', plugins: [jadeVfs('assets', { imports: ['atlas'] })] };
