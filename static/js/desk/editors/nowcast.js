// A nowcast tool, run on whichever of the bought rain the forecaster trusts.
import { labelled, row, select } from "../dom.js";

export function nowcastFrom(desk, text, tool, args, take) {
  const { source_variable: asked } = desk.params.basis ?? desk.params;
  const usable = desk
    .artifacts("evidence")
    .filter(({ variable }) => [asked, "precipitation_rate", "reflectivity"].includes(variable));
  const options = usable.length
    ? usable.map(({ artifact, label }) => [artifact, label])
    : [["", "Buy a radar first"]];
  const radar = select(options, desk.scratch.radar, (artifact) =>
    Object.assign(desk.scratch, { radar: artifact }),
  );
  return row(
    labelled("From", radar),
    desk.toolButton(text, tool, () => ({ ...args(), radar: radar.value }), take, {
      disabled: !usable.length,
    }),
  );
}
