import { LabError } from '../../base/errors.ts';

interface Renderer {
  Resvg: new (svg: string, options: object) => { render(): { asPng(): Buffer } };
}

/** It is compiled for each platform, and so is optional: the lab installs where it has no build. */
const RENDERER = '@resvg/resvg-js';
/** Sharp on the screens of phones and laptops. */
const PIXEL_DENSITY = 2;

export async function pngOf(svg: string): Promise<Buffer> {
  const { Resvg }: Renderer = await import(RENDERER).catch((cause) => {
    const remedy = 'Install aiglab again without --omit=optional, or write an SVG.';
    throw new LabError('missing_program', `A PNG needs the package ${RENDERER}, which did not load.`, remedy, {
      cause,
    });
  });
  const rendered = (text: string, zoom: number): Buffer =>
    new Resvg(text, { fitTo: { mode: 'zoom', value: zoom }, logLevel: 'off' }).render().asPng();
  // Without a font it would leave out every word and figure, and say nothing.
  const family = /font-family="[^"]*"/.exec(svg)?.[0] ?? '';
  const sample = (text: string): Buffer =>
    rendered(
      `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><text y="14" ${family}>${text}</text></svg>`,
      1,
    );
  if (sample('8').equals(sample('')))
    throw new LabError(
      'missing_program',
      'This machine has no font to write a PNG with.',
      'Install one, such as fonts-dejavu-core, or write an SVG.',
    );
  return rendered(svg, PIXEL_DENSITY);
}
