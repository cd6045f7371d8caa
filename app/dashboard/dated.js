// The panels that follow the chosen date.

import { updateDay } from "./day.js";
import { $ } from "./dom.js";
import { updateOutlook } from "./outlook.js";
import { updatePositions } from "./positions.js";
import { updateSectors } from "./sectors.js";

export function showDated(subject, { date, hasValue, period }, chart) {
  const { name: universe, status, pasted } = subject;
  const version = [status.pending_from == null, status.last_run?.finished_at]; // when it changes, the answers may have
  const question = { universe, date, version };
  const isStored = hasValue && !pasted;
  $("day-bar").hidden = Boolean(pasted);
  updateDay(!pasted && question, subject);
  updateOutlook(isStored && question, subject);
  if (pasted) updatePositions({ universe, date: pasted.latest.date, positions: pasted.positions });
  else updatePositions(hasValue && subject.kind === "portfolio" && question);
  updateSectors(isStored && question, { period, chart });
}
