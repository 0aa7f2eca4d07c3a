import { init } from 'echarts/core';
import type { ChartBlock } from './blocks.js';
import { chartHeight, chartOption } from './chart-option.js';
import { framed, WIDTH } from './svg.js';

const PADDING = 10;

export function chartSvg(block: ChartBlock): string {
  const height = chartHeight(block);
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: WIDTH - 2 * PADDING, height });
  try {
    chart.setOption(chartOption(block, false));
    const svg = `<g transform="translate(${PADDING} ${PADDING / 2})">${chart.renderToSVGString()}</g>`;
    return framed({ width: WIDTH, height: height + 1.5 * PADDING, svg }, block.title, [block.note]);
  } finally {
    chart.dispose();
  }
}
