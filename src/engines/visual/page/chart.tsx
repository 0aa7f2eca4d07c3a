import { DataZoomInsideComponent, TooltipComponent } from 'echarts/components';
import { init, use } from 'echarts/core';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type ChartBlock, plural, pointCount } from '../blocks.js';
import { chartHeight, liesDown } from '../chart-layout.js';
import { chartOption, formatValue } from '../chart-option.js';
import { DARK, LIGHT } from '../palette.js';
import { useIsDark } from './theme.js';

use([TooltipComponent, DataZoomInsideComponent]);

const ZOOMABLE_FROM = 60;

export function Chart({ block: given }: { block: ChartBlock }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const isDark = useIsDark();
  const [width, setWidth] = useState(0);
  const block = useMemo(() => ({ ...given, width }), [given, width]);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(() => setWidth(element.current?.clientWidth ?? 0));
    if (element.current) sizes.observe(element.current);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (!element.current || block.width === 0) return;
    const palette = isDark ? DARK : LIGHT;
    const hasAxis = block.chart_type !== 'pie' && block.chart_type !== 'scatter';
    const chart = init(element.current, null, { renderer: 'svg' });
    chart.setOption({
      ...chartOption(block, isDark),
      tooltip: {
        trigger: hasAxis ? 'axis' : 'item',
        axisPointer: { type: block.chart_type === 'bar' ? 'shadow' : 'line' },
        confine: true,
        backgroundColor: palette.surface,
        borderColor: palette.line,
        textStyle: { color: palette.text, fontSize: 13 },
        valueFormatter: (value: unknown) =>
          [value]
            .flat()
            .map((one) => (typeof one === 'number' ? formatValue(one) : '–'))
            .join(', '),
      },
      dataZoom:
        hasAxis && !liesDown(block) && block.labels.length > ZOOMABLE_FROM
          ? [{ type: 'inside', zoomOnMouseWheel: 'ctrl' }]
          : [],
    });
    return () => chart.dispose();
  }, [block, isDark]);
  const description = `${block.chart_type} chart of ${plural(pointCount(block), 'value')}`;
  return (
    <div
      ref={element}
      class="chart"
      role="img"
      aria-label={description}
      style={{ height: `${width > 0 ? chartHeight(block) : 0}px` }}
    />
  );
}
