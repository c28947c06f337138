import "./bar-chart.css";
import { type ReactNode, useState } from "react";

export type ChartTone = "good" | "info" | "caution" | "danger" | "other" | "muted";
export type ChartSeries = { name: string; tone: ChartTone };

/** One value and one text for each series. The values are only drawn, and the texts are what is read. */
export type Bar = { label: string; values: number[]; texts: string[] };

type Props = {
  title: string;
  series: ChartSeries[];
  bars: Bar[];
  /** Is given whole numbers only. */
  formatAxis: (value: number) => string;
  /** Shown in place of the chart when every value is zero. */
  empty?: string;
  /** Makes an entry of the legend a link to what it counts: in that bar, or with null in all of them. */
  link?: (series: number, bar: number | null, entry: ReactNode) => ReactNode;
};

/** Stacked bars. Pointing at one or touching it shows its figures, and screen readers get them all as a table. */
export function BarChart({
  title,
  series,
  bars,
  formatAxis,
  empty = "Nothing to show yet.",
  link,
}: Props): ReactNode {
  const [hovered, setHovered] = useState<number | null>(null);
  // A bar that is clicked stays chosen while the mouse goes to the legend.
  const [chosen, setChosen] = useState<number | null>(null);
  const pointed = hovered ?? chosen;
  const tallest = Math.max(0, ...bars.map(({ values }) => values.reduce((sum, value) => sum + value, 0)));
  if (tallest === 0) {
    return (
      <figure className="bar-chart">
        <figcaption>{title}</figcaption>
        <p className="chart-empty hint">{empty}</p>
      </figure>
    );
  }

  const top = axisTop(tallest);
  const shown = pointed === null ? undefined : bars[pointed];
  return (
    <figure className="bar-chart">
      <figcaption>{title}</figcaption>
      <div className="chart-drawing" aria-hidden="true">
        <div className="chart-axis">
          {[top, top / 2, 0].map((tick) => (
            <span key={tick}>{formatAxis(tick)}</span>
          ))}
        </div>
        <div
          className="chart-plot"
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setHovered(null)}
        >
          {bars.map(({ values }, position) => (
            <div
              // biome-ignore lint/suspicious/noArrayIndexKey: labels can repeat, as hours do when clocks go back.
              key={position}
              className={position === pointed ? "chart-bar pointed" : "chart-bar"}
              onPointerEnter={() => setHovered(position)}
              onPointerUp={() => setChosen(position === chosen ? null : position)}
            >
              {series.map(({ name, tone }, index) => {
                const share = (values[index] ?? 0) / top;
                return (
                  share > 0 && <span key={name} data-tone={tone} style={{ height: `${share * 100}%` }} />
                );
              })}
            </div>
          ))}
        </div>
        <div className="chart-labels">
          <span>{bars[0]?.label}</span>
          <strong>{shown?.label}</strong>
          <span>{bars.length > 1 && bars.at(-1)?.label}</span>
        </div>
      </div>
      <ul className="chart-legend" aria-hidden={!link}>
        {series.map(({ name, tone }, index) => {
          const entry = (
            <>
              {name} <strong>{shown?.texts[index]}</strong>
            </>
          );
          return (
            <li key={name}>
              <span className="swatch" data-tone={tone} />
              {link ? link(index, pointed, entry) : entry}
            </li>
          );
        })}
      </ul>
      <Figures title={title} series={series} bars={bars} />
    </figure>
  );
}

function Figures({ title, series, bars }: Pick<Props, "title" | "series" | "bars">): ReactNode {
  return (
    <div className="unseen">
      <table aria-label={title}>
        <thead>
          <tr>
            <th scope="col">When</th>
            {series.map(({ name }) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {bars.map(({ label, texts }, position) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: labels can repeat, as hours do when clocks go back.
            <tr key={position}>
              <th scope="row">{label}</th>
              {series.map(({ name }, index) => (
                <td key={name}>{texts[index]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A round number that clears the tallest bar, and whose half is whole. */
function axisTop(tallest: number): number {
  const half = Math.max(1, tallest / 2);
  const unit = 10 ** Math.floor(Math.log10(half));
  return Math.ceil(half / unit) * unit * 2;
}
