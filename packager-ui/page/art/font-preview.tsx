import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const SAMPLES = {
  30: 'Aa Bb Gg 0123',
  20: 'The five boxing wizards jump quickly.',
  14: 'ÀÉÎÕÜ àéîõü ß Ωω Жж 日本語 ?!&@',
};

let fontsLoaded = 0;

export function FontPreview({ url, onError }: { url: string; onError(): void }): VNode {
  const [family, setFamily] = useState<string>();
  useEffect(() => {
    const font = new FontFace(`preview-${fontsLoaded++}`, `url("${url}")`);
    document.fonts.add(font);
    font.load().then(() => setFamily(font.family), onError);
    return () => void document.fonts.delete(font);
  }, []);
  return (
    <div class="preview preview-font" role="group" aria-label="Font preview" style={{ fontFamily: family }}>
      {family &&
        Object.entries(SAMPLES)
          .reverse()
          .map(([size, text]) => <p style={{ fontSize: `${size}px` }}>{text}</p>)}
    </div>
  );
}
