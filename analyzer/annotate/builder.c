/* Puts a listing together from its parts. */
#include "analyzer/annotate/builder.h"
#include "analyzer/code/cold_parts.h"

/* Bytes of code in all parts. Each instruction takes some 200 bytes of memory. */
#define LARGEST_LISTING (16 << 20)
#define MOST_COLD_PARTS 16

/* The file's code, by the addresses that are shown, and cut where the part ends. */
static bool file_code(const struct image *image, struct listing_part *part, struct code *out)
{
	if (!image_code(image, part->symbol->addr, out))
		return false;
	part->section =
		image->file ? elf_section_at(image->file, part->symbol->addr)->name : ".text";
	part->size = MIN(part->size, code_ahead(out).size);
	out->bytes.size = (size_t)(out->addr - out->start + part->size);
	out->start += part->addr - out->addr;
	out->addr = part->addr;
	return true;
}

/* The kcore's bytes or else the file's, with the pokes applied. Empty if there is neither. */
static struct pp_error *live_code(struct builder *builder, struct listing_part *part,
				  const struct code *file, poke_vector *pokes, struct code *out)
{
	struct bytes bytes = kcore_bytes(&builder->kernel->kcore, part->addr);
	uint8_t *copy;

	if (!file)
		part->size = MIN(part->size, bytes.size);
	TRY(running_kernel_pokes(builder->kernel, part->addr, part->size, pokes));
	if (bytes.size >= part->size)
		part->origin = CODE_FROM_KCORE;
	else if (pokes->count)
		bytes = code_ahead(file);
	else
		return NULL;
	if (!part->size)
		return NULL;
	copy = arena_copy(&builder->listing->arena, bytes.data, (size_t)part->size);
	if (!copy)
		return error_no_memory();
	vector_for_each(poke, pokes)
		overlay_bytes(copy, part->addr, part->size, poke->addr, poke->record->new_bytes);
	*out = (struct code){
		.bytes = { copy, (size_t)part->size },
		.start = part->addr,
		.addr = part->addr,
		.big_endian = file ? file->big_endian : builder->kernel->kcore.big_endian,
	};
	return NULL;
}

/* May take the reading's instructions over. */
static struct pp_error *append_part(struct listing *listing, struct listing_part *part,
				    struct reading *reading)
{
	part->first = (uint32_t)listing->insns.count;
	part->count = (uint32_t)reading->insns.count;
	if (!part->first) {
		listing->insns = reading->insns;
		reading->insns = (insn_vector){ 0 };
	}
	vector_for_each(insn, &reading->insns) {
		insn->part = (uint32_t)listing->parts.count;
		TRY(vector_push(&listing->insns, *insn));
	}
	return vector_push(&listing->parts, *part);
}

/* How much of @symbol can be added. None if it is there already, or its samples would count twice.
 */
static uint64_t size_to_add(const struct listing *listing, const struct symbol *symbol)
{
	uint64_t room = LARGEST_LISTING;

	if (listing_find(listing, symbol->addr) != NO_INSN)
		return 0;
	vector_for_each(part, &listing->parts)
		room -= part->size;
	vector_for_each(part, &listing->parts) {
		if (part->symbol->addr > symbol->addr)
			room = MIN(room, part->symbol->addr - symbol->addr);
	}
	return MIN(symbol->size, room);
}

/* Adds nothing if there is no code for @symbol. */
static struct pp_error *add_part(struct builder *builder, const struct symbol *symbol)
{
	struct listing_part part = { .symbol = symbol,
				     .name = shown_name(builder, symbol->name, ""),
				     .size = size_to_add(builder->listing, symbol) };
	auto_reading struct reading file = { .part = &part };
	auto_reading struct reading live = { .part = &part, .is_live = true };
	auto_vector poke_vector pokes = { 0 };
	bool has_file;

	if (!part.name)
		return error_no_memory();
	part.address_kind = shown_address(builder, symbol->addr, &part.addr);
	has_file = file_code(builder->image, &part, &file.code) && part.size;
	if (part.address_kind == ADDRESSES_RUNTIME)
		TRY(live_code(builder, &part, has_file ? &file.code : NULL, &pokes, &live.code));
	if (has_file) {
		TRY(reading_split(builder, &file));
		TRY(reading_name(builder, &file));
		if (builder->is_kernel)
			TRY(reading_mark_sites(builder, &file));
	}
	if (!live.code.bytes.size)
		return has_file ? append_part(builder->listing, &part, &file) : NULL;
	TRY(reading_split(builder, &live));
	TRY(reading_name(builder, &live));
	if (has_file)
		TRY(reading_compare(builder, &live, &file));
	TRY(reading_mark_pokes(builder, &live, &pokes));
	return append_part(builder->listing, &part, &live);
}

static void link_target(struct listing *listing, const struct listing_insn *from,
			struct listing_target *target, bool is_jump)
{
	const struct listing_place *place = &target->place;

	vector_for_each(part, &listing->parts) {
		bool is_own = part == &listing->parts.items[from->part];
		bool is_there = is_own ? target->is_inside :
					 place->function.image == listing->function.image &&
						 place->function.symbol->addr == part->symbol->addr;

		if (is_there)
			target->insn = listing_find(listing,
						    part->symbol->addr + place->addr - part->addr);
	}
	if (target->insn != NO_INSN && is_jump)
		listing->insns.items[target->insn].is_jumped_to = true;
}

static struct pp_error *add_labels(struct builder *builder, const struct listing_part *part)
{
	const struct symtab *table = &builder->image->symbols;
	const struct symbol *symbols = table->symbols.items;
	struct listing *listing = builder->listing;
	uint64_t start = part->symbol->addr;

	for (size_t first = vector_count_at_most(&table->symbols, addr, start), end;
	     first < table->symbols.count && symbols[first].addr - start < part->size;
	     first = end) {
		struct listing_insn *insn =
			&listing->insns.items[listing_find(listing, symbols[first].addr)];

		end = vector_count_at_most(&table->symbols, addr, symbols[first].addr);
		insn->label_count = 0;
		insn->labels = arena_array(&listing->arena, end - first, sizeof(*insn->labels));
		if (!insn->labels)
			return error_no_memory();
		for (size_t i = end; i-- > first && insn->label_count < UINT8_MAX;) {
			const char *name = shown_name(builder, symbols[i].name, "");

			if (!name)
				return error_no_memory();
			insn->labels[insn->label_count++] = name;
		}
	}
	return NULL;
}

struct pp_error *listing_build(struct builder *builder)
{
	struct listing *listing = builder->listing;
	const struct symbol *symbol = listing->function.symbol;
	const struct cold_parts *all_cold;
	const struct cold_part *cold;
	size_t cold_count;

	listing->name = shown_name(builder, listing->function.name, "");
	if (!listing->name)
		return error_no_memory();
	TRY(add_part(builder, symbol));
	if (!listing->parts.count)
		return NULL;
	TRY(image_cold_parts(builder->image, &all_cold));
	cold = cold_parts_of(all_cold, symbol->addr, &cold_count);
	for (size_t i = 0; i < MIN(cold_count, MOST_COLD_PARTS); i++)
		TRY(add_part(builder, cold[i].symbol));
	vector_for_each(part, &listing->parts)
		TRY(add_labels(builder, part));
	vector_for_each(insn, &listing->insns) {
		if (insn->target)
			link_target(listing, insn, insn->target,
				    insn->flow != FLOW_CALL || insn->target->place.offset);
		if (insn->site_target)
			link_target(listing, insn, insn->site_target, true);
	}
	return NULL;
}
