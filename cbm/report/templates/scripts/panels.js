// One well's lines as the panels of its chart: gas, water and pressure, against time or against cumulative gas.
const { clock, outlook, backtest, units } = wells;
const STEPS_A_MONTH = 365.25 / 12 / clock.days;
const UNEDITED = { color: "#6a4fb3", dash: "dash" };
const PRESSURE_COLOURS = { bhp: "#2f7d5b", casing_pressure: colours.baseline };
const CASES = { p90: "P90", p50: "P50", p10: "P10" };

const middles = ({ starts, widths }) => starts.map((start, i) => start + (widths[i] - 1) / 2);
const curveOf = (line, first) => ({ x: middles(line).map((step) => first + step), y: line.values });
const hasValues = (line) => Boolean(line?.values.some((value) => value !== null));

class Well {
  constructor(position, lines) {
    Object.assign(this, { position, lines });
    this.firstAhead = outlook ? wells.start + outlook.origins[position] + 1 : backtest.start;
  }

  // The curves that are laid end to end: one, unless this is a backtest.
  forecasts(target, measure) {
    const [low, high, turn] = ["p90", "p10", "turn"].map((name) => this.lines[`${target} ${name}`]?.values);
    const { x, y } = curveOf(this.lines[`${target} ${measure}`], this.firstAhead);
    const found = [];
    let current;
    y.forEach((value, i) => {
      if (value === null) return;
      const own = Math.round(turn?.[i] ?? 0);
      if (own !== current) found.push({ x: [], y: [], low: [], high: [] });
      current = own;
      for (const [key, values] of Object.entries({ x, y, low, high })) found.at(-1)[key].push(values[i]);
    });
    return found;
  }

  // The gas made up to the middle of each point of the history. As in the reserves, a gap counts at the rate before
  // it in daily records, and for nothing in monthly ones.
  cumulative() {
    const { values, widths } = this.lines.gas;
    const last = values.findLastIndex((value) => value !== null);
    let rate = 0, total = 0;
    const sums = values.map((value, i) => {
      rate = value ?? (clock.step === "day" && i < last ? rate : 0);
      const volume = rate * widths[i] * clock.days;
      total += volume;
      return total - volume / 2;
    });
    // Rounding and unequal months must not part the history from the curves that go on from it.
    const scale = outlook && total ? outlook.produced[this.position] / total : 1;
    return sums.map((sum) => sum * scale);
  }

  // A case's curve: its mean rate in the middle of each span, and then the point at which it ends.
  life(name, againstCumulative) {
    const { starts, widths, values } = this.lines[`life ${name}`];
    const [lastMonth, lastRate] = this.lines[`end ${name}`].values;
    const stepOf = (month) => this.firstAhead + month * STEPS_A_MONTH - 0.5;
    const curve = { x: [], y: [] };
    let total = outlook.produced[this.position];
    values.forEach((rate, i) => {
      const months = Math.min(widths[i], lastMonth - starts[i]);
      if (rate === null || months <= 0) return;
      const volume = rate * months * STEPS_A_MONTH * clock.days;
      total += volume;
      curve.x.push(againstCumulative ? total - volume / 2 : stepOf(starts[i] + months / 2));
      curve.y.push(rate);
    });
    if (curve.x.length) {
      curve.x.push(againstCumulative ? total : stepOf(lastMonth));
      curve.y.push(lastRate);
    }
    return curve;
  }

  lifeTraces(againstCumulative) {
    const traces = Object.entries(CASES).map(([name, label]) => {
      const line = { color: colours.gas, ...{ p90: { dash: "dot" }, p50: { width: 2.4 }, p10: { dash: "dashdot" } }[name] };
      return lineTrace(label, this.life(name, againstCumulative), line);
    });
    if (hasValues(this.lines["life unedited"])) {
      traces.push(lineTrace("unedited P50", this.life("unedited", againstCumulative), UNEDITED));
    }
    if (againstCumulative) {
      const x = Object.keys(CASES).map((name) => outlook.eur[name][this.position]);
      const text = Object.values(CASES).map((label, i) => `${label} ${hoverText(x[i])} ${units.gas}`);
      const marks = { mode: "markers", marker: { color: colours.measured, size: 9, symbol: "diamond" }, text };
      const y = Object.keys(CASES).map((name) => this.lines[`end ${name}`].values[1]);
      traces.push(lineTrace("EUR: P90, P50, P10", { x, y }, {}, marks));
    }
    return traces;
  }

  aheadTraces(target) {
    const forecasts = this.forecasts(target, outlook ? "forecast" : "p50");
    if (!forecasts.length) return [];
    const traces = forecastTraces(outlook ? "mean" : "P50", forecasts, colours[target]);
    const beside = (name) => curveOf(this.lines[`${target} ${name}`], this.firstAhead);
    if (outlook) traces.push(lineTrace("P50", beside("p50"), { color: colours[target], dash: "dot", width: 1.3 }));
    if (hasValues(this.lines[`${target} unedited`])) traces.push(lineTrace("unedited mean", beside("unedited"), UNEDITED));
    return traces;
  }

  // [{label, traces, isRate}], with x in steps or in volume. Gas comes first; another panel needs something to show.
  panels(view) {
    const againstCumulative = view === "cumulative";
    const x = againstCumulative ? this.cumulative() : curveOf(this.lines.gas, wells.start).x;
    const measured = (name) => ({ x, y: this.lines[name].values });
    const panels = wells.targets.map((target) => {
      const traces = hasValues(this.lines[target]) ? measuredTraces("measured", measured(target)) : [];
      const wholeLife = outlook && target === "gas" && (againstCumulative || view === "life");
      if (wholeLife) traces.push(...this.lifeTraces(againstCumulative));
      else if (!againstCumulative) traces.push(...this.aheadTraces(target));
      return { label: `${target}, ${units[target]}/d`, traces, isRate: true };
    });
    const pressures = Object.entries(wells.pressures).filter(([name]) => hasValues(this.lines[name]));
    const traces = pressures.map(([name, label]) => lineTrace(label, known(measured(name)), { color: PRESSURE_COLOURS[name], width: 1.2 }));
    panels.push({ label: `pressure, ${units.pressure}`, traces, isRate: false });
    return panels.filter((panel, i) => i === 0 || panel.traces.length);
  }

  // The step after which the long tail takes over from the model, if it does within the horizon.
  get handover() {
    const leads = outlook?.leadsBeforeTail[this.position];
    return leads ? this.firstAhead + leads - 0.5 : null;
  }
}
