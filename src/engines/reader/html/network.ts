/** A neural network with one hidden layer. `scripts/extractor/train.mjs` makes it. */
export interface Network {
  /** The names of its inputs, in order. */
  signals: string[];
  /** For each signal in turn, its weight in each hidden unit. */
  weights: number[];
  biases: number[];
  outputWeights: number[];
  outputBias: number;
}

/** Counts and lengths enter by their order of magnitude. @public for scripts/ */
export const squash = (value: number): number => (value < 0 ? -Math.log1p(-value) : Math.log1p(value));

/** Takes the signals of a block one by one, then gives the chance that it is main content. */
export class Judge {
  private readonly weights: Float32Array;
  private readonly sums: Float64Array;
  private offset = 0;

  constructor(private readonly network: Network) {
    this.weights = Float32Array.from(network.weights);
    this.sums = Float64Array.from(network.biases);
  }

  readonly note = (_name: string, signal: number | boolean): void => {
    const { sums, weights, offset } = this;
    this.offset += sums.length;
    if (!signal) return;
    const value = signal === true ? Math.LN2 : squash(signal);
    for (let unit = 0; unit < sums.length; unit++) (sums[unit] as number) += value * (weights[offset + unit] as number);
  };

  /** Also makes ready for the next block. */
  chance(): number {
    const { sums, network } = this;
    let odds = network.outputBias;
    for (let unit = 0; unit < sums.length; unit++) {
      odds += Math.max(0, sums[unit] as number) * (network.outputWeights[unit] as number);
      sums[unit] = network.biases[unit] as number;
    }
    this.offset = 0;
    return 1 / (1 + Math.exp(-odds));
  }
}
