# What bench/publish puts between a page's markers. The input is the list of all rows, as in results.jq.
include "results";

def line: "| " + join(" | ") + " |";

# The first `$words` columns hold words, and the others figures.
def table($heads; $words; lines):
    ($heads | line), "|" + ([$heads | keys[] | if . < $words then "---|" else "--:|" end] | add), (lines | line);

def setup:
    map(.setup | select(.processor))
    | "\(map("\(.processor) with \(.cores) cores") | unique | join(" and ")), built by "
      + (map(.compiler) | in_order_seen | join(" and "));

def suite($suite):
    map(select(.suite == $suite))
    | if . == [] then error("there are no results of the suite \($suite)") else . end
    | (map(.name) | in_order_seen[]) as $name | map(select(.name == $name))
    | "", "**\($name).** \(.[0].work)", "",
      table([.[0].unit, (.[] | .compiler, "median")]; 1;
            .[0].contenders[].name as $who
            | [$who, (.[] | first(.contenders[] | select(.name == $who)) // {missing: "a new run"}
                      | if .missing then "needs \(.missing)", "" else (.least, .median | figure) end)]),
      (.[0].terms | select(. != "") | "", "*Unequal terms:* \(.)");

def loss_table:
    compilers as $compilers | [losses] as $losses
    | "neap is behind in \($losses | map(.peers[]) | length) of "
      + "\([pairs | [.row, .ours.name, .peer.name]] | unique | length) comparisons, "
      + "in \($losses | map(.row) | unique | length) of \([pairs.row] | unique | length) rows.", "",
      table(["Row", "neap's contender", "Behind"] + $compilers; 3;
            $losses[] | [.row, .name, (.peers | join("; ")),
                         (.against_best[$compilers[]] | .peer as $peer | if . then .ours | times($peer) else "" end)]);

# ---- The demo ----

# The rows whose names start alike, as one table with a column for each contender.
def side_by_side($prefix):
    compilers[0] as $compiler | map(select(.compiler == $compiler and (.name | startswith($prefix))))
    | if . == [] then error("the results have no rows \($prefix)") else . end
    | [.[0].contenders[].name] as $names
    | table(["With \($compiler)"] + $names; 1;
            .[] | INDEX(measured; .name) as $by_name
            | ["\(.name | ltrimstr($prefix)), \(.unit)", ($by_name[$names[]].least | if . then figure else "" end)]);

def mimalloc_in($row): first(row($row) | measured.name | select(startswith("mimalloc"))) // error("\($row) lacks mimalloc");

def combat_gains:
    mimalloc_in("demo/combat/mean") as $mimalloc
    | [.[] | select(.name | test("^demo/combat/(mean|worst)$"))] as $columns
    | table(["Speed of"] + ($columns | map("\(.name | ltrimstr("demo/combat/")), \(.compiler)")); 1;
            (["neap over glibc", "neap", "glibc"],
             ["the allocators alone over glibc", "neap-pointers", "glibc"],
             ["neap over \($mimalloc)", "neap", $mimalloc],
             ["the allocators alone over \($mimalloc)", "neap-pointers", $mimalloc],
             ["the layout alone", "neap", "neap-pointers"]) as [$title, $of, $over]
            | [$title, ($columns[] | contender($of) as $subject | contender($over) | times($subject))]);

def checks_cost: row("demo/checks") | contender("off") as $off | contender("all on") | times($off);

# ---- The program's malloc ----

def mean_over_traces:
    map(select(.name | startswith("malloc/trace/"))) | group_by(.compiler)[]
    | map(select(any(measured; is_ours))) | select(. != [])
    | (map(best_peer.least / contender("neap malloc").least | log) | add / length | exp | figure) as $mean
    | "With \(.[0].compiler), neap's speed over that of each trace's fastest peer is \($mean)x in the geometric mean "
      + "of \(length) traces.";

# ---- The README ----

# One comparison, which goes under the wins or the losses as the results have it.
def claim($words; $row; $name; rival):
    row($row) | contender($name) as $ours | rival as $rival | ($ours | is_behind($rival)) as $is_loss
    | {$is_loss, $words, $ours, $rival, ratio: (if $is_loss then $ours | times($rival) else $rival | times($ours) end)};

def ratio($words; $row; $name; rival): claim($words; $row; $name; rival) | .text = "\(.words) \(.ratio) (\(.rival.name))";
def ratio($words; $row; $name): ratio($words; $row; $name; best_peer);

def microseconds($words; $row):
    claim($words; $row; "neap"; best_peer)
    | .text = "\(.words), \(.ours.least / 1000 | figure) µs against \(.rival.least / 1000 | figure) (\(.rival.name))";

def headline($work; claims):
    [claims] as $claims | [$work, ((false, true) as $side | $claims | map(select(.is_loss == $side).text) | join("; "))];

