// The page's own types, and as much of d3's and d3-flame-graph's as it uses.

type Words = (value: number) => string;

/** The keys are those of the URL. A list has dots between its members. */
interface View {
  allocator: number;
  frame: number;
  first: number;
  last: number;
  charts: string; // a list of FrameFigure ids
  by: "allocs" | "bytes" | "time" | "live";
  direction: "down" | "up";
  focus: string; // the list of functions that leads to the one that fills the flame graph
  site: string; // the list of open sites
  filter: string;
  owner: "game" | "driver";
  sort: string; // a Column's id
  order: "ascending" | "descending";
}

interface FrameFigure {
  id: string;
  key: Exclude<keyof Frame, "sites" | "faults">;
  title: string;
  tint: string;
  words: Words;
  isLevel?: boolean;
}

interface Strip {
  title: string;
  tint: string; // the name of a colour in page.css
  values: (number | null)[]; // by frame
  words: Words;
  hasFrameAxis: boolean;
  isLevel?: boolean; // so its axis need not begin at 0
  namesMarkers?: boolean;
  limit?: number; // is drawn as a dashed line
}

/** A finger or a button that is down on a chart. */
interface Press {
  start: number; // in pixels
  x: number;
  position: number; // of `start`, among the frames
}

interface Column {
  id: string;
  title: string;
  isNumber: boolean;
  compare: (left: Site, right: Site) => number;
  cell: (site: Site) => Node | string;
}

/** A row in a list of bars. */
interface Holder {
  label: () => Node;
  size: number;
  figure?: string; // else the size, as bytes
  detail: string;
}

interface Paths {
  starts: Int32Array;
  functions: Int32Array;
}

/** A function in the flame graph. */
interface Box {
  name: string;
  home: string; // its file or its module
  total: number;
  value: number; // its width, which above the focus is the focus's
  isAbove?: boolean;
  path: number[];
  parent: Box | null;
  children: Box[];
}

type BoxHandler<Result> = (node: { data: Box }) => Result;

interface FlameGraph {
  width(pixels: number): this;
  cellHeight(pixels: number): this;
  inverted(isRootOnTop: boolean): this;
  transitionDuration(ms: number): this;
  label(title: BoxHandler<string>): this;
  color(fill: BoxHandler<string>): this;
  onHover(handler: BoxHandler<void>): this;
}

interface BoxSelection {
  datum(root: Box): this;
  call(graph: FlameGraph): this;
  selectAll(selector: string): this;
  filter(selector: string): this;
  classed(name: string, isOn: BoxHandler<boolean>): this;
  on(type: string, handler: (event: Event, node: { data: Box }) => void): this;
  node(): Element | null;
}

declare const d3: { select(node: Element): BoxSelection };
declare const flamegraph: { default(): FlameGraph };
