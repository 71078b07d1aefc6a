/* Where the code that ran differs from the file's, and which TEXT_POKE records changed it. */
#include "analyzer/annotate/builder.h"
#include "analyzer/image/relocation_table.h"

/* Whether one word differs by the slide, either way, and nothing else does. */
static bool differs_by_slide(struct bytes live, struct bytes file, uint64_t slide, bool big_endian)
{
	uint8_t rest[UINT8_MAX];

	memcpy(rest, live.data, live.size);
	for (size_t at = 0; at + 4 <= live.size; at++) {
		for (size_t width = 8; width >= 4; width -= 4) {
			uint64_t mask = width == 8 ? UINT64_MAX : UINT32_MAX, was, change;

			if (at + width > live.size)
				continue;
			was = load_uint(file.data + at, width, big_endian);
			change = load_uint(rest + at, width, big_endian) - was;
			if (!((change - slide) & mask) || !((change + slide) & mask))
				store_uint(rest + at, width, big_endian, was);
		}
	}
	return memcmp(rest, file.data, file.size) == 0;
}

/* Whether a relocated branch still leads where the file says, under any name or through a stub. */
static bool leads_to_same(const struct listing_place *live, const struct listing_place *file)
{
	const struct symbol *symbol = live->function.symbol;

	if (file->has_addr && file->addr == live->addr)
		return true;
	if (!live->symbol || !symbol || text_ends_with(live->symbol, "@plt"))
		return true;
	for (uint64_t addr = symbol->addr; file->symbol && symbol->addr == addr; symbol--) {
		if (text_equal(symbol->name, file->symbol))
			return true;
		if (symbol == live->function.image->symbols.symbols.items)
			break;
	}
	return file->symbol && text_equal(live->symbol, file->symbol);
}

static struct pp_error *differs_by_relocation(struct builder *builder, uint64_t link_addr,
					      const struct listing_insn *live,
					      const struct listing_insn *file, bool *out)
{
	struct relocation_range found;
	uint8_t rest[UINT8_MAX];

	TRY(image_relocations(builder->image, link_addr, file->bytes.size, &found));
	memcpy(rest, live->bytes.data, live->bytes.size);
	for (size_t i = 0; i < found.count; i++)
		overlay_bytes(rest, link_addr, file->bytes.size, found.items[i].place,
			      bytes_slice(file->bytes, found.items[i].place - link_addr,
					  found.items[i].howto->width));
	*out = found.count && memcmp(rest, file->bytes.data, file->bytes.size) == 0;
	/* Where the kernel may patch, a relocated field can hide another instruction or target. */
	if (*out && file->sites)
		*out = text_equal(live->mnemonic, file->mnemonic) &&
		       (!live->target || !file->target ||
			leads_to_same(&live->target->place, &file->target->place));
	return NULL;
}

static struct pp_error *is_unpatched(struct builder *builder, const struct listing_part *part,
				     const struct listing_insn *live,
				     const struct listing_insn *file, bool *out)
{
	uint64_t slide = part->addr - part->symbol->addr;

	*out = live->bytes.size == file->bytes.size;
	if (!*out || memcmp(live->bytes.data, file->bytes.data, file->bytes.size) == 0)
		return NULL;
	if (builder->image->file->type != ET_REL &&
	    differs_by_slide(live->bytes, file->bytes, slide, builder->image->big_endian))
		return NULL;
	return differs_by_relocation(builder, part->symbol->addr + file->offset, live, file, out);
}

static void adopt_names(struct listing_insn *live, const struct listing_insn *file,
			const struct decoded *decoded)
{
	const struct listing_target *seen = live->target;

	if (!file->references && !file->target)
		return;
	/* A module's data has a run-time address only in the code that ran. */
	if (decoded->is_relocated && live->reference_count && file->reference_count &&
	    live->references->has_addr && !file->references->has_addr) {
		file->references->addr = live->references->addr;
		file->references->has_addr = true;
	}
	live->references = file->references;
	live->reference_count = file->reference_count;
	if (!file->target)
		return;
	if (seen && !file->target->place.has_addr && seen->place.addr != live->addr &&
	    seen->place.function.symbol) {
		file->target->place.function = seen->place.function;
		file->target->place.link_addr = seen->place.link_addr;
	}
	live->target = file->target;
	if (!decoded->insn.ends_pair)
		live->operands = file->operands;
	live->flow = file->flow;
}

