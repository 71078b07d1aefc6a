#include "analyzer/cli/memory_mode.h"

/* The third weight is another latency on each architecture that has one. */
static const char *third_latency(const struct analysis *analysis)
{
	if (!capture_any_event_has(analysis->capture, SAMPLE_WEIGHT_STRUCT))
		return "";
	return analysis->arch && analysis->arch->elf_machine == EM_PPC64 ? ",local_p_stage_cyc" :
									   ",local_retire_lat";
}

static struct pp_error *choose_keys(const struct memory_settings *settings, struct invocation *call,
				    const struct analysis *analysis, struct column_choice *columns,
				    struct report_style *style)
{
	bool has_only_fields = columns->fields.count && columns->fields.items[0][0] != '+';
	string_vector *keys = &columns->keys;
	auto_buffer struct buffer order = { 0 };

	if (keys->count ? keys->items[0][0] == '+' : !has_only_fields) {
		if (settings->is_of_stores)
			buffer_puts(&order, "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked");
		else
			buffer_printf(
				&order,
				"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat%s",
				third_latency(analysis));
	}
	vector_for_each(name, keys)
		buffer_printf(&order, "%s%s", order.size ? "," : "", *name + (**name == '+'));
	buffer_puts(&order, settings->with_physical ? ",phys_daddr" : "");
	buffer_puts(&order, settings->with_page_size ? ",data_page_size" : "");
	style->sort_order = arena_strdup(&call->arena, buffer_string(&order));
	TRY(style->sort_order ? buffer_check(&order) : error_no_memory());
	keys->count = 0;
	return text_split(style->sort_order, ',', &call->arena, keys);
}

struct pp_error *memory_mode_apply(const struct memory_settings *settings, struct invocation *call,
				   const struct analysis *analysis, struct column_choice *columns,
				   struct report_style *style)
{
	const struct capture *capture = analysis->capture;

	if (!settings->is_on) {
		if (capture_has_latencies(capture) && !call->filters.weight)
			note(&call->warnings,
			     "%s: is a memory profile, whose latencies this report leaves out; 'postperf mem report' weighs each access by its latency",
			     capture->name);
		return NULL;
	}
	TRY(check_has_accesses(capture, "perf mem record"));
	if (!call->filters.weight && !capture_has_latencies(capture))
		note(&call->warnings,
		     "%s: has no latencies, so each sample counts once; 'perf mem record' records them",
		     capture->name);
	call->filters.weight = call->filters.weight ?: LATENCY_WEIGHT;
	style->shows_samples |= settings->counts_samples;
	style->separator = settings->separator ?: style->separator;
	return choose_keys(settings, call, analysis, columns, style);
}
