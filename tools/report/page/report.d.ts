// What the page reads, for the type checker: `neap report --json`, whose keys docs/report.md describes, and the history.

interface Call {
  function: string | null;
  file: string | null;
  line: number | null;
  module: string;
  offset: number;
}

interface Stack {
  allocs: number;
  startup_allocs: number;
  site_depth: number;
  calls: Call[];
}

interface Bin {
  min: number;
  max: number;
  count: number;
}

interface Site extends Call {
  via: string | null;
  under: string | null;
  driver: boolean;
  allocs: number;
  bytes: number;
  allocator_ns: number;
  startup_allocs: number;
  min_size: number;
  max_size: number;
  blocks: number;
  died_in_frame: number;
  never_freed: number;
  sizes: Bin[];
  lifetimes: Bin[];
  advice: { kind: string; action: string; evidence: string; exceptions: string[]; saving: string | null; code: string[] };
  burst: { worst: number; worst_frame: number; summary: string } | null;
  own_call: Call | null;
  bytes_at_peak: number;
  stacks: Stack[];
}

interface Frame {
  ns: number;
  allocs: number;
  bytes: number;
  allocator_ns: number;
  page_faults: number;
  live_bytes: number;
  peak_live_bytes: number;
  resident_bytes: number | null;
  cpu_ns: number | null;
  faults?: [place: number, count: number][];
  sites: [site: number, allocs: number, bytes: number][];
}

interface Spread {
  median: number;
  p99: number;
  worst: number;
  worst_frame: number;
  total: number;
}

interface Allocator {
  name: string;
  unit: "bytes" | "items";
  capacity: number;
  peak: number;
  wanted: number;
  overflow_peak: number;
  refusals: number;
  overflows: number;
  evictions: number;
  frames: number[];
  used: number[];
}

interface Holding {
  bytes: number;
  blocks: number;
  sites: { site: number; bytes: number; blocks: number }[];
}

interface Live {
  peak: Holding & { frame: number } | null;
  run_peak: Holding & { frame: number };
  growth: { bytes: number } | null;
  steady_growth: { bytes_per_frame: number; sites: { site: number; bytes_per_frame: number }[] } | null;
  never_freed: Holding | null;
}

interface FaultPlace {
  kind: "touch" | "allocator" | "system_call" | "lost";
  count: number;
  frames: number;
  at: Call | null;
  block: Call | null;
  site: number | null;
  label: string;
}

interface OddFrame {
  frame: number;
  explanation: string;
  caller: { function: string | null } | null;
}

interface Marker {
  name: string;
  frame: number;
}

interface Member {
  name: string;
  parent: string | null;
  bytes: number;
}

interface NeapReport {
  command: string;
  notes: string[];
  played_frames: number;
  has_allocator_time: boolean;
  summary: Record<"frames" | "blocks" | "died_in_frame" | "ignored_allocs", number> &
    Record<"allocs" | "bytes" | "game_allocs" | "driver_allocs" | "allocator_ns" | "page_faults" | "ns" | "live_bytes", Spread> &
    Record<"cpu_ns" | "resident_bytes", Spread | null>;
  startup: { frames: number; allocs: number; ns: number };
  verdict: { cost: string; action: string; code: string[] } | null;
  shared_arena: { sites: number[]; saved_allocs: number; summary: string; code: string[] } | null;
  slowest: OddFrame[];
  crowded: OddFrame[];
  traced: { name: string; allocs: number }[];
  markers: Marker[];
  tree: Member[];
  live: Live;
  faults: FaultPlace[] | null;
  allocators: Allocator[];
  sites: Site[];
  frames: Frame[];
}

/** What history_json.c writes. A column of steps holds each value less the one before it. */
interface PackedHistory {
  span: number;
  functions: [name: string, fileOrModule: string][];
  // The tree of call paths, from node 1 on; node 0 is its root.
  parent_steps: number[]; // a node's number less its parent's
  node_functions: number[];
  // By stack.
  leaf_steps: number[];
  stack_sites: number[];
  sites: [name: string, source: string, isDriver: boolean, indexInReport: number | null][];
  // By row of analysis/history.h.
  frame_steps: number[];
  stack_steps: number[];
  ages: number[]; // `frame` less `born`
  allocs: number[];
  bytes: number[];
  ns: number[];
  blocks: number[];
  kept: number[];
  grown: number[];
}

/** What html.c packs into each line of the data. */
interface PageData {
  choices: (string | null)[]; // whose blocks each line is of; null is the general heap
  report: NeapReport;
  history: PackedHistory;
}
