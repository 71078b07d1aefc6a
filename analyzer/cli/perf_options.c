#include "analyzer/cli/perf_options.h"

#include "formats/base/text.h"

/* clang-format off */
static const char *const names[] = {
	"Latency", "add", "addr-range", "addr2line", "all-cpus", "asm-raw", "baseline-only",
	"bootconfig", "branch-history", "branch-stack", "call-graph", "call-ret-trace",
	"call-trace", "children", "column-widths", "compute", "cycles-hist", "data-type",
	"debug-mode", "definition", "del", "deltatime", "demangle-kernel", "disable-order",
	"disassembler-style", "dlarg", "dlfilter", "dry-run", "dump-raw-trace",
	"dump-unsorted-raw-trace", "exclude-other", "exec", "externs", "field-separator",
	"fields", "filter", "formula", "freq", "full-paths", "funcs", "gen-script",
	"graph-function", "group", "group-sort-idx", "guest-code", "guestkallsyms",
	"guestmodules", "guestmount", "guestvmlinux", "hide-call-graph", "hide-unresolved",
	"hierarchy", "ignore-callees", "insn-stat", "insn-trace", "inverted", "itrace", "kernel",
	"kernel-maps", "line", "list", "list-dlfilters", "max-blocks", "max-probes", "mem-mode",
	"mmaps", "module", "modules", "no-inlines", "ns", "objdump", "order", "parent",
	"per-event-dump", "percent-limit", "percent-type", "percentage", "period", "prefix",
	"prefix-strip", "pretty", "print-line", "range", "raw-trace", "reltime", "samples",
	"script", "show-bpf-events", "show-cgroup-events", "show-cpu-utilization", "show-info",
	"show-kernel-path", "show-lost-events", "show-mmap-events", "show-namespace-events",
	"show-nr-samples", "show-on-off-events", "show-ref-call-graph", "show-round-events",
	"show-switch-events", "show-task-events", "show-text-poke-events", "show-total-period",
	"skip-empty", "skip-missing", "socket-filter", "sort", "source", "stats", "stitch-lbr",
	"stop-bt", "stream", "switch-off", "switch-on", "symbol", "symbol-filter", "target-ns",
	"tasks", "threads", "time-quantum", "total-cycles", "trace-fields", "type-stat", "vars",
	"with-hits", "xed",
};
/* clang-format on */

bool is_perf_option(const char *name)
{
	const char *plain = text_starts_with(name, "no-") ? name + strlen("no-") : name;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_equal(names[i], name) || text_equal(names[i], plain))
			return true;
	}
	return false;
}
