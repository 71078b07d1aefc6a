/* A listing as JSON. A member that would be empty, false or unknown is mostly left out. */
#include "analyzer/code/kernel_tables.h"
#include "analyzer/image/source_text.h"
#include "analyzer/views/listing/listing_text.h"

struct writer {
	struct json *json;
	const struct listing *listing;
	struct percent_type percent_type;
	struct buffer scratch;
};

static void put_place(struct json *json, const struct listing_place *place)
{
	if (place->has_addr)
		json_address(json, "address", place->addr);
	else
		json_null(json, "address");
	json_string(json, "symbol", place->symbol);
	if (place->section)
		json_string(json, "section", place->section);
	if (place->symbol || place->section)
		json_int(json, "offset", place->offset);
	else
		json_null(json, "offset");
	if (place->string)
		json_string(json, "string", place->string);
}

static void put_target(struct json *json, const char *key, const struct listing_target *target)
{
	if (!target)
		return;
	json_begin_object(json, key);
	put_place(json, &target->place);
	json_bool(json, "inside", target->is_inside);
	json_end_object(json);
}

/* Writes the members that are shared by an instruction and by one that a patch replaced. */
static void put_code(struct writer *writer, const struct listing_insn *insn)
{
	static const char *const flows[] = {
		[FLOW_JUMP] = "jump",	  [FLOW_CALL] = "call", [FLOW_RETURN] = "return",
		[FLOW_SYSTEM] = "system", [FLOW_TRAP] = "trap",
	};
	struct json *json = writer->json;

	json_address(json, "address", insn->addr);
	json_uint(json, "offset", insn->offset);
	writer->scratch.size = 0;
	for (size_t i = 0; i < insn->bytes.size; i++)
		buffer_put_hex(&writer->scratch, insn->bytes.data[i], 2, '0');
	json_string(json, "bytes", buffer_string(&writer->scratch));
	json_string(json, "mnemonic", insn->mnemonic);
	json_string(json, "operands", insn->operands);
	if (insn->is_data)
		json_bool(json, "data", true);
	if (insn->flow != FLOW_NEXT)
		json_string(json, "flow", flows[insn->flow]);
	if (insn->is_conditional)
		json_bool(json, "conditional", true);
	put_target(json, "target", insn->target);
	if (!insn->reference_count)
		return;
	json_begin_array(json, "references");
	for (size_t i = 0; i < insn->reference_count; i++) {
		json_begin_object(json, NULL);
		put_place(json, &insn->references[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_replaced(struct writer *writer, const char *key, const struct listing_insn *insns,
			 size_t count)
{
	json_begin_array(writer->json, key);
	for (size_t i = 0; i < count; i++) {
		json_begin_object(writer->json, NULL);
		put_code(writer, &insns[i]);
		json_end_object(writer->json);
	}
	json_end_array(writer->json);
}

static void put_patching(struct writer *writer, const struct listing_insn *insn)
{
	struct json *json = writer->json;

	if (insn->sites) {
		json_begin_array(json, "patchable");
		for (enum site_kind kind = 0; kind < SITE_PATCHED_KINDS; kind++) {
			if (insn->sites >> kind & 1)
				json_string(json, NULL, site_kind_name(kind));
		}
		json_end_array(json);
	}
	put_target(json, "jump_label_target", insn->site_target);
	if (insn->is_patched)
		json_bool(json, "patched", true);
	if (insn->patch)
		put_replaced(writer, "in_file", insn->patch->was, insn->patch->was_count);
	if (insn->pokes) {
		json_uint(json, "text_pokes", insn->pokes->count);
		put_replaced(writer, "before_poke", insn->pokes->before, insn->pokes->before_count);
	}
}

static void put_counts(struct writer *writer, const struct weight *counts, bool is_total)
{
	const struct listing *listing = writer->listing;
	struct percent_type type = writer->percent_type;
	struct json *json = writer->json;
	uint64_t samples = 0;

	for (size_t i = 0; counts && i < listing->event_count; i++)
		samples += counts[i].samples;
	json_uint(json, "samples", samples);
	if (!counts || !listing->event_count)
		return;
	type.is_global |= is_total;
	json_begin_array(json, "events");
	for (size_t i = 0; i < listing->event_count; i++) {
		json_begin_object(json, NULL);
		if (is_total)
			json_string(json, "name", listing->events[i].event->name);
		json_uint(json, "samples", counts[i].samples);
		json_uint(json, "period", counts[i].period);
		json_number(json, "percent", listing_percent(listing, &counts[i], i, type), 2);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_branch(struct writer *writer, const struct listing_branch *branch)
{
	struct json *json = writer->json;

	json_begin_object(json, "branch");
	json_uint(json, "taken", branch->taken);
	json_uint(json, "predicted", branch->predicted);
	json_uint(json, "mispredicted", branch->mispredicted);
	json_uint(json, "not_taken", branch->reached - branch->left);
	json_begin_array(json, "blocks");
	for (size_t i = 0; i < branch->block_count; i++) {
		const struct listing_block *block = &branch->blocks[i];

		json_begin_object(json, NULL);
		json_address(json, "start", writer->listing->insns.items[block->first].addr);
		json_uint(json, "instructions", block->last - block->first + 1);
		json_uint(json, "count", block->count);
		if (block->timed)
			json_number(json, "cycles", (double)block->cycles / (double)block->timed,
				    2);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void put_source(struct writer *writer, const struct listing_insn *insn)
{
	struct json *json = writer->json;

	json_begin_array(json, "source");
	for (size_t i = 0; i < insn->source.count; i++) {
		const struct source_frame *frame = &insn->source.frames[i];

		json_begin_object(json, NULL);
		json_string(json, "function", frame->function);
		json_string(json, "file", frame->path);
		json_uint(json, "line", frame->line);
		if (insn->source_texts && insn->source_texts[i])
			json_string(json, "text", insn->source_texts[i]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_insn(struct writer *writer, const struct listing_insn *insn)
{
	struct json *json = writer->json;

	json_begin_object(json, NULL);
	put_code(writer, insn);
	put_counts(writer, insn->counts, false);
	if (insn->is_jumped_to)
		json_bool(json, "jump_target", true);
	if (insn->label_count) {
		json_begin_array(json, "labels");
		for (size_t i = 0; i < insn->label_count; i++)
			json_string(json, NULL, insn->labels[i]);
		json_end_array(json);
	}
	put_patching(writer, insn);
	if (insn->branch)
		put_branch(writer, insn->branch);
	if (insn->source.count)
		put_source(writer, insn);
	json_end_object(json);
}

static void put_part(struct writer *writer, const struct listing_part *part)
{
	static const char *const kinds[] = {
		[ADDRESSES_LINK] = "link",
		[ADDRESSES_RUNTIME] = "runtime",
		[ADDRESSES_IN_SECTION] = "section",
	};
	struct json *json = writer->json;

	json_address(json, "address", part->addr);
	json_string(json, "address_kind", kinds[part->address_kind]);
	json_uint(json, "size", part->size);
	json_string(json, "section", part->section);
	json_string(json, "code", part->origin == CODE_FROM_KCORE ? "kcore" : "file");
	json_begin_array(json, "instructions");
	for (size_t i = part->first; i < part->first + part->count; i++)
		put_insn(writer, &writer->listing->insns.items[i]);
	json_end_array(json);
}

void listing_put_json(struct json *json, const struct listing *listing, struct percent_type type)
{
	struct writer writer = { json, listing, type };

	json_begin_object(json, NULL);
	json_string(json, "symbol", listing->function.name);
	json_string(json, "name", listing->parts.items->name);
	json_string(json, "dso", listing->image_name);
	if (listing->is_inferred)
		json_bool(json, "inferred", true);
	put_counts(&writer, listing->totals, true);
	put_part(&writer, listing->parts.items);
	json_begin_array(json, "cold_parts");
	for (size_t i = 1; i < listing->parts.count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "symbol", listing->parts.items[i].name);
		put_part(&writer, &listing->parts.items[i]);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json->out->failed |= writer.scratch.failed;
	buffer_deinit(&writer.scratch);
}
