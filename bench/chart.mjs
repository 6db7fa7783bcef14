import { figure } from './measure.mjs';

const ROW = 28;
const LEFT = 170;
const BARS = 470;

const escapeText = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** An SVG of the time to mount and to read everything, for each reader in its faster form. */
export function drawChart({ title, results }) {
  const rows = Object.entries(results)
    .filter(([name]) => !name.endsWith('async'))
    .sort(([, a], [, b]) => a.mount + a.read - b.mount - b.read);
  const scale = BARS / Math.max(...rows.map(([, { mount, read }]) => mount + read));
  const bars = rows.map(([name, { mount, read }], index) => {
    const y = 62 + index * ROW;
    const [dark, light] = name.startsWith('jade-vfs') ? ['#0b5d43', '#2fae83'] : ['#57606a', '#afb8c1'];
    const [mountWidth, readWidth] = [mount * scale, read * scale];
    const bar = (x, width, fill) =>
      `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="18" fill="${fill}"/>`;
    return [
      `<text x="${LEFT - 10}" y="${y + 14}" text-anchor="end">${escapeText(name)}</text>`,
      bar(LEFT, mountWidth, dark) + bar(LEFT + mountWidth, readWidth, light),
      `<text x="${(LEFT + mountWidth + readWidth + 8).toFixed(1)}" y="${y + 14}">${figure(mount + read)} ms</text>`,
    ].join('\n');
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="740" height="${72 + rows.length * ROW}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="24" font-size="15" font-weight="bold">Mount (dark), then read every file (light). Shorter is better.</text>
<text x="16" y="44" fill="#57606a">${escapeText(title)}</text>
${bars.join('\n')}
</svg>
`;
}
