# Turns the tables that the demo's programs print, in files named WORK.RUN, into the JSON of a suite.

# Each cell of each table, as {work, title, name, figure}.
def cells:
    foreach (inputs | [splits(" {2,}")]) as $words ({};
        ($words[0] | capture("^mimalloc is version (?<major>\\d+)").major // null) as $major
        | if $major then .mimalloc = "mimalloc \($major)"
          elif $words[0] == "" and ($words[-1] == "neap") then .names = $words
          else . end;
        select($words[0] // "" | test("frame, us$|a frame$"))
        | range(1; .names | length) as $column | select($words[$column] != "-")
        | {work: (input_filename | capture("(?<work>[a-z]+)[.]\\d+$").work), title: $words[0],
           name: ({malloc: "glibc", mimalloc}[.names[$column]] // .names[$column]),
           figure: ($words[$column] | tonumber)});

def contender($name): map(.figure) | sort | {$name, least: .[0], median: .[length / 2 | floor]};

def rows($work):
    (["mean frame, us", "mean", "µs"], ["p99 frame, us", "p99", "µs"], ["worst frame, us", "worst", "µs"],
     ["heap calls a frame", "heap calls", "a frame"], ["page faults a frame", "page faults", "a frame"])
        as [$title, $name, $unit]
    | {name: "demo/\($work)/\($name)", $unit,
       contenders: (map(select(.work == $work and .title == $title)) | group_by(.name)
                    | map(contender(.[0].name)) | sort_by(.name == "neap"))};

def mean_of($work; $name): map(select(.work == $work and .title == "mean frame, us")) | contender($name);

[cells]
| {rows: [rows("combat", "openttd", "love"),
          {name: "demo/checks", unit: "µs", contenders: [mean_of("unchecked"; "off"), mean_of("checked"; "all on")]}]}
