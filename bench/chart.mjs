import { figure } from './measure.mjs';

const ROW = 26;
const LEFT = 230;
const BARS = 420;

const escapeText = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const total = ({ mount, read }) => mount + read;

function drawRow(name, times, y, scale) {
  const [dark, light] = name.startsWith('jade-vfs') ? ['#0b5d43', '#2fae83'] : ['#57606a', '#afb8c1'];
  const [mountWidth, readWidth] = [times.mount * scale, times.read * scale];
  const bar = (x, width, fill) =>
    `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="18" fill="${fill}"/>`;
  return [
    `<text x="${LEFT - 10}" y="${y + 14}" text-anchor="end">${escapeText(name)}</text>`,
    bar(LEFT, mountWidth, dark) + bar(LEFT + mountWidth, readWidth, light),
    `<text x="${(LEFT + mountWidth + readWidth + 8).toFixed(1)}" y="${y + 14}">${figure(total(times))} ms</text>`,
  ];
}

/** An SVG of the time to mount and to read everything, cold and warm. Each panel has its own scale. */
export function drawChart({ title, results, cold }) {
  const panels = [
    ['Cold: the files come from the disk', cold],
    ['Warm: the files are in the page cache', results],
  ];
  const lines = [];
  let y = 56;
  for (const [heading, times] of panels) {
    const rows = Object.entries(times).sort(([, a], [, b]) => total(a) - total(b));
    if (rows.length === 0) continue;
    const scale = BARS / total(rows.at(-1)[1]);
    lines.push(`<text x="16" y="${y + 18}" font-weight="bold">${heading}</text>`);
    for (const [name, row] of rows) lines.push(...drawRow(name, row, (y += ROW), scale));
    y += ROW;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="740" height="${y + 10}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="24" font-size="15" font-weight="bold">Mount (dark), then read every file (light). Shorter is better.</text>
<text x="16" y="44" fill="#57606a">${escapeText(title)}</text>
${lines.join('\n')}
</svg>
`;
}
