// The only code of ours in the page's own world. It knows which short timers an action started, and says whether any is left.
import { TIMER_EVENTS } from '../page-types.js';

const MAX_DELAY_MS = 1000;
/** A callback that is scheduled this often in one action is a loop, which will not end. */
const MAX_REPEATS = 3;
/** After input, a quick loop is given this long, since it may be a countdown or a retry. */
const LOOP_MS = 600;
const INPUT_EVENT = /^(?:click|dblclick|mouse|pointer|key|input|beforeinput|change|submit|focus|blur|scroll|wheel)/;

const pending = new Set<unknown>();
/** Callbacks that run whether or not anything is done to the page. */
const background = new Set<string>();
const repeats = new Map<string, number>();
// The load is the first action.
let isWatching = true;
let loopsUntil = 0;
let running: 'caused' | 'background' | undefined;

const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (callback: unknown) => string;

const isInput = (): boolean => isWatching && INPUT_EVENT.test(window.event?.type ?? '');

function isCaused(callback: unknown, delay: number): boolean {
  if (delay > MAX_DELAY_MS) return false;
  const key = `${delay} ${sourceOf(callback).slice(0, 200)}`;
  if (isInput()) return true;
  const count = (repeats.get(key) ?? 0) + 1;
  if (isWatching) repeats.set(key, count);
  if (isWatching && running !== 'background' && (count <= MAX_REPEATS || performance.now() < loopsUntil))
    return running === 'caused' || !background.has(key);
  if (background.size < 500) background.add(key);
  return false;
}

function watched<Schedule extends typeof setTimeout>(schedule: Schedule, isInterval: boolean): Schedule {
  return new Proxy(schedule, {
    apply(target, self, [callback, delay, ...rest]) {
      if (typeof callback !== 'function') return Reflect.apply(target, self, [callback, delay, ...rest]);
      const wrapped = function (this: unknown, ...args: unknown[]): unknown {
        running = pending.has(id) ? 'caused' : 'background';
        if (!isInterval || performance.now() + Number(delay) > loopsUntil) pending.delete(id);
        try {
          return callback.apply(this, args);
        } finally {
          running = undefined;
        }
      };
      const id: unknown = Reflect.apply(target, self, [wrapped, delay, ...rest]);
      if (isCaused(callback, Number(delay) || 0)) pending.add(id);
      return id;
    },
  });
}

function forgetting<Clear extends (id: number) => void>(clear: Clear, ids: Set<unknown> = pending): Clear {
  return new Proxy(clear, {
    apply(target, self, args) {
      ids.delete(args[0]);
      return Reflect.apply(target, self, args);
    },
  });
}

window.setTimeout = watched(setTimeout, false);
window.setInterval = watched(setInterval, true);
window.clearTimeout = forgetting(clearTimeout);
window.clearInterval = forgetting(clearInterval);

/** Frames that input asked for, and those that they ask for in turn: an animation drawn by script. */
const frames = new Set<number>();
let framesUntil = 0;
let isInCausedFrame = false;

window.requestAnimationFrame = new Proxy(requestAnimationFrame, {
  apply(target, self, args) {
    const [callback] = args;
    const isFromInput = isInput();
    if (typeof callback !== 'function' || !(isFromInput || isInCausedFrame)) return Reflect.apply(target, self, args);
    if (isFromInput) framesUntil = performance.now() + MAX_DELAY_MS;
    const wrapped = (time: number): void => {
      isInCausedFrame = frames.delete(id);
      try {
        callback(time);
      } finally {
        isInCausedFrame = false;
      }
    };
    const id: number = Reflect.apply(target, self, [wrapped]);
    frames.add(id);
    return id;
  },
});
window.cancelAnimationFrame = forgetting(cancelAnimationFrame, frames);

Scheduler.prototype.postTask = new Proxy(Scheduler.prototype.postTask, {
  apply(target, self, args) {
    const delay = Number(args[1]?.delay);
    // An empty timer of the same length stands for the task, whose promise is the page's alone.
    if (delay > 0 && isInput()) setTimeout(() => {}, delay);
    return Reflect.apply(target, self, args);
  },
});

/** Workers to which input sent a message, and which have not answered. */
const workers = new Set<Worker>();
let workersUntil = 0;

Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
  apply(target, worker: Worker, args) {
    Reflect.apply(target, worker, args);
    if (!isInput() || /^(?:mouse|pointer)(?:move|over|out|enter|leave)/.test(window.event?.type ?? '')) return;
    workers.add(worker);
    workersUntil = performance.now() + MAX_DELAY_MS;
    worker.addEventListener('message', () => workers.delete(worker), { once: true });
  },
});

const isBusy = (): boolean =>
  pending.size > 0 ||
  (frames.size > 0 && performance.now() < framesUntil) ||
  (workers.size > 0 && performance.now() < workersUntil);

function reset(watches: boolean): void {
  isWatching = watches;
  loopsUntil = performance.now() + LOOP_MS;
  pending.clear();
  frames.clear();
  workers.clear();
  repeats.clear();
}

addEventListener(TIMER_EVENTS.begin, () => reset(true));
addEventListener(TIMER_EVENTS.end, () => reset(false));
addEventListener(TIMER_EVENTS.ask, (event) => isBusy() && event.preventDefault());