def headlines:
    mimalloc_in("demo/combat/mean") as $mimalloc
    | table(["Work", "neap is level, or better by", "neap is worse by"]; 3;
        headline("the program's malloc, on four games' calls";
            ({game: "LÖVE", trace: "love"}, {game: "OpenTTD", trace: "openttd"}, {game: "Wesnoth", trace: "wesnoth"},
             {game: "Warzone", trace: "warzone"}) as {$game, $trace}
            | ratio($game; "malloc/trace/\($trace)"; "neap malloc"),
              ratio("\($game)'s peak memory"; "malloc/resident/\($trace)"; "neap malloc")),
        headline("the same, on 16 B to 64 KiB";
            ratio("mean"; "malloc/mixed"; "neap malloc"),
            ratio("footprint"; "malloc/footprint"; "neap malloc"),
            ratio("worst call"; "malloc/worst"; "neap malloc")),
        headline("the same, on two threads";
            ratio("private blocks"; "malloc/threads/private"; "neap malloc"),
            ratio("producer and consumer"; "malloc/threads/producer"; "neap malloc"),
            ratio("handed on"; "malloc/threads/handed-on"; "neap malloc")),
        headline("a combat scene's frame: \(row("demo/combat/heap calls")
                     | "\(contender("neap").least | figure) heap calls instead of \(contender("glibc").least | figure)")";
            ratio("mean"; "demo/combat/mean"; "neap"; contender("glibc", $mimalloc)),
            ratio("worst"; "demo/combat/worst"; "neap"),
            ratio("mean by the allocators alone"; "demo/combat/mean"; "neap-pointers"),
            (claim("mean by the layout alone"; "demo/combat/mean"; "neap"; contender("neap-pointers"))
             | .text = "\(.words) \(.ratio)")),
        headline("arena, 16-256 B";
            ratio("inlined"; "arena/16-256"; "neap arena"),
            ratio("called"; "arena/16-256/called"; "neap arena")),
        headline("atomic arena, two threads";
            ratio("with leases"; "leases/2"; "neap lease"),
            ratio("without"; "leases/2"; "neap, no lease"; [best_peer, contender("glibc")] | unique[])),
        headline("pool";
            ratio("single calls"; "pool/single"; "neap"),
            ratio("through a cursor"; "pool/single"; "neap cursor"),
            ratio("batches"; "pool/batches"; "neap"),
            ratio("both mixed"; "pool/mixed"; "neap"),
            ratio("called"; "pool/single/called"; "neap")),
        headline("slots";
            ratio("create"; "slots/create"; "neap"),
            ratio("look up"; "slots/look-up"; "neap"),
            ratio("destroy"; "slots/destroy"; "neap"),
            ratio("iterate"; "slots/iterate"; "neap"),
            ratio("iterate when half empty"; "slots/iterate-half"; "neap")),
        headline("heap, on two games' calls";
            ({game: "LÖVE", trace: "love"}, {game: "OpenTTD", trace: "openttd"}) as {$game, $trace}
            | ratio($game; "heap/trace/\($trace)"; "neap"),
              ratio("\($game) with a lock"; "heap/trace/\($trace)"; "neap, locked"),
              ratio("\($game)'s footprint"; "heap/footprint/\($trace)"; "neap")),
        headline("heap, 16 B to 64 KiB";
            ratio("mean"; "heap/mixed"; "neap"),
            ratio("footprint"; "heap/footprint/mixed"; "neap"),
            microseconds("worst call with all resident"; "heap/worst/resident"),
            microseconds("worst call with all cold"; "heap/worst/cold")),
        headline("the same with default settings, where only neap is resident";
            microseconds("worst call"; "heap/worst/defaults"),
            ratio("init and first fill"; "heap/load/defaults"; "neap")),
        headline("recording, the cost of a heap call";
            ("OpenTTD", "Wesnoth", "Warzone 2100") as $game | ratio($game; "a heap call in \($game)"; "neap record")));

# ---- Pages ----

def block(lines): "\n" + ([lines] | join("\n")) + "\n";

def section($what):
    if $what == "setup" then setup
    elif $what == "first setup" then compilers[0] as $first | map(select(.compiler == $first)) | setup
    elif $what == "checks" then checks_cost
    elif $what == "losses" then block("", loss_table)
    elif $what == "headlines" then block("", headlines)
    elif $what == "traces' mean" then block(mean_over_traces)
    elif $what == "gains" then block("", combat_gains)
    elif $what | endswith("/") then block("", side_by_side($what))
    else block(suite($what)) end;

def fill($page):
    . as $rows | $page | split("<!-- results: ")
    | .[0] + (.[1:] | map(
        split(" -->")[0] as $what | split("<!-- end -->")
        | if length != 2 then error("the section \($what) needs one <!-- end -->") else . end
        | "<!-- results: \($what) -->\($rows | section($what))<!-- end -->\(.[1])") | add // "");
