import { writeFile } from 'node:fs/promises';
import { counted, outside } from '../../core/content.js';
import type { ToolOutput } from '../../core/tool.js';
import { screenshot as capture, type Screenshot } from '../../engines/browser/capture.js';
import { ignore } from '../../engines/browser/cdp.js';
import type { Frame } from '../../engines/browser/frame.js';
import type { Mark, Point } from '../../engines/browser/page-types.js';
import { type Item, viewOf } from '../../engines/browser/view.js';
import { scratch } from '../../engines/files/scratch.js';
import { elementOf, type Target } from './actions.js';
import { lineOf, refOf } from './lines.js';
import type { Visit } from './report.js';

/** The file is for callers that cannot show an image, such as a shell. */
async function presented(
  { tab, call }: Visit,
  { data, width, height, note }: Screenshot,
): Promise<ToolOutput & { content: string }> {
  const path = await tab.context.runtime.use(scratch).newFile(call.session, 'screenshot.png');
  await writeFile(path, data, 'base64');
  return {
    content: `Screenshot, ${width}x${height}${note && `, ${note}`}. Saved as ${path}`,
    visual: [{ type: 'image', mime_type: 'image/png', data }],
    data: { path, width, height },
  };
}

export async function screenshot(visit: Visit, args: Target & { full_page?: boolean }): Promise<ToolOutput> {
  const element = args.ref || args.selector ? await elementOf(visit.tab, args) : undefined;
  return presented(visit, await capture(visit.tab, { element, isFullPage: args.full_page }));
}

/** Whether a point of a frame is in the window, with nothing of the outer pages over it. */
async function isInSight({ owner }: Frame, point: Point): Promise<boolean> {
  const outer = await owner?.frame.page('throughFrame', owner.id, point, true);
  return !owner || !outer || ('x' in outer && isInSight(owner.frame, outer));
}

export async function look(visit: Visit, { max = 40 }: { max?: number }): Promise<ToolOutput> {
  const controls = (await viewOf(visit.tab)).items.filter(
    ({ kind, role }) => kind === 'control' && role !== 'scrollable',
  );
  const frames = [...new Set(controls.map(({ frame }) => frame))];
  const found: { item: Item; mark: Mark }[] = [];
  let covered = 0;
  for (const frame of frames) {
    const own = new Map(controls.filter((item) => item.frame === frame).map((item) => [item.id, item]));
    const inFrame = await frame.page('marks', [...own.keys()]);
    covered += inFrame.covered;
    for (const mark of inFrame.marks) {
      if (await isInSight(frame, { x: mark.x + mark.width / 2, y: mark.y + mark.height / 2 }))
        found.push({ item: own.get(mark.id) as Item, mark });
    }
  }
  // Where there is not room for all, links give way to fields and buttons.
  const kept = new Set(
    found
      .toSorted((a, b) => Number(a.mark.purpose === 'link') - Number(b.mark.purpose === 'link'))
      .slice(0, Math.max(1, max)),
  );
  const boxed = found.filter((each) => kept.has(each));
  const legend = boxed.map(
    ({ item, mark: { purpose } }) =>
      `${lineOf(item, { maxText: 60, maxOptions: 0 })}${purpose === 'link' || purpose === 'click' ? '' : `: ${purpose}`}`,
  );
  try {
    for (const frame of frames)
      await frame.page(
        'drawMarks',
        boxed.flatMap(({ item, mark }) => (item.frame === frame ? { ...mark, label: refOf(item) } : [])),
      );
    const picture = await presented(visit, await capture(visit.tab));
    const notes = [
      covered > 0 && `${counted(covered, 'control')} under an overlay left out: close it first.`,
      found.length > boxed.length && `${found.length - boxed.length} more in view: raise max.`,
    ].filter(Boolean);
    return {
      ...picture,
      content: [picture.content, outside(legend.join('\n')), notes.length > 0 ? `[${notes.join(' ')}]` : ''],
    };
  } finally {
    await Promise.all(frames.map((frame) => frame.page('drawMarks', []).catch(ignore)));
  }
}
