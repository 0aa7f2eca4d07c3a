// Stochastic gradient descent with dropout, for the network that src/engines/reader/html/network.ts runs.
/** Several small networks depend less on their random start than one large one. */
const MEMBERS = 3;
const UNITS = 12;
const STEPS = 250_000;
const RATE = 0.004;
const DROPOUT = 0.12;
const DECAY = 0.01;
const DECAY_EVERY = 100;

/** Park and Miller's generator, so that the same data gives the same model. */
function randomNumbers() {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** The mean of each signal, and the factor that brings its spread near to 1. */
function standardsOf(examples) {
  const total = examples.reduce((sum, { weight }) => sum + weight, 0);
  const meanOf = (value) => examples.reduce((sum, { row, weight }) => sum + weight * value(row), 0) / total;
  return Array.from(examples[0].row, (_, signal) => {
    const mean = meanOf((row) => row[signal]);
    return { mean, scale: 1 / (Math.sqrt(meanOf((row) => (row[signal] - mean) ** 2)) + 0.1) };
  });
}

/** Draws examples in proportion to their weights. */
function drawer(examples, random) {
  let total = 0;
  const ends = examples.map(({ weight }) => {
    total += weight;
    return total;
  });
  return () => {
    const point = random() * total;
    let [low, high] = [0, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle] < point) low = middle + 1;
      else high = middle;
    }
    return examples[low];
  };
}

/** One step towards the label, on the logistic loss. */
function learn({ units, output }, input, label, rate) {
  let odds = output.bias;
  for (const unit of units) {
    const { weights } = unit;
    let sum = unit.bias;
    for (let at = 0; at < input.length; at++) sum += weights[at] * input[at];
    unit.value = Math.max(0, sum);
    odds += unit.value * unit.say;
  }
  const step = rate * (label - 1 / (1 + Math.exp(-odds)));
  output.bias += step;
  for (const unit of units) {
    if (unit.value === 0) continue;
    const { weights } = unit;
    const own = step * unit.say;
    unit.say += step * unit.value;
    unit.bias += own;
    for (let at = 0; at < input.length; at++) weights[at] += own * input[at];
  }
}

function shrink(units, factor) {
  for (const unit of units) {
    unit.say *= factor;
    for (let at = 0; at < unit.weights.length; at++) unit.weights[at] *= factor;
  }
}

function fitOne(draw, standards, random) {
  const input = new Float64Array(standards.length);
  const output = { bias: 0 };
  const units = Array.from({ length: UNITS }, (_, index) => ({
    weights: input.map(() => (random() - 0.5) * 0.2),
    bias: 0,
    say: index % 2 ? 0.3 : -0.3,
    value: 0,
  }));
  for (let step = 0; step < STEPS; step++) {
    const rate = RATE * (1 - step / STEPS);
    const { row, label } = draw();
    for (let at = 0; at < input.length; at++)
      input[at] = random() < DROPOUT ? 0 : ((row[at] - standards[at].mean) * standards[at].scale) / (1 - DROPOUT);
    learn({ units, output }, input, label, rate);
    if (step % DECAY_EVERY === 0) shrink(units, 1 - DECAY_EVERY * rate * DECAY);
  }
  return { units, output };
}

/** Fits `examples`, each `{row, label, weight}`. The mean of the members, and the standardising of the signals, are folded into one network. */
export function fit(examples, signals) {
  const random = randomNumbers();
  const standards = standardsOf(examples);
  const draw = drawer(examples, random);
  const members = Array.from({ length: MEMBERS }, () => fitOne(draw, standards, random));
  const units = members.flatMap((member) => member.units);
  const rounded = (value) => Number(value.toFixed(4));
  const shiftOf = (weights) => standards.reduce((sum, { mean, scale }, at) => sum + weights[at] * scale * mean, 0);
  return {
    signals,
    weights: standards.flatMap(({ scale }, at) => units.map(({ weights }) => rounded(weights[at] * scale))),
    biases: units.map(({ bias, weights }) => rounded(bias - shiftOf(weights))),
    outputWeights: units.map(({ say }) => rounded(say / MEMBERS)),
    outputBias: rounded(members.reduce((sum, { output }) => sum + output.bias, 0) / MEMBERS),
  };
}
