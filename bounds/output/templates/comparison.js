const byId = (id) => document.getElementById(id);
const margin = { left: 48, right: 20, top: 10, bottom: 24 };

function read(name) {
  const slider = byId(name);
  const value = JSON.parse(slider.dataset.values)[slider.valueAsNumber];
  const shown = value < 0.001 ? value.toExponential() : String(value);
  byId(`${name}-value`).value = shown;
  slider.setAttribute("aria-valuetext", shown);
  return { position: slider.valueAsNumber, value };
}

function ticks(largest) {
  const decade = 10 ** Math.floor(Math.log10(largest / 5));
  const step = [1, 2, 5, 10].map((k) => k * decade).find((size) => largest / size <= 5);
  return Array.from({ length: Math.floor(largest / step) + 1 }, (_, i) => +(i * step).toPrecision(3));
}

function draw() {
  const gap = read("gap");
  const horizon = read("horizon").value;
  const count = times.indexOf(horizon) + 1;
  const chosen = contenders.map((c) => c.curves[gap.position * c.count + read(c.parameter).position]);

  // A loose bound leaves the chart, so that it cannot flatten the simulated curves.
  const atEnd = (line) => Math.max(...chosen.map((curve) => curve[line][count - 1]));
  const simulated = Math.max(atEnd("mean"), atEnd("high"));
  const near = chosen.map((curve) => curve.bound[count - 1]).filter((bound) => bound <= 2 * simulated);
  const ceiling = 1.05 * Math.max(simulated, ...near);
  const { width, height } = byId("chart").getBoundingClientRect();
  const x = (t) => margin.left + (t / horizon) * (width - margin.left - margin.right);
  const y = (r) => height - margin.bottom - (r / ceiling) * (height - margin.top - margin.bottom);
  const points = (line) =>
    line.slice(0, count).flatMap((r, i) => (r === null ? [] : [`${x(times[i])} ${y(r)}`]));

  byId("axes").innerHTML = [
    ...ticks(ceiling).map((r) => `<path class="grid" d="M${x(0)} ${y(r)}H${x(horizon)}"/>
      <text x="${x(0) - 6}" y="${y(r) + 4}" text-anchor="end">${r}</text>`),
    ...ticks(horizon).map((t) => `<text x="${x(t)}" y="${height - 6}" text-anchor="middle">${t}</text>`),
  ].join("");
  contenders.forEach(({ policy }, i) => {
    const curve = chosen[i];
    const origin = `${x(0)} ${y(0)}`;
    const paths = {
      band: [origin, ...points(curve.low), ...points(curve.high).reverse()],
      mean: [origin, ...points(curve.mean)],
      bound: points(curve.bound),
    };
    for (const [name, path] of Object.entries(paths)) {
      byId(policy).querySelector(`.${name}`).setAttribute("d", path.length ? `M${path.join("L")}` : "");
    }
    const bound = curve.bound[count - 1];
    byId(`${policy}-bound`).textContent = bound === null ? "none before 2m rounds" : Math.ceil(10 * bound) / 10;
  });
  tabulate(chosen, count - 1, horizons.indexOf(horizon));
}

function tabulate(chosen, time, horizon) {
  const [exact, simulated] = chosen.map((curve, i) => ({
    policy: contenders[i].policy,
    mean: curve.mean[time],
    least: curve.least[horizon],
    most: curve.most[horizon],
  }));
  const { least, most } = simulated;
  // No more decimals than the interval can bear, and its ends are rounded outwards.
  const decimals = Math.min(3, Math.max(0, Math.ceil(-Math.log10((most - least) / 2))));
  const fixed = (x, round) => (round(x * 10 ** decimals) / 10 ** decimals).toFixed(decimals);
  byId(`${exact.policy}-mean`).textContent = +exact.mean.toPrecision(4);
  byId(`${exact.policy}-interval`).textContent = "exact";
  byId(`${simulated.policy}-mean`).textContent = fixed(simulated.mean, Math.round);
  byId(`${simulated.policy}-interval`).textContent = `${fixed(least, Math.floor)} to ${fixed(most, Math.ceil)}`;
  const winner = exact.most < least ? exact : most < exact.least ? simulated : null;
  byId("winner").textContent = winner ? `${winner.policy} has the smaller regret.` : "Too close to call from these runs.";
}

addEventListener("input", draw);
addEventListener("resize", draw);
addEventListener("pageshow", draw);
draw();