static uint64_t end_of(const struct listing_insn *insn)
{
	return insn->offset + insn->bytes.size;
}

/* Takes instructions from both readings until they end together, and moves the indexes past. */
static struct pp_error *mark_patch(struct builder *builder, struct reading *live, size_t *live_at,
				   const struct reading *file, size_t *file_at)
{
	struct listing_patch *patch = arena_new(&builder->listing->arena, struct listing_patch);
	struct listing_insn *first = &live->insns.items[*live_at], *last = first;
	const struct listing_insn *was = &file->insns.items[*file_at], *was_last = was;
	uint32_t sites = was->sites;

	if (!patch)
		return error_no_memory();
	while (end_of(last) != end_of(was_last)) {
		if (end_of(last) < end_of(was_last))
			last++;
		else
			sites |= (++was_last)->sites;
	}
	patch->was_count = (size_t)(was_last - was) + 1;
	patch->was = arena_copy(&builder->listing->arena, was, patch->was_count * sizeof(*was));
	first->patch = patch;
	for (struct listing_insn *insn = first; insn <= last; insn++) {
		insn->is_patched = true;
		insn->sites = sites;
	}
	*live_at += (size_t)(last - first) + 1;
	*file_at += patch->was_count;
	return patch->was ? NULL : error_no_memory();
}

struct pp_error *reading_compare(struct builder *builder, struct reading *live,
				 const struct reading *file)
{
	for (size_t live_at = 0, file_at = 0; live_at < live->insns.count;) {
		struct listing_insn *insn = &live->insns.items[live_at];
		const struct listing_insn *twin = &file->insns.items[file_at];
		bool is_same;

		TRY(is_unpatched(builder, live->part, insn, twin, &is_same));
		if (!is_same) {
			TRY(mark_patch(builder, live, &live_at, file, &file_at));
			continue;
		}
		adopt_names(insn, twin, &file->decoded.items[file_at]);
		insn->sites = twin->sites;
		insn->site_target = twin->site_target;
		live_at++;
		file_at++;
	}
	return NULL;
}

static struct pp_error *read_old_bytes(struct builder *builder, const struct reading *live,
				       const struct text_poke_record *poke,
				       struct listing_pokes *out)
{
	auto_reading struct reading before = { .part = live->part, .is_live = true };
	uint64_t room = live->part->addr + live->part->size - poke->addr;

	before.code = (struct code){
		.bytes = bytes_slice(poke->old_bytes, 0, MIN(poke->old_bytes.size, room)),
		.start = poke->addr,
		.addr = poke->addr,
		.big_endian = live->code.big_endian,
	};
	if (!before.code.bytes.size)
		return NULL;
	TRY(reading_split(builder, &before));
	TRY(reading_name(builder, &before));
	out->before_count = before.insns.count;
	out->before = arena_copy(&builder->listing->arena, before.insns.items,
				 before.insns.count * sizeof(*out->before));
	return out->before ? NULL : error_no_memory();
}

struct pp_error *reading_mark_pokes(struct builder *builder, struct reading *live,
				    const poke_vector *pokes)
{
	for (size_t i = pokes->count; i--;) {
		uint64_t offset = pokes->items[i].addr - live->part->addr;
		struct listing_insn *insn;

		if (offset >= live->part->size)
			continue;
		insn = &live->insns.items[reading_find(live, offset)];
		if (!insn->pokes) {
			insn->pokes = arena_new(&builder->listing->arena, struct listing_pokes);
			if (!insn->pokes)
				return error_no_memory();
			TRY(read_old_bytes(builder, live, pokes->items[i].record, insn->pokes));
		}
		insn->pokes->count++;
	}
	return NULL;
}
