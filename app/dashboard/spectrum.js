// The values behind a date's counts, with those that the variance rule counted set apart.

import { axis, colour, draw, uPlot } from "./charts.js";
import { $, choices } from "./dom.js";
import { percent } from "./format.js";

const LABELS = { pca: "PCA", autoencoder: "Autoencoder", isomap: "Isomap" };
let wanted = "pca";

export function showSpectrum(value, workings) {
  const { spectra, method } = workings;
  const names = Object.keys(spectra);
  const name = names.includes(wanted) ? wanted : names[0];
  choices("estimators", Object.fromEntries(names.map((each) => [each, LABELS[each] ?? each])), name, (choice) => {
    wanted = choice;
    showSpectrum(value, workings);
  });
  const values = spectra[name] ?? [];
  const count = value.estimates[`${name}_variance`];
  const total = values.reduce((sum, each) => sum + each, 0);
  const shares = (counted) => values.map((each, index) => (index < count === counted ? each / total : null));
  const bars = (fill) => ({ fill: colour(fill), width: 0, paths: uPlot.paths.bars({ size: [0.72, 28] }), points: { show: false } });
  const options = {
    scales: { x: { time: false, range: [0.3, values.length + 0.7] }, y: { range: (_, __, high) => [0, high * 1.05] } },
    axes: [
      axis({ grid: { show: false }, size: 28, space: 36, incrs: [1, 2, 5, 10, 20, 50, 100, 200] }),
      axis({ size: 44, space: 34, incrs: [0.01, 0.02, 0.05, 0.1, 0.25], values: (_, ticks) => ticks.map((tick) => percent(tick)) }),
    ],
    series: [{}, bars("accent"), bars("faint")],
  };
  draw("spectrum", options, [values.map((_, index) => index + 1), shares(true), shares(false)]);
  $("spectrum-note").textContent = values.length
    ? `Each direction's share of the spectrum. It takes the first ${count} of ${values.length}, in colour, ` +
      `to explain ${percent(method.variance_threshold)} of the variance.`
    : "This date has no spectrum.";
}
