interface Panel {
  readonly title: string;
  readonly description: string;
  readonly type: "stat" | "timeseries";
  readonly unit?: string;
  /** PromQL, by the legend of its series. */
  readonly queries: Readonly<Record<string, string>>;
}

/** During a change of leader, two pods' series overlap for a moment. */
const gauge = (name: string): string => `max without (instance, pod) (ig_operator_${name})`;
const increaseBy = (labels: string, name: string): string => `sum by (${labels}) (increase(ig_operator_${name}[1h]))`;
const callsBy = (label: string): string =>
  `60 * sum by (${label}) (rate(ig_operator_aws_calls_total[$__rate_interval]))`;

const cost = gauge("hourly_cost_dollars");
const onDemandCost = gauge("on_demand_hourly_cost_dollars");
const possibleCost = gauge("possible_hourly_cost_dollars");
const monthly = (hourly: string): string => `730 * sum(${hourly})`;
const money = { unit: "currencyUSD" };

const ROWS: readonly (readonly Panel[])[] = [
  [
    {
      title: "Monthly cost",
      description: "List prices for the instances that run now.",
      type: "stat",
      ...money,
      queries: { Cost: monthly(cost) },
    },
    {
      title: "Monthly saving",
      description: "What spot saves against on-demand.",
      type: "stat",
      ...money,
      queries: { Saving: monthly(`${onDemandCost} - ${cost}`) },
    },
    {
      title: "Could save",
      description: "The further monthly saving with every instance on spot.",
      type: "stat",
      ...money,
      queries: { Saving: monthly(`${cost} - ${possibleCost}`) },
    },
    {
      title: "Groups without a price",
      description: "The cost panels may leave these groups out.",
      type: "stat",
      queries: { Groups: `sum(${gauge("missing_prices")} > bool 0)` },
    },
  ],
  [
    {
      title: "Hourly cost",
      description: "All groups together.",
      type: "timeseries",
      ...money,
      queries: { Now: `sum(${cost})`, "All on-demand": `sum(${onDemandCost})`, "All spot": `sum(${possibleCost})` },
    },
    {
      title: "Best candidates for spot",
      description: "What each group could save in a month.",
      type: "timeseries",
      ...money,
      queries: { "{{group}}": `topk(10, 730 * (${cost} - ${possibleCost}) > 0)` },
    },
  ],
  [
    {
      title: "Nodes by capacity type",
      description: "The instances of all groups.",
      type: "timeseries",
      queries: { "{{purchase}}": `sum by (purchase) (${gauge("nodes")})` },
    },
    {
      title: "Ready against desired",
      description: "If a group's instance types have weights, its desired capacity counts units and not nodes.",
      type: "timeseries",
      queries: { Ready: `sum(${gauge("ready_nodes")})`, Desired: `sum(${gauge("desired_capacity")})` },
    },
  ],
  [
    {
      title: "Rollouts",
      description: "The nodes that each group still has to replace.",
      type: "timeseries",
      queries: { "{{group}}": `${gauge("outdated_nodes")} > 0` },
    },
    {
      title: "What holds rollouts",
      description: "Groups, by what holds them. ig-operator status -A names each one.",
      type: "timeseries",
      queries: {
        "{{reason}}": `${gauge("waiting_groups")} > 0`,
        Locked: `sum(${gauge('groups{state="Locked"}')})`,
        "Blocked drain": `sum(${gauge("blocked_drains")} > bool 0)`,
        Stalled: `sum(${gauge("group_stalled")})`,
      },
    },
  ],
  [
    {
      title: "Disruptions by reason",
      description: "Drains that started in the last hour.",
      type: "timeseries",
      queries: { "{{reason}}": increaseBy("reason", "disruptions_total") },
    },
    {
      title: "Interruptions by pool",
      description: "Spot instances that AWS reclaimed in the last hour.",
      type: "timeseries",
      // A pool's series appears with its first interruption, which `increase` cannot see.
      queries: {
        "{{instance_type}} {{zone}}":
          "sum by (instance_type, zone) (ig_operator_interruptions_total unless ig_operator_interruptions_total offset 1h " +
          "or increase(ig_operator_interruptions_total[1h]))",
      },
    },
  ],
  [
    {
      title: "AWS calls by action",
      description: "Calls a minute, including retries.",
      type: "timeseries",
      queries: { "{{action}}": callsBy("action") },
    },
    {
      title: "AWS calls by outcome",
      description: "Calls a minute, including retries.",
      type: "timeseries",
      queries: { "{{outcome}}": callsBy("outcome") },
    },
  ],
];

const GRID_WIDTH = 24;
const HEIGHTS = { stat: 4, timeseries: 8 };
const datasource = { type: "prometheus", uid: "${datasource}" };

export function renderDashboard(): string {
  const panels: object[] = [];
  let top = 0;
  for (const row of ROWS) {
    const width = GRID_WIDTH / row.length;
    const height = Math.max(...row.map(({ type }) => HEIGHTS[type]));
    for (const [column, { queries, unit = "short", ...panel }] of row.entries()) {
      const targets = Object.entries(queries).map(([legendFormat, expr], index) => {
        return { refId: `Q${index + 1}`, expr, legendFormat, instant: panel.type === "stat" };
      });
      const gridPos = { x: column * width, y: top, w: width, h: height };
      const fieldConfig = { defaults: { unit, color: { mode: "palette-classic" } }, overrides: [] };
      panels.push({ id: panels.length + 1, ...panel, gridPos, datasource, fieldConfig, targets });
    }
    top += height;
  }
  const dashboard = {
    uid: "ig-operator",
    title: "InstanceGroups",
    description: "Written by `npm run generate` from scripts/generate/dashboard.ts.",
    schemaVersion: 39,
    time: { from: "now-24h", to: "now" },
    refresh: "1m",
    templating: { list: [{ name: "datasource", label: "Data source", type: "datasource", query: "prometheus" }] },
    panels,
  };
  return `${JSON.stringify(dashboard, null, 2)}\n`;
}
