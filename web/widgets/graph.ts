// Draws a control-flow graph, with pan, zoom and export.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

export interface FlowGraph {
  blocks: Block[];
  edges: Edge[];
}

interface Block {
  name: string;
  /** A few short lines under the name. */
  notes: string[];
  classes: string;
}

interface Edge {
  from: number;
  to: number;
  divergent: boolean;
  back: boolean;
}

const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 16;
const LONGEST_NAME = 32;
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "font-family", "font-size", "font-weight"];
let graphsDrawn = 0;

/** A mixed colour computes to `color(srgb …)`, which an SVG 1.1 viewer paints black. */
function plainColour(value: string): string {
  const channels = /^color\(srgb (\S+) (\S+) ([^ )]+)\)$/.exec(value)?.slice(1);
  return channels ? `rgb(${channels.map((channel) => Math.round(Number(channel) * 255)).join()})` : value;
}

function element<Name extends keyof SVGElementTagNameMap>(
  parent: Element,
  name: Name,
  attributes: Record<string, string | number>,
) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return parent.appendChild(made);
}

/** A smooth line that ends on the first and last points and bends towards the others. */
function curve([first, ...rest]: Point[]): string {
  const bends = rest.map((point, index) => {
    const next = rest[index + 1];
    return next
      ? `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`
      : `L${point.x} ${point.y}`;
  });
  return `M${first?.x} ${first?.y}${bends.join("")}`;
}

/** The way from a block back to itself, which the layout library leaves open-ended. */
function selfLoop({ x = 0, y = 0, width }: NodeLabel): string {
  return `M${x + width / 2} ${y + 10}c40 22 40 -42 2 -20`;
}

function caption({ name }: Block): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
}

function layOut({ blocks, edges }: FlowGraph) {
  const placed = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  placed.setGraph({ ranksep: 36, nodesep: 32, marginx: 44, marginy: 16 });
  blocks.forEach((block, index) => {
    const longest = Math.max(caption(block).length, ...block.notes.map((note) => note.length * 0.85));
    const height = (block.notes.length + 1) * LINE_HEIGHT + 14;
    placed.setNode(String(index), { width: longest * CHARACTER_WIDTH + 24, height });
  });
  // Back edges go in reversed, so that a cycle's header is always on top.
  for (const { from, to, back } of edges.filter((edge) => edge.from !== edge.to)) {
    placed.setEdge(String(back ? to : from), String(back ? from : to), {});
  }
  // With no blocks, the library makes the size infinite.
  if (blocks.length) layout(placed);
  return placed;
}

export class GraphView {
  readonly #svg: SVGSVGElement;
  readonly #scene: SVGGElement;
  readonly #size: { width: number; height: number };
  #camera = new DOMMatrix();

