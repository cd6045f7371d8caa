// How each series is named, coloured and written, wherever it appears.

import { capital, fixed, percent } from "./format.js";

export const FAST = "fast_dimension";
export const HEADLINE = "pca_variance";
export const ALWAYS_DRAWN = [FAST, HEADLINE];

const HINTS = {
  residual_dimension: "Stress that the index hides: sectors or styles moving as blocks.",
  bets: "How well diversified the positions are. It sees hedges.",
  volatility: "How large the moves were, where a dimension says how alike.",
  mean_correlation: "The familiar measure of moving together. It rises under stress.",
  learned_dimension: "The dimension with the noise taken out, and its 80% interval.",
  pca_variance_adjusted: "The headline, for dates on which many members have no prices.",
};
const TITLES = {
  [HEADLINE]: "Headline dimension",
  pca_variance_adjusted: "Headline, adjusted for coverage",
  twonn: "TwoNN",
  mle: "MLE",
};
const BANDS = { learned_dimension: ["learned_dimension_low", "learned_dimension_high"] };
const COLOURS = 8;
const DASHES = [[], [7, 3], [2, 3]];

export const hintOf = (name) => HINTS[name];
export const bandOf = (name) => BANDS[name] ?? [];
export const titleOf = (name) =>
  TITLES[name] ??
  capital(
    name
      .replace(/^(pca|autoencoder|isomap)_(.*)/, "$1, $2 rule")
      .replaceAll("_", " ")
      .replace("pca", "PCA"),
  );

export function reading(name, value) {
  if (["volatility", "top_share"].includes(name)) return percent(value, 1);
  const isCount = Number.isInteger(value) && /_(share|cumulative|variance|factors)$/.test(name);
  return fixed(value, name === "mean_correlation" ? 2 : isCount ? 0 : 1);
}

/** The stored series of the catalogue, the most useful first, each with the `colour` and `dash` that it always has. */
export function chartable(catalogue) {
  const ends = Object.values(BANDS).flat();
  const stored = catalogue.filter(({ name, nightly }) => nightly && !ends.includes(name));
  const order = [...new Set([...ALWAYS_DRAWN, ...Object.keys(HINTS), ...stored.map(({ name }) => name)])];
  return order.flatMap((name, position) => {
    const overlay = position - ALWAYS_DRAWN.length;
    const colour = ["accent", "headline"][position] ?? `overlay-${overlay % COLOURS}`;
    const dash = DASHES[Math.max(Math.floor(overlay / COLOURS), 0) % DASHES.length];
    return stored.filter((each) => each.name === name).map((each) => ({ ...each, colour, dash }));
  });
}
