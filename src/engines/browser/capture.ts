import { inTab, unlessObstacle } from './input.js';
import type { Box } from './page-types.js';
import type { PageElement } from './refs.js';
import type { Tab } from './tab.js';

export interface Screenshot {
  /** A PNG, in base64. */
  data: string;
  width: number;
  height: number;
  /** How it was scaled or clipped, if it was. */
  note: string;
}

/** Model APIs refuse a whole conversation that holds a larger image. */
const MAX_SIDE = 2000;
/** Text that is any smaller cannot be read. */
const MIN_SCALE = 0.5;

export async function screenshot(
  tab: Tab,
  { element, isFullPage }: { element?: PageElement; isFullPage?: boolean } = {},
): Promise<Screenshot> {
  let box: Box | undefined;
  if (element) {
    const own = unlessObstacle(await element.frame.page('box', element.id), element);
    box = { ...own, ...(await inTab(element, { x: own.x, y: own.y }, false)) };
  }
  const {
    cssContentSize: content,
    cssLayoutViewport: viewport,
    layoutViewport,
  } = await tab.send('Page.getLayoutMetrics');
  const density = layoutViewport.clientWidth / viewport.clientWidth || 1;
  const visible = { x: viewport.pageX, y: viewport.pageY, width: viewport.clientWidth, height: viewport.clientHeight };
  const whole = box ? { ...box, x: box.x + visible.x, y: box.y + visible.y } : isFullPage ? content : visible;
  const scale = Math.max(MIN_SCALE, Math.min(1, MAX_SIDE / Math.max(whole.width, whole.height)));
  const [width, height] = [whole.width, whole.height].map((side) => Math.floor(Math.min(side, MAX_SIDE / scale))) as [
    number,
    number,
  ];
  const captureBeyondViewport =
    whole.y < visible.y || whole.y + height > visible.y + visible.height || whole.x + width > visible.x + visible.width;
  if (tab.context.chrome.settings.headed) tab.session.post('Page.bringToFront');
  const clip = { x: whole.x, y: whole.y, width, height, scale: scale / density };
  const { data } = await tab.send('Page.captureScreenshot', { clip, captureBeyondViewport, optimizeForSpeed: true });
  const header = Buffer.from(data.slice(0, 32), 'base64');
  const isClipped = width < Math.floor(whole.width) || height < Math.floor(whole.height);
  const notes = [
    scale < 1 && `scaled to ${Math.round(scale * 100)}%`,
    isClipped &&
      `clipped to the first ${width}x${height} of ${Math.round(whole.width)}x${Math.round(whole.height)} px: scroll to see the rest`,
  ];
  return {
    data,
    width: header.readUInt32BE(16),
    height: header.readUInt32BE(20),
    note: notes.filter(Boolean).join(' and '),
  };
}
