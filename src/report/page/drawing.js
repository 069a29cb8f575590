// Strings become text nodes here, and nowhere does the page parse markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(child => child != null));
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// One strip for each field: a row for each rule, and a last one for the region.
function drawPicture({ rows, axes }) {
  const cell = accepts => html("td", { class: accepts ? "in" : "", title: accepts ? "included" : "not included" });
  const strip = ({ field, stretches, accepts }) => html("table", {},
    html("caption", {}, field),
    html("tr", {}, html("th", {}), stretches.map(label => html("th", { scope: "col", title: label }, label))),
    rows.map((name, row) => html("tr", {}, html("th", { scope: "row", title: name }, name), accepts[row].map(cell))));
  return html("div", { class: "picture" }, axes.map(strip));
}

// Puts each rule to the right of those that lead to it, but for the edges that close a cycle.
function columnsOf(edges) {
  const targets = new Map(edges.flatMap(([from, to]) => [[from, []], [to, []]]));
  for (const [from, to] of edges) targets.get(from).push(to);
  const seen = new Set(), order = [];
  const visit = rule => {
    if (seen.has(rule)) return;
    seen.add(rule);
    targets.get(rule).forEach(visit);
    order.unshift(rule);
  };
  [...targets.keys()].forEach(visit);
  const column = new Map(order.map(rule => [rule, 0]));
  order.forEach((rule, place) => {
    for (const target of targets.get(rule).filter(target => order.indexOf(target) > place)) {
      column.set(target, Math.max(column.get(target), column.get(rule) + 1));
    }
  });
  return new Map([...targets.keys()].map(rule => [rule, column.get(rule)]));
}

function drawGraph(edges, nameOf, onChoose) {
  const WIDTH = 160, HEIGHT = 26, ACROSS = 220, DOWN = 54, MARGIN = 26, LONGEST_NAME = 22;
  const taken = [], places = new Map();
  for (const [rule, column] of columnsOf(edges)) {
    taken[column] = (taken[column] ?? 0) + 1;
    places.set(rule, { x: MARGIN + column * ACROSS, y: MARGIN + (taken[column] - 1) * DOWN });
  }
  const curve = (a, b) => {
    const middle = HEIGHT / 2, half = WIDTH / 2;
    if (a === b) return `M${a.x + half - 14},${a.y} c-8,-26 36,-26 28,0`;
    if (a.x >= b.x) return `M${a.x + half},${a.y + HEIGHT} C${a.x + half},${a.y + DOWN} ${b.x + half},${b.y + DOWN} ${b.x + half},${b.y + HEIGHT}`;
    // An edge that skips a column arches over the rules in between.
    const lift = b.x - a.x > ACROSS && a.y === b.y ? HEIGHT : 0;
    return `M${a.x + WIDTH},${a.y + middle} C${a.x + WIDTH + 40},${a.y + middle - lift} ${b.x - 40},${b.y + middle - lift} ${b.x},${b.y + middle}`;
  };
  const arrows = edges.map(([from, to, isOnCycle]) =>
    svg("path", { d: curve(places.get(from), places.get(to)), class: isOnCycle ? "cycle" : "", "marker-end": "url(#head)" }));
  const cyclic = new Set(edges.filter(edge => edge[2]).map(edge => edge[0]));
  const boxes = [...places].map(([rule, { x, y }]) => {
    const letters = [...nameOf(rule)];
    const box = svg("g", { class: cyclic.has(rule) ? "cycle" : "" },
      svg("title", {}, nameOf(rule)),
      svg("rect", { x, y, width: WIDTH, height: HEIGHT, rx: 5 }),
      svg("text", { x: x + WIDTH / 2, y: y + HEIGHT / 2 }, letters.slice(0, LONGEST_NAME).join("") + (letters.length > LONGEST_NAME ? "…" : "")));
    box.addEventListener("click", () => onChoose(rule));
    return box;
  });
  const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,0 L8,4 L0,8 z" }));
  const size = { width: taken.length * ACROSS, height: MARGIN + Math.max(...taken) * DOWN };
  return svg("svg", { ...size, role: "img", "aria-label": "Which rule can trigger which" }, svg("defs", {}, head), arrows, boxes);
}
