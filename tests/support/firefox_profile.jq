# Lists what is wrong with a profile, by version 58 of the Firefox Profiler's processed format
# (src/types/profile.ts in firefox-devtools/profiler): required members, their types, the lengths
# of columns and the range of every index.

def is_index($count): type == "number" and . == floor and . >= 0 and . < $count;
def is_index_or($count; $none): . == $none or is_index($count);
def is($types): type as $type | $types | split("|") | index($type) != null;

def members($where; $wanted):
  . as $object | $wanted | to_entries[] | . as {key: $key, value: $types}
  | select(($object | has($key)) and ($object[$key] | is($types)) | not)
  | "\($where).\($key) is not a \($types)";

def column($table; $name; valid):
  .[$table] | select((.[$name] | type == "array") and (.[$name] | length) == .length and all(.[$name][]; valid) | not)
  | "\($table).\($name) is wrong";

def thread($profile):
  . as $t | ($profile.shared.stringArray | length) as $strings | ($profile.libs | length) as $libs
  | members("thread"; {processType: "string", processStartupTime: "number", processShutdownTime: "number|null",
      registerTime: "number", unregisterTime: "number|null", pausedRanges: "array", name: "string",
      isMainThread: "boolean", pid: "string", tid: "number|string"}),
    (.samples | members("samples"; {weight: "array|null", weightType: "string"})),
    column("samples"; "stack"; is_index_or($t.stackTable.length; null)),
    column("samples"; "time"; is("number")),
    (select(.samples.time != (.samples.time | sort)) | "samples are out of order"),
    column("markers"; "data", "name", "startTime", "endTime", "phase", "category"; true),
    column("stackTable"; "frame"; is_index($t.frameTable.length)),
    column("stackTable"; "prefix"; is("number|null")),
    (.stackTable.prefix | to_entries[] | select(.value != null and .value >= .key) | "a prefix follows its stack"),
    column("frameTable"; "address", "inlineDepth"; is("number")),
    column("frameTable"; "category"; is_index_or($profile.meta.categories | length; null)),
    column("frameTable"; "subcategory"; . == 0),
    column("frameTable"; "func"; is_index($t.funcTable.length)),
    column("frameTable"; "nativeSymbol"; is_index_or($t.nativeSymbols.length; null)),
    column("frameTable"; "innerWindowID", "line", "column"; is("number|null")),
    column("funcTable"; "name"; is_index($strings)),
    column("funcTable"; "isJS", "relevantForJS"; is("boolean")),
    column("funcTable"; "resource"; is_index_or($t.resourceTable.length; -1)),
    column("funcTable"; "source"; is_index_or($profile.shared.sources.length; null)),
    column("funcTable"; "lineNumber", "columnNumber"; is("number|null")),
    column("resourceTable"; "lib"; is_index_or($libs; null)),
    column("resourceTable"; "name"; is_index($strings)),
    column("resourceTable"; "host"; is_index_or($strings; null)),
    column("resourceTable"; "type"; is("number")),
    column("nativeSymbols"; "libIndex"; is_index($libs)),
    column("nativeSymbols"; "address"; is("number")),
    column("nativeSymbols"; "name"; is_index($strings)),
    column("nativeSymbols"; "functionSize"; is("number|null"));

. as $profile
| (.meta | members("meta"; {interval: "number", startTime: "number", processType: "number", product: "string",
    stackwalk: "number", version: "number", preprocessedProfileVersion: "number", markerSchema: "array"})),
  (.meta.categories[] | members("category"; {name: "string", color: "string", subcategories: "array"})),
  (select(any(.meta.categories[]; .color == "grey") | not) | "no category is grey"),
  (.libs[] | members("lib"; {arch: "string", name: "string", path: "string", debugName: "string",
    debugPath: "string", breakpadId: "string", codeId: "string|null"})),
  (.shared | column("sources"; "uuid"; is("string|null")),
    column("sources"; "filename"; is_index($profile.shared.stringArray | length))),
  (select([.threads[].tid] | length != (unique | length)) | "threads share a tid"),
  (.threads[] | thread($profile))
