#include "analyzer/memory/data_names.h"

#include <inttypes.h>

#include "formats/base/threads/lock.h"

#define USUAL_LINE_SIZE 64

struct pp_error *data_namer_init(struct data_namer *namer, struct analysis *analysis)
{
	const struct capture *capture = analysis->capture;
	const struct arch *arch;

	*namer = (struct data_namer){
		analysis,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.variables = { !analysis->inputs->no_demangle, analysis->warnings },
	};
	TRY(analysis_arch(analysis, &arch));
	TRY(topology_read(&capture->features, capture->big_endian, &namer->topology));
	namer->line_size = topology_line_size(&namer->topology);
	if (!namer->line_size)
		namer->line_size = arch && arch->line_size ? arch->line_size : USUAL_LINE_SIZE;
	TRY(per_cpu_areas_infer(analysis, &namer->variables, &namer->per_cpu));
	if (namer->per_cpu.all.count)
		note(analysis->warnings,
		     "%s: per-CPU variables are named for %zu of its CPUs, whose copies were inferred from the sampled instructions",
		     capture->name, namer->per_cpu.all.count);
	return NULL;
}

void data_namer_deinit(struct data_namer *namer)
{
	hash_table_deinit(&namer->lacking);
	topology_deinit(&namer->topology);
	variable_namer_deinit(&namer->variables);
	vector_deinit(&namer->per_cpu.all);
}

static struct pp_error *name_place(struct data_namer *namer, struct place *place,
				   struct data_name *out)
{
	hold_lock(&namer->lock);

	if (out->area)
		TRY(per_cpu_symbol_at(&namer->variables, place));
	/* A linker's boundary says nothing of the bytes after it. */
	if (!place->symbol || (place->image && place->symbol->rank == SYMBOL_MARKER))
		return NULL;
	return variable_name_at(&namer->variables, place, &out->variable);
}

/* A file of which no code was mapped is no program, and has no variables. */
static struct pp_error *remember_lack(struct data_namer *namer, struct object *object)
{
	if (!object_in_kernel(object) && !(object->recorded && object->recorded->map_count))
		return NULL;

	hold_lock(&namer->lock);

	return hash_table_put(&namer->lacking, (uintptr_t)object, object);
}

void data_namer_warn(const struct data_namer *namer)
{
	const struct object *object;

	hash_table_for_each(object, &namer->lacking) {
		if (!analysis_usage(namer->analysis, object).with_frame_lacking_image)
			warn(namer->analysis->warnings,
			     "%s: its variables are unnamed, since no file was found for it; give the target's file with --symfs or --images",
			     object->name);
	}
}

struct pp_error *data_name_at(struct data_namer *namer, const struct sample *sample,
			      uint64_t runtime_addr, struct data_name *out)
{
	const struct per_cpu_areas *per_cpu = &namer->per_cpu;
	const struct per_cpu_area *area = mode_is_guest(sample_mode(sample->raw)) ?
						  NULL :
						  per_cpu_area_at(per_cpu, runtime_addr);
	struct place place;

	if (area)
		place = (struct place){ per_cpu->object, .is_inferred = true,
					.image = per_cpu->kernel,
					.link_addr = runtime_addr - area->start +
						     per_cpu->section.link_addr };
	else
		TRY(resolve_data_address(sample, runtime_addr, &place));
	*out = (struct data_name){ place.object, .area = area, .is_inferred = place.is_inferred };
	if (place.reason == UNNAMED_NO_IMAGE)
		return remember_lack(namer, place.object);
	return area || place.symbol ? name_place(namer, &place, out) : NULL;
}

struct line_identity data_line_of(const struct sample *sample, uint32_t line_size)
{
	uint64_t addr = align_down(sample->raw->addr, line_size);
	const struct mapping *mapping = sample_mapping_at(sample, addr);

	if (mapping && mapping->shared_origin)
		return (struct line_identity){ LINE_SHARED, 0,
					       mapping->shared_origin + addr - mapping->start };
	if (sample_may_be_kernel(sample, addr) && !mode_is_guest(sample_mode(sample->raw)))
		return (struct line_identity){ LINE_OF_KERNEL, 0, addr };
	return (struct line_identity){ LINE_OF_PROCESS, sample->task->pid, addr };
}

void data_name_put(struct buffer *out, const struct data_name *name)
{
	buffer_puts(out, name->variable->path);
	if (name->area && name->area->cpu != NO_CPU)
		buffer_printf(out, " (CPU %" PRIu32 ")", name->area->cpu);
	else if (name->area)
		buffer_puts(out, " (per CPU)");
}

bool capture_has_latencies(const struct capture *capture)
{
	vector_for_each(event, &capture->events.all) {
		uint64_t fields = (*event)->attr.sample_type;

		if ((fields & SAMPLE_DATA_SRC) && (fields & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)))
			return true;
	}
	return false;
}

struct pp_error *check_has_accesses(const struct capture *capture, const char *recorder)
{
	if (capture_any_event_has(capture, SAMPLE_DATA_SRC))
		return NULL;
	return error_new(
		PP_EMISMATCH,
		"%s: its samples do not say what memory they accessed; record with '%s', or see 'postperf report'",
		capture->name, recorder);
}
