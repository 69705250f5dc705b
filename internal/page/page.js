"use strict";

const pageSize = 100;
const { resources, processes } = JSON.parse(document.getElementById("lists").textContent);
const filter = document.getElementById("filter");
const only = document.getElementById("only");
const sectionOf = (view) => document.querySelector(`[data-view="${view}"]`);
const findings = [...document.querySelectorAll("article")];
const resourceCalls = new Set(resources.flatMap((r) => r.calls));

// element makes text of every string, so nothing from a trace is parsed as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

const span = (kind, text) => text && element("span", { class: kind }, text);
const link = (view, id) => element("a", { href: `#${view}/${id}` }, id);
const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const duration = (micros) => (micros < 1e6 ? `${(micros / 1e3).toFixed(1)} ms` : `${(micros / 1e6).toFixed(2)} s`);
const shortened = (text) => text.replace(/^((?:name |id )?#[0-9a-f]{8})[0-9a-f]{8}$/, "$1");

// paged shows pageSize items at a time, starting with the page that has the one at index. frame takes their nodes.
function paged(items, render, index, frame = (nodes) => element("div", {}, ...nodes)) {
  const content = element("div", {});
  const range = element("span", { class: "quiet", role: "status" });
  const previous = element("button", { type: "button" }, "Previous");
  const next = element("button", { type: "button" }, "Next");
  const pager = items.length > pageSize && element("div", { class: "pager" }, previous, range, next);
  let from = 0;
  const turnTo = (start) => {
    from = start;
    const to = Math.min(from + pageSize, items.length);
    content.replaceChildren(frame(items.slice(from, to).map(render)));
    range.textContent = `${number(from + 1)}–${number(to)} of ${number(items.length)}`;
    // A disabled button would lose the keyboard's focus.
    previous.setAttribute("aria-disabled", from === 0);
    next.setAttribute("aria-disabled", to === items.length);
  };
  previous.onclick = () => from > 0 && turnTo(from - pageSize);
  next.onclick = () => from + pageSize < items.length && turnTo(from + pageSize);
  turnTo(Math.floor(Math.max(index, 0) / pageSize) * pageSize);
  return element("div", {}, pager, content);
}

// disclosure makes its body when it is first opened.
function disclosure(state, summary, body, open) {
  const node = element("details", { class: state }, element("summary", {}, ...summary));
  const fill = () => node.children.length === 1 && node.append(element("div", { class: "body" }, ...body()));
  node.ontoggle = fill;
  node.open = open;
  if (open) fill();
  return node;
}

function table(kind, label, headings, rows) {
  const head = element("tr", {}, ...headings.map((parts) => element("th", { scope: "col" }, ...parts)));
  return element("div", { class: "scroll", tabindex: "0", role: "group", "aria-label": label },
    element("table", { class: kind }, element("thead", {}, head), element("tbody", {}, ...rows)));
}

function sideBySideRow(resource, row) {
  let before;
  const cells = row.cells.map((cell, i) => {
    const column = resource.columns[i];
    // The configuration is no stage in the object's life.
    const isStage = column.name !== "config" && !column.null;
    const changed = isStage && before !== undefined && before !== cell.value;
    if (isStage) before = cell.value;
    return element("td", { class: cell.upstream ? "repaired" : changed && "changed" },
      element("div", { class: "value" }, shortened(cell.value)),
      cell.upstream && element("div", { class: "value said" }, `provider: ${shortened(cell.upstream)}`));
  });
  const path = element("th", { scope: "row" }, element("div", { class: "value" }, row.path));
  return element("tr", { class: row.atFault && resource.state }, path, ...cells);
}

function sideBySide(resource) {
  if (resource.rows.length === 0) {
    return [element("p", { class: "quiet" }, "Nothing differs. Calls: ", ...resource.calls.flatMap((id) => [link("timeline", id), " "]))];
  }
  const headings = [["Path"], ...resource.columns.map((c) => [c.null ? `${c.name} (none)` : c.name, link("timeline", c.call)])];
  const repaired = resource.rows.some((row) => row.cells.some((cell) => cell.upstream));
  return [
    paged(resource.rows, (row) => sideBySideRow(resource, row), 0, (rows) => table("sides", `${resource.type} side by side`, headings, rows)),
    element("p", { class: "quiet" }, `${resource.provider}. Only paths that differ are listed, and a shaded value is new at that step.`,
      repaired && " Where tfshim changed a value, the provider's own is below it."),
  ];
}

function resourceEntry(resource, open) {
  return disclosure(resource.state, [
    span("name", resource.type),
    span("", shortened(resource.label)),
    span("quiet gist", resource.error || resource.rows.slice(0, 8).map((row) => row.path).join(", ") || " "),
    span("badge", resource.state),
    span("quiet", [resource.action, resource.calls[0]].filter(Boolean).join(" · ")),
  ], () => sideBySide(resource), open);
}

const remark = ({ text, state }) => element("div", { class: `remark ${state}` }, text);

function callRow(process, call, isTarget) {
  const bar = element("div", {});
  const share = (micros) => `${(100 * micros) / Math.max(process.took, 1)}%`;
  bar.style.marginLeft = share(call.at);
  bar.style.width = share(call.took);
  return element("tr", { class: call.state, tabindex: isTarget && "-1", "aria-current": isTarget && "true" },
    element("th", { scope: "row" }, resourceCalls.has(call.id) ? link("resources", call.id) : call.id),
    element("td", {}, call.rpc, call.type && ` ${call.type}`, ...(call.remarks ?? []).map(remark)),
    element("td", {}, `+${(call.at / 1e6).toFixed(3)} s`),
    element("td", {}, duration(call.took)),
    element("td", { class: "track" }, bar));
}

function gistOf(calls) {
  const kinds = { ReadResource: "read", ReadDataSource: "data read", PlanResourceChange: "plan", ApplyResourceChange: "write" };
  const parts = Object.entries(kinds).map(([rpc, noun]) => [calls.filter((call) => call.rpc === rpc).length, noun]);
  const some = parts.filter(([n]) => n > 0).map(([n, noun]) => counted(n, noun)).join(", ");
  return counted(calls.length, "call") + (some && ` (${some})`);
}

function processEntry({ process, calls }, open, target) {
  if (process.command) {
    return element("div", { class: `command ${process.state}` },
      element("h2", { class: "name" }, process.title), span("badge", process.remark), span("quiet", `${process.start} · ${duration(process.took)}`));
  }
  const headings = [["Call"], ["RPC and type"], ["Began"], ["Took"], [`0 to ${duration(process.took)}`]];
  return disclosure(process.state, [
    span("quiet", String(process.number)),
    span("name", process.title),
    span("quiet gist", gistOf(calls)),
    span("badge doubtful", process.remark),
    span("badge", process.state),
    span("quiet", `${process.start.slice(11)} · ${duration(process.took)}`),
  ], () => [calls.length === 0 ? element("p", { class: "quiet" }, "This process got no call.") :
    paged(calls, (call) => callRow(process, call, call.id === target), calls.findIndex((call) => call.id === target),
      (rows) => table("calls", `The calls of process ${process.number}`, headings, rows))], open);
}

// fitting returns a test for the filter. Every word must be in an entry's text, but one such as 4.7 must be one of its calls.
function fitting() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  return (state, ids, textOf) => {
    if (only.value && state !== only.value) return false;
    const text = words.length > 0 ? textOf().join(" ").toLowerCase() : "";
    return words.every((word) => (/^\d+\.\d+$/.test(word) ? ids.includes(word) : text.includes(word)));
  };
}

function matches() {
  const fits = fitting();
  const filtered = Boolean(filter.value.trim() || only.value);
  const rowText = (row) => [row.path, ...row.cells.flatMap((cell) => [cell.value, cell.upstream])];
  const callsOf = (p) => p.calls.filter((c) => fits(c.state, [c.id], () => [p.title, c.rpc, c.type, ...(c.remarks ?? []).map((r) => r.text)]));
  return {
    filtered,
    findings: findings.filter((node) => fits(node.dataset.state, node.dataset.calls.split(" "), () => [node.textContent])),
    resources: resources.filter((r) => fits(r.state, r.calls, () => [r.provider, r.type, r.label, r.action, r.error, ...r.rows.flatMap(rowText)])),
    timeline: processes.map((process) => ({ process, calls: callsOf(process) })).filter(({ calls }) => !filtered || calls.length > 0),
  };
}

// Each view opens the entry that has the target call, or else its first that deserves a look, and returns what to focus.
const views = {
  findings(shown) {
    const kept = new Set(shown);
    for (const node of findings) node.hidden = !kept.has(node);
  },
  resources(shown, target) {
    const wanted = shown.find((r) => r.calls.includes(target));
    const opened = wanted ?? (shown.length === 1 || shown[0]?.state ? shown[0] : undefined);
    const list = sectionOf("resources").querySelector(".list");
    list.replaceChildren(paged(shown, (r) => resourceEntry(r, r === opened), shown.indexOf(opened)));
    return wanted && list.querySelector("[open] > summary");
  },
  timeline(shown, target, filtered) {
    const plugins = shown.filter(({ process }) => !process.command);
    const wanted = plugins.find(({ calls }) => calls.some((call) => call.id === target));
    const opened = wanted ?? (filtered ? plugins[0] : plugins.find(({ process }) => process.state === "failed"));
    const list = sectionOf("timeline").querySelector(".list");
    list.replaceChildren(paged(shown, (entry) => processEntry(entry, entry === opened, target), shown.indexOf(opened)));
    return list.querySelector("tr[aria-current]");
  },
};

// The address is #VIEW, or #VIEW/CALL.
function route() {
  const [view, target] = location.hash.slice(1).split("/");
  return { view: Object.hasOwn(views, view) ? view : "findings", target };
}

function show(target) {
  const { view } = route();
  const found = matches();
  const counts = { findings: found.findings.length, resources: found.resources.length, timeline: found.timeline.reduce((n, { calls }) => n + calls.length, 0) };
  for (const tab of document.querySelectorAll("nav a")) {
    const name = tab.hash.slice(1);
    tab.querySelector(".count").textContent = number(counts[name]);
    tab.ariaCurrent = name === view ? "page" : null;
    sectionOf(name).hidden = name !== view;
  }
  for (const node of document.querySelectorAll("[data-unfiltered]")) node.hidden = found.filtered;
  document.getElementById("no-match").hidden = !found.filtered || counts[view] > 0;
  document.getElementById("status").textContent = found.filtered ? `${number(counts[view])} fit the filter` : "";
  return views[view](found[view], target, found.filtered);
}

function clearFilter() {
  filter.value = only.value = "";
}

function navigate() {
  const { target } = route();
  let node = show(target);
  if (target && !node) {
    // The filter hides it.
    clearFilter();
    node = show(target);
  }
  node?.focus({ preventScroll: true });
  (node ?? document.body).scrollIntoView();
}

filter.oninput = only.onchange = () => void show();
document.getElementById("clear").onclick = () => {
  clearFilter();
  show();
  filter.focus();
};
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== filter && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    filter.focus();
    filter.select();
  } else if (event.key === "Escape" && (filter.value || only.value)) {
    clearFilter();
    show();
  }
});
window.addEventListener("hashchange", navigate);
document.getElementById("bar").hidden = false;
navigate();
