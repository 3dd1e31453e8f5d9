// What the page reads of `neap report --json`, for the type checker. docs/report.md describes each key.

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
  advice: { kind: string; action: string; evidence: string; exceptions: string[]; saving: string | null };
  stacks: Stack[];
}

interface Frame {
  ns: number;
  allocs: number;
  bytes: number;
  allocator_ns: number;
  page_faults: number;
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
  refusals: number;
  overflows: number;
  evictions: number;
  frames: number[];
  used: number[];
}

interface NeapReport {
  command: string;
  notes: string[];
  played_frames: number;
  summary: Record<"frames" | "blocks" | "died_in_frame" | "ignored_allocs", number> &
    Record<"allocs" | "game_allocs" | "driver_allocs" | "allocator_ns" | "page_faults" | "ns", Spread>;
  startup: { frames: number; allocs: number; ns: number };
  slowest: { frame: number; explanation: string }[];
  allocators: Allocator[];
  sites: Site[];
  frames: Frame[];
}

type Words = (value: number) => string;
