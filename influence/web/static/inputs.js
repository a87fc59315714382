// The controls beside the diagram: a slider and a box for each parameter, and what the strategy must achieve.
import { byId, element, keepChildren, setUnlessInUse } from "./dom.js";
import { enter, valueOf, valuesOf } from "./scenario.js";

const AIMS = ["maximize", "risk_tolerance"];

export function showInputs(answer) {
  byId("parameters").hidden = !answer.parameters.length;
  const rows = keepChildren(byId("sliders"), answer.parameters, (each) => `${each.name} ${each.label}`, slider);
  rows.forEach((row, at) => fillSlider(row, answer.parameters[at]));

  byId("aims").hidden = !answer.has_utilities;
  byId("goal").hidden = !answer.takes_requirements;
  byId("own").hidden = !answer.own_requirements.length;
  byId("own-requirements").textContent = answer.own_requirements.join("\n");
  byId("ignore_require").checked = Boolean(valueOf("ignore_require"));
  for (const key of AIMS) setUnlessInUse(byId(key), valueOf(key));
  const required = valuesOf("require");
  const adding = byId("new-requirement");
  if (required.includes(adding.value.trim())) adding.value = ""; // one that was refused stays, to be mended
  const boxes = keepChildren(byId("requirements"), [...required.keys()], String, requirement);
  boxes.forEach((box, at) => setUnlessInUse(box, required[at]));
}

function slider({ name, label }) {
  const box = element("input", { inputMode: "decimal", onchange: () => enter(`set.${name}`, box.value.trim()) });
  const range = element("input", { type: "range", ariaLabel: label });
  range.oninput = () => enter(`set.${name}`, (box.value = range.value), true);
  return element("div", { className: "parameter" }, element("label", { className: "field", title: name }, label, box), range);
}

function fillSlider(row, { low, high, step, value, slides }) {
  const [box, range] = row.querySelectorAll("input");
  setUnlessInUse(box, value);
  range.hidden = !slides;
  // The box takes values beyond the slider's ends, which then stretch.
  if (range !== document.activeElement) Object.assign(range, { min: Math.min(low, value), max: Math.max(high, value), step, value });
}

function requirement(at) {
  const box = element("input", { ariaLabel: `Requirement ${at + 1}` });
  box.onchange = () => enter("require", valuesOf("require").with(at, box.value.trim()));
  return box;
}

for (const key of AIMS) byId(key).onchange = () => enter(key, byId(key).value.trim());
byId("ignore_require").onchange = (event) => enter("ignore_require", event.target.checked ? "yes" : "");
byId("new-requirement").onchange = ({ target }) => enter("require", [...new Set([...valuesOf("require"), target.value.trim()])]);
