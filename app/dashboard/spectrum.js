// Each direction's share of the variance, with those that the variance rule counted set apart.

import { axis, colour, draw, uPlot } from "./charts.js";
import { $, choices } from "./dom.js";
import { percent } from "./format.js";

const LABELS = { pca: "PCA", autoencoder: "Autoencoder", isomap: "Isomap" };
const DECADES = [0.0001, 0.001, 0.01, 0.1, 1];
let wanted = "pca";

export function showSpectrum(value, workings) {
  const { spectra, method } = workings;
  const names = Object.keys(spectra);
  const name = names.includes(wanted) ? wanted : names[0];
  choices("estimators", Object.fromEntries(names.map((each) => [each, LABELS[each] ?? each])), name, (choice) => {
    wanted = choice;
    showSpectrum(value, workings);
  });
  const values = (spectra[name] ?? []).map((each) => each ** 2);
  const count = value.estimates[`${name}_variance`];
  const total = values.reduce((sum, each) => sum + each, 0);
  const shares = (counted) => values.map((each, index) => (index < count === counted ? each / total : null));
  const bars = (fill) => ({ fill: colour(fill), width: 0, paths: uPlot.paths.bars({ size: [0.72, 28] }), points: { show: false } });
  // The first share may be a hundred times that at the cut-off, so the scale is logarithmic.
  const floor = 10 ** Math.floor(Math.log10(Math.min(0.001, values[count - 1] / total / 2 || 1)));
  const options = {
    scales: { x: { time: false, range: [0.3, values.length + 0.7] }, y: { distr: 3, range: [floor, 1], clamp: floor } },
    axes: [
      axis({ grid: { show: false }, size: 28, space: 36, incrs: [1, 2, 5, 10, 20, 50, 100, 200] }),
      axis({ size: 48, splits: () => DECADES.filter((each) => each > floor / 2), filter: (_, ticks) => ticks, values: (_, ticks) => ticks.map((tick) => `${tick * 100}%`) }),
    ],
    series: [{}, bars("accent"), bars("faint")],
  };
  draw("spectrum", options, [values.map((_, index) => index + 1), shares(true), shares(false)]);
  $("spectrum-note").textContent = values.length
    ? `Each direction's share of the variance, on a log scale; the largest has ${percent(values[0] / total)}. ` +
      `It takes the first ${count} of ${values.length}, in colour, to explain ${Number((100 * method.variance_threshold).toPrecision(6))}%.`
    : "This date has no spectrum.";
}
