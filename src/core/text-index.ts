/** Up to this many, one native search for each is faster than a scan of our own. */
const FEW = 32;
const TAIL = 4;

const shiftIn = (tail: number, code: number): number => ((tail << 7) ^ code) & 0xfffffff;

function tailOf(text: string): number {
  let tail = 0;
  for (let at = text.length - TAIL; at < text.length; at++) tail = shiftIn(tail, text.charCodeAt(at) & 0x7f);
  return tail;
}

/** Finds which of many strings, each of at least four characters, a text holds, in time that does not grow with their number. */
export class TextIndex {
  private readonly all = new Set<string>();
  /** By their ends, since tokens of one service start alike. */
  private readonly byTail = new Map<number, Set<string>>();

  add(needle: string): void {
    this.all.add(needle);
    const tail = tailOf(needle);
    this.byTail.set(tail, (this.byTail.get(tail) ?? new Set<string>()).add(needle));
  }

  delete(needle: string): void {
    this.all.delete(needle);
    const tail = tailOf(needle);
    this.byTail.get(tail)?.delete(needle);
    if (this.byTail.get(tail)?.size === 0) this.byTail.delete(tail);
  }

  foundIn(text: string): string[] {
    const found: string[] = [];
    for (const needle of this.all.size <= FEW ? this.all : this.candidatesIn(text))
      if (text.includes(needle)) found.push(needle);
    return found;
  }

  private candidatesIn(text: string): string[] {
    const groups = new Set<Set<string>>();
    for (let at = 0, tail = 0; at < text.length; at++) {
      tail = shiftIn(tail, text.charCodeAt(at) & 0x7f);
      const group = this.byTail.get(tail);
      if (group) groups.add(group);
    }
    return [...groups].flatMap((group) => [...group]);
  }
}
