// Each direction's share of the variance, with those that the variance rule counted set apart.

import { axis, colour, draw, uPlot } from "./charts.js";
import { choices, el, fill } from "./dom.js";
import { percent, threshold } from "./format.js";

const LABELS = { pca: "PCA", autoencoder: "Autoencoder", isomap: "Isomap" };
const ABOUT = {
  pca: "PCA finds the straight directions that explain the most variance. Its count is the headline. Noise counts too, so it reads high.",
  autoencoder:
    "The autoencoder is a small neural network that squeezes each day through as few units as it can. It passes over more of the noise, so it counts fewer than PCA.",
  isomap:
    "Isomap measures distances along chains of similar days, so it can follow curves. On a window's few days its level is rough.",
};
const DECADES = [0.0001, 0.001, 0.01, 0.1, 1];
let wanted = "pca";

export function showSpectrum(value, workings) {
  const { spectra, method } = workings;
  const names = Object.keys(spectra);
  const name = names.includes(wanted) ? wanted : names[0];
  choices(
    "estimators",
    Object.fromEntries(
      names.map((each) => [each, `${LABELS[each] ?? each} ${value.estimates[`${each}_variance`] ?? ""}`]),
    ),
    name,
    (choice) => {
      wanted = choice;
      showSpectrum(value, workings);
    },
  );
  const values = (spectra[name] ?? []).map((each) => each ** 2);
  const count = value.estimates[`${name}_variance`];
  const total = values.reduce((sum, each) => sum + each, 0);
  const shares = (counted) => values.map((each, index) => (index < count === counted ? each / total : null));
  const bars = (shade) => ({
    fill: colour(shade),
    width: 0,
    paths: uPlot.paths.bars({ size: [0.72, 28] }),
    points: { show: false },
  });
  // The first share may be a hundred times that at the cut-off, so the scale is logarithmic.
  const floor = 10 ** Math.floor(Math.log10(Math.min(0.001, values[count - 1] / total / 2 || 1)));
  const options = {
    scales: { x: { time: false, range: [0.3, values.length + 0.7] }, y: { distr: 3, range: [floor, 1], clamp: floor } },
    axes: [
      axis({ grid: { show: false }, size: 28, space: 36, incrs: [1, 2, 5, 10, 20, 50, 100, 200] }),
      axis({
        size: 48,
        splits: () => DECADES.filter((each) => each > floor / 2),
        filter: (_, ticks) => ticks,
        values: (_, ticks) => ticks.map((tick) => `${tick * 100}%`),
      }),
    ],
    series: [{}, bars("accent"), bars("faint")],
  };
  draw("spectrum", options, [values.map((_, index) => index + 1), shares(true), shares(false)]);
  const shown =
    `Bars are each direction's share of the variance, on a log scale; the largest has ${percent(values[0] / total)}. ` +
    `It takes the first ${count} of ${values.length}, in colour, to explain ${threshold(method)}.`;
  fill(
    "spectrum-note",
    el("p", values.length ? shown : "This date has no spectrum."),
    el(
      "p.note",
      ABOUT[name],
      " The methods mean different things by a direction, so compare each count only with its own past.",
    ),
  );
}
