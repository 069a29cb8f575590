const PAGE = 50;
const OPEN_AT_FIRST = 3;
const byId = id => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const filters = byId("filters");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const nameOf = rule => report.rules[rule].name;

// Shows the first items of a list, and a button for the next.
function paged(container, items, draw, from = 0) {
  container.append(...items.slice(from, from + PAGE).map((item, place) => draw(item, from + place)));
  const rest = items.length - from - PAGE;
  if (rest <= 0) return;
  const button = html("button", { type: "button" }, `Show more (${rest.toLocaleString("en")} left)`);
  button.addEventListener("click", () => {
    button.remove();
    paged(container, items, draw, from + PAGE);
  });
  container.append(button);
}

function drawRule([index, role]) {
  const { at, text } = report.rules[index];
  const place = at.sheet ? `${at.sheet}!${at.cell}` : (at.cell ?? at.line);
  return html("figure", {}, html("figcaption", {}, `${at.file}:${place}`, role && ` · ${role}`), html("pre", {}, text));
}

function drawFinding(finding, place) {
  const entry = (name, value) => [html("dt", {}, name), html("dd", {}, value)];
  const unseen = finding.ruleCount - finding.rules.length;
  const details = html("details", { class: finding.severity },
    html("summary", {}, html("b", {}, `${finding.severity} · ${finding.kind}`), finding.message),
    html("div", { class: "body" },
      html("div", { class: "rules" }, finding.rules.map(drawRule)),
      unseen > 0 ? html("div", { class: "more" }, `and ${counted(unseen, "more rule")}`) : null,
      finding.picture && drawPicture(finding.picture),
      html("dl", {},
        finding.evidence.flatMap(([name, lines]) => entry(name, html("pre", {}, lines.join("\n")))),
        finding.notes.flatMap(note => entry("note", note)),
        finding.help && entry("help", finding.help))));
  details.open = place < OPEN_AT_FIRST;
  return details;
}

function drawQuestion({ kind, rules, reason }) {
  return html("details", {},
    html("summary", {}, html("b", {}, kind), `${rules.map(rule => `"${nameOf(rule)}"`).join(", ")}: ${reason}`),
    html("div", { class: "body" }, html("div", { class: "rules" }, rules.map(rule => drawRule([rule])))));
}

function showFindings() {
  const { severity, kind, text } = Object.fromEntries(new FormData(filters));
  const mentions = words => words.toLowerCase().includes(text.trim().toLowerCase());
  const findings = report.findings.filter(finding =>
    (!severity || finding.severity === severity) && (!kind || finding.kind === kind) &&
    (mentions(finding.message) || finding.rules.some(([rule]) => mentions(nameOf(rule)))));
  byId("matching").value = `${findings.length.toLocaleString("en")} of ${counted(report.findings.length, "finding")}`;
  byId("findings").replaceChildren(findings.length ? "" : html("p", {}, report.findings.length ? "No finding fits these filters." : "No findings."));
  paged(byId("findings"), findings, drawFinding);
}

function showSummary() {
  const total = (count, label, tone) => html("div", { class: count ? tone : "" }, html("b", {}, count.toLocaleString("en")), label);
  byId("files").append(report.files.join(", "));
  byId("summary").append(report.summary);
  byId("totals").append(
    ...report.counts.map(([severity, count]) => total(count, count === 1 ? severity : `${severity}s`, severity)),
    total(report.questions.undecided, "undecided", ""),
    ...(report.not_analysed.length ? [total(report.not_analysed.length, "not analysed", "warning")] : []));
  const assumed = report.assumptions.map(assumption => `Assumed: ${assumption}.`);
  const leftOut = report.leftOut.map(([kind, severity, count]) => `Not listed: ${counted(count, `more ${kind} ${severity}`)}.`);
  byId("notices").append(...[...leftOut, ...report.notices, ...assumed].map(notice => html("li", {}, notice)));
}

function showFilters() {
  for (const [name, values] of [["severity", report.counts.map(([severity]) => [severity, ""])], ["kind", report.kinds]]) {
    for (const [value, title] of values) {
      const count = report.findings.filter(finding => finding[name] === value).length;
      if (count) filters.elements[name].append(html("option", { value, title }, `${value} (${count.toLocaleString("en")})`));
    }
  }
  filters.addEventListener("input", showFindings);
  filters.addEventListener("submit", event => event.preventDefault());
}

function showGraph() {
  if (!report.edges.length) return byId("graph-caption").append("No rule was found to trigger another.");
  const part = report.edges.length < report.edgeCount ? ` Of ${counted(report.edgeCount, "arrow")}, ${report.edges.length} are drawn, those of cycles first.` : "";
  byId("graph-caption").append(`An arrow says that one rule may lead to another. Cycles are red. Choose a rule to see its findings.${part}`);
  byId("graph").append(drawGraph(report.edges, nameOf, rule => {
    filters.reset();
    filters.elements.text.value = nameOf(rule);
    showFindings();
    byId("findings-title").scrollIntoView();
  }));
}

showSummary();
showFilters();
showFindings();
if (!report.undecided.length) byId("undecided").append(html("p", {}, "Every question was decided."));
paged(byId("undecided"), report.undecided, drawQuestion);
byId("not_analysed-section").hidden = !report.not_analysed.length;
paged(byId("not_analysed"), report.not_analysed, line => html("p", {}, line));
showGraph();
