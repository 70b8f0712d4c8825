// Correlations of any two genes. Each sample's weight in each pair would not fit in the file, so
// the page fits the biweight itself; the browser tests hold it to `celweave.biweight_fit`.

const finite = (values) => values.filter(Number.isFinite);
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const ascending = (values) => Float64Array.from(finite(values)).sort();

function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  const below = Math.floor(place);
  return sorted[below] + (place - below) * (sorted[Math.ceil(place)] - sorted[below]);
}

// In median absolute deviations from the median, scaled as a standard deviation.
function robustScores(values) {
  const centre = quantile(ascending(values), 0.5);
  const spread = 1.4826 * quantile(ascending(values.map((v) => Math.abs(v - centre))), 0.5);
  return values.map((value) => (value - centre) / spread);
}

function ranks(values) {
  const sorted = ascending(values);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

// The weighted means, standard deviations and correlation.
function moments(x, y, weights) {
  let [sum, mx, my, xx, yy, xy] = [0, 0, 0, 0, 0, 0];
  for (let i = 0; i < x.length; i++) {
    sum += weights[i];
    mx += weights[i] * x[i];
    my += weights[i] * y[i];
  }
  [mx, my] = [mx / sum, my / sum];
  for (let i = 0; i < x.length; i++) {
    xx += weights[i] * (x[i] - mx) ** 2;
    yy += weights[i] * (y[i] - my) ** 2;
    xy += weights[i] * (x[i] - mx) * (y[i] - my);
  }
  return { mx, my, sx: Math.sqrt(xx / sum), sy: Math.sqrt(yy / sum), r: xy / Math.sqrt(xx * yy) };
}

const pearson = (x, y) => moments(x, y, x.map(() => 1)).r;

// The s at which max(1 - s·distance, 0)³ averages 1 - breakdown. Newton's steps rise to it from 0.
function biweightScale(distances) {
  let scale = 0;
  for (let step = 0; step < 100; step++) {
    let [excess, slope] = [(study.breakdown - 1) * distances.length, 0];
    for (let i = 0; i < distances.length; i++) {
      const left = Math.max(1 - scale * distances[i], 0);
      excess += left * left * left;
      slope += 3 * left * left * distances[i];
    }
    if (!(excess / slope > 1e-4 * scale)) return scale + (excess / slope || 0);
    scale += excess / slope;
  }
  return scale;
}

// Of robust scores with no missing value.
function biweight(x, y, tolerance) {
  const weights = new Float64Array(x.length);
  const distances = Float64Array.from(x.map((_, i) => x[i] ** 2 + y[i] ** 2));
  let r = NaN;
  for (let round = 0, change = Infinity; round < 2000 && change > tolerance; round++) {
    const scale = biweightScale(distances);
    change = 0;
    for (let i = 0; i < x.length; i++) {
      const weight = Math.max(1 - scale * distances[i], 0) ** 2;
      change = Math.max(change, Math.abs(weight - weights[i]));
      weights[i] = weight;
    }
    const fit = moments(x, y, weights);
    r = fit.r;
    if (!(1 - r * r > 1e-12)) break; // the samples that count lie on a line
    for (let i = 0; i < x.length; i++) {
      const u = (x[i] - fit.mx) / fit.sx;
      const v = (y[i] - fit.my) / fit.sy;
      distances[i] = u * u - 2 * r * u * v + v * v;
    }
  }
  return { r, weights };
}

// By the network's measure, of two genes' robust scores. `shared` lists the samples that count.
function correlate(first, second, tolerance = 1e-6) {
  const shared = range(first.length).filter((i) => Number.isFinite(first[i] + second[i]));
  const [x, y] = [first, second].map((scores) => shared.map((i) => scores[i]));
  if (study.measure === "biweight") return { shared, ...biweight(x, y, tolerance) };
  return { shared, r: study.measure === "spearman" ? pearson(ranks(x), ranks(y)) : pearson(x, y) };
}
