import { init, setPlatformAPI } from 'echarts/core';
import { type ChartBlock, plural } from './blocks.js';
import { chartHeight, hasNames, LABEL_SIZE, labelsFit, liesDown } from './chart-layout.js';
import { chartOption } from './chart-option.js';
import { pixelsWide } from './lettering.js';
import { framed, UNCLIPPED, WIDTH } from './svg.js';

const PADDING = 10;

// Without a canvas, ECharts takes every letter outside ASCII to be as wide as a Chinese one.
setPlatformAPI({
  measureText: (text, font) => ({ width: pixelsWide(text, Number(/([\d.]+)px/.exec(font ?? '')?.[1] ?? LABEL_SIZE)) }),
});

export function chartSvg(given: ChartBlock): string {
  const block = { ...given, width: WIDTH - 2 * PADDING };
  const height = chartHeight(block);
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: block.width, height });
  const lacksNames = block.chart_type === 'bar' && hasNames(block) && !labelsFit(block) && !liesDown(block);
  const notes = [lacksNames ? `Only some of the ${plural(block.labels.length, 'name')} fit.` : '', block.note];
  try {
    chart.setOption(chartOption(block, false));
    const svg = chart.renderToSVGString().replace('<svg ', `<svg x="${PADDING}" y="${PADDING / 2}" ${UNCLIPPED} `);
    return framed({ width: WIDTH, height: height + 1.5 * PADDING, svg }, block.title, notes);
  } finally {
    chart.dispose();
  }
}