  constructor(host: HTMLElement, graph: FlowGraph, onPick: (block: number) => void) {
    const placed = layOut(graph);
    this.#size = { width: placed.graph().width ?? 1, height: placed.graph().height ?? 1 };
    host.replaceChildren();
    this.#svg = element(host, "svg", { class: "flow", role: "group", "aria-label": "Control-flow graph" });
    this.#scene = element(this.#svg, "g", {});
    const arrow = `arrow-${graphsDrawn++}`;
    for (const kind of ["uniform", "divergent"]) {
      const size = { markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse" };
      const marker = element(this.#scene, "marker", {
        id: `${arrow}-${kind}`,
        refX: 8,
        refY: 4,
        orient: "auto",
        ...size,
      });
      element(marker, "path", { d: "M0 0L8 4L0 8z", class: `arrow ${kind}` });
    }
    for (const { from, to, divergent, back } of graph.edges) {
      const kind = divergent ? "divergent" : "uniform";
      const d = from === to ? selfLoop(placed.node(String(from))) : curve(route(placed, from, to, back));
      element(this.#scene, "path", { d, class: `edge ${kind}`, "marker-end": `url(#${arrow}-${kind})` });
    }
    graph.blocks.forEach((block, index) => {
      this.#drawBlock(block, placed.node(String(index)), () => onPick(index));
    });
    this.#listen();
    this.fit();
  }

  fit() {
    const { width, height } = this.#svg.getBoundingClientRect();
    const scale = Math.min(Math.max(Math.min(width / this.#size.width, height / this.#size.height), 0.6), 1.15);
    const left = (width - this.#size.width * scale) / 2;
    this.#look(new DOMMatrix().translate(left, Math.max((height - this.#size.height * scale) / 2, 0)).scale(scale));
  }

  zoom(factor: number, x = this.#svg.clientWidth / 2, y = this.#svg.clientHeight / 2) {
    const bounded = Math.min(Math.max(this.#camera.a * factor, 0.05), 4) / this.#camera.a;
    this.#look(new DOMMatrix().scale(bounded, bounded, 1, x, y).multiply(this.#camera));
  }

  select(block: number | undefined) {
    this.#scene.querySelectorAll(".block").forEach((node, index) => {
      node.classList.toggle("selected", index === block);
    });
  }

  /** The whole graph as a file that needs no style sheet. */
  toSvg(): string {
    const copy = this.#svg.cloneNode(true) as SVGSVGElement;
    const originals = this.#svg.querySelectorAll("*");
    copy.querySelectorAll("*").forEach((node, index) => {
      const style = getComputedStyle(originals.item(index));
      for (const property of PAINT) node.setAttribute(property, plainColour(style.getPropertyValue(property)));
    });
    copy.firstElementChild?.removeAttribute("transform");
    copy.setAttribute("viewBox", `0 0 ${this.#size.width} ${this.#size.height}`);
    copy.style.background = getComputedStyle(this.#svg).backgroundColor;
    return new XMLSerializer().serializeToString(copy);
  }

  #drawBlock(block: Block, { x = 0, y = 0, width, height }: NodeLabel, pick: () => void) {
    const transform = `translate(${x - width / 2} ${y - height / 2})`;
    const node = element(this.#scene, "g", { class: `block ${block.classes}`, transform, role: "button", tabindex: 0 });
    element(node, "title", {}).textContent = block.name;
    element(node, "rect", { width, height, rx: 6 });
    [caption(block), ...block.notes].forEach((line, row) => {
      element(node, "text", { x: 12, y: 19 + row * LINE_HEIGHT, class: row ? "note" : "name" }).textContent = line;
    });
    node.addEventListener("click", pick);
    node.addEventListener("keydown", ({ key }) => key === "Enter" && pick());
  }

  #listen() {
    const pan = (x: number, y: number) => this.#look(new DOMMatrix().translate(x, y).multiply(this.#camera));
    let held: PointerEvent | undefined;
    this.#svg.addEventListener("pointerdown", (event) => {
      held = event;
    });
    this.#svg.addEventListener("pointermove", (event) => {
      if (!event.buttons || event.pointerId !== held?.pointerId) return;
      pan(event.clientX - held.clientX, event.clientY - held.clientY);
      held = event;
    });
    this.#svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = this.#svg.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey)
        this.zoom(2 ** (-event.deltaY / 200), event.clientX - left, event.clientY - top);
      else pan(-event.deltaX, -event.deltaY);
    });
    this.#svg.addEventListener("keydown", (event) => {
      const across = Number(event.key === "ArrowLeft") - Number(event.key === "ArrowRight");
      const down = Number(event.key === "ArrowUp") - Number(event.key === "ArrowDown");
      if (!across && !down) return;
      event.preventDefault();
      pan(across * 40, down * 40);
    });
  }

  #look(camera: DOMMatrix) {
    this.#camera = camera;
    this.#scene.setAttribute("transform", camera.toString());
  }
}

function route(placed: ReturnType<typeof layOut>, from: number, to: number, back: boolean): Point[] {
  if (!back) return placed.edge(String(from), String(to)).points ?? [];
  // Set aside a little, since a forward edge between the same two blocks has the same points.
  const points = placed.edge(String(to), String(from)).points ?? [];
  return points.map(({ x, y }) => ({ x: x + 14, y })).reverse();
}
