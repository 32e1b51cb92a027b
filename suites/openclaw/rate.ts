/** The normal quantile for 95% confidence. */
const Z = 1.959964;

export interface Rate {
  hits: number;
  runs: number;
  low: number;
  high: number;
}

/** Wilson's score interval, which stays sound for few runs and for rates near 0 and 1. */
export function rateOf(hits: number, runs: number): Rate {
  if (runs === 0) return { hits, runs, low: 0, high: 1 };
  const centre = hits + Z ** 2 / 2;
  const spread = Z * Math.sqrt((hits * (runs - hits)) / runs + Z ** 2 / 4);
  const scale = runs + Z ** 2;
  return { hits, runs, low: Math.max(0, (centre - spread) / scale), high: Math.min(1, (centre + spread) / scale) };
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

export function describeRate({ hits, runs, low, high }: Rate): string {
  return `${hits} of ${runs} (95% interval ${percent(low)} to ${percent(high)})`;
}
