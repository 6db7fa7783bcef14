import jadeVfs from 'jade-vfs/vite';
import { VitePWA } from 'vite-plugin-pwa';

export default { base: './', plugins: [jadeVfs('assets'), VitePWA()] };
