# Finds and compares figures. The input of most functions is the list of all rows, each with its `suite` and
# `compiler`. Less is better in every row.

def figure:
    if . >= 1000 then round | tostring | gsub("(?<=\\d)(?=(\\d{3})+$)(?<digit>\\d)"; ",\(.digit)")
    elif . >= 100 then round
    elif . >= 10 then . * 10 | round / 10
    elif . >= 0.1 then . * 100 | round / 100
    else . * 10000 | round / 10000 end
    | tostring;

def in_order_seen: reduce .[] as $each ([]; if index([$each]) then . else . + [$each] end);

def compilers: map(.compiler) | in_order_seen;

# The row under the first compiler that has it.
def row($name): first(.[] | select(.name == $name)) // error("the results have no row \($name)");

# ---- Of one row ----

def measured: .contenders[] | select(.least);
def is_ours: .name | startswith("neap");
def ours: measured | select(is_ours);
def peers: measured | select((is_ours or .is_baseline) | not);

def contender($name): first(measured | select(.name == $name)) // error("\(.name) has no figure for \($name)");
def best_peer: ([peers] | min_by(.least)) // error("no peer ran in \(.name)");

# Within a hundredth, two figures are level.
def is_behind($other): .least > 1.01 * $other.least;

def times($other):
    if $other.least > 0 then "\(.least / $other.least | figure)x" else "\(.least | figure) against 0" end;

# ---- Of all rows ----

def pairs: .[] | . as $row | ours as $ours | peers | {row: $row.name, compiler: $row.compiler, $ours, peer: .};
def is_loss: .peer as $peer | .ours | is_behind($peer);

# For each of neap's contenders that a peer beats under any compiler: all such peers, best first, and for each
# compiler the pair with the best peer.
def losses:
    [pairs] as $pairs
    | $pairs | map(select(is_loss) | [.row, .ours.name]) | in_order_seen[] as [$row, $name]
    | $pairs | map(select(.row == $row and .ours.name == $name)) | sort_by(.peer.least)
    | {$row, $name, peers: (map(select(is_loss) | .peer.name) | in_order_seen),
       against_best: (reverse | INDEX(.compiler))};
