import { codeOf, ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import type { ToolContext } from '../../core/tool.js';
import { fileBlock, mimeTypeOf } from '../../engines/files/file-block.js';
import { confine } from '../../engines/files/paths.js';
import { scratch } from '../../engines/files/scratch.js';
import type { Runtime } from '../../engines/runtime.js';
import { type ComponentBlock, webLink } from '../../engines/visual/blocks.js';

const HINT = "Give an https:// address, or the name of a sound file in this session's scratch folder.";

/** The player's card and, for a sound on this machine, its file. */
export async function playerBlocks(
  card: ComponentBlock,
  runtime: Runtime,
  context: ToolContext,
): Promise<VisualBlock[]> {
  const src = toText(card.props.src ?? card.props.url);
  if (webLink(src)) return [card];
  if (!mimeTypeOf(src).startsWith('audio/'))
    throw new ToolError('invalid_arguments', 'src is neither a web address nor a sound file.', HINT);
  const path = await confine(src, [await runtime.use(scratch).folderOf(context.session)], HINT);
  try {
    return [card, await fileBlock(path)];
  } catch (error) {
    throw codeOf(error) === 'ENOENT'
      ? new ToolError('not_found', `There is no file ${JSON.stringify(src)}.`, HINT)
      : error;
  }
}
