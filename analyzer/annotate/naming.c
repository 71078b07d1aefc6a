/* Works out where each instruction leads and what it refers to, from addresses and never text. */
#include "analyzer/annotate/builder.h"
#include "analyzer/image/relocation_table.h"

/* Smaller numbers are constants far more often than addresses. */
#define LEAST_GUESSED_ADDRESS 0x10000

struct namer {
	struct builder *builder;
	struct reading *reading;
	uint64_t link_start;
	bool is_unrelocated; /* a module's file */
	struct relocation_range relocations; /* of this instruction and later ones */
	struct known_registers registers;
	/* The current instruction. */
	struct listing_insn *insn;
	struct decoded *decoded;
	struct code code;
};

static bool has_file_of_type(const struct builder *builder, uint16_t type)
{
	return builder->image->file && builder->image->file->type == type;
}

static uint64_t link_addr_of(const struct namer *namer, uint64_t shown)
{
	return image_wrap(namer->builder->image,
			  shown - namer->reading->part->addr + namer->link_start);
}

static struct pp_error *place_of_shown(struct namer *namer, uint64_t addr,
				       struct listing_place *out)
{
	addr = image_wrap(namer->builder->image, addr);
	if (namer->reading->is_live &&
	    addr - namer->reading->part->addr >= namer->reading->part->size)
		return place_of_runtime_addr(namer->builder, addr, out);
	return place_of_link_addr(namer->builder, link_addr_of(namer, addr), out);
}

static struct pp_error *rename_place(struct builder *builder, struct listing_place *place,
				     const char *name, const char *suffix, int64_t offset)
{
	place->symbol = shown_name(builder, name, suffix);
	place->section = NULL;
	place->offset = offset;
	return place->symbol ? NULL : error_no_memory();
}

static struct pp_error *place_of_relocation(struct builder *builder,
					    const struct relocation *relocation, int64_t addend,
					    struct listing_place *out)
{
	const char *name = relocation->symbol;
	uint64_t link_addr = image_wrap(builder->image, relocation->symbol_addr + (uint64_t)addend);

	if (name && relocation->howto->kind == RELOC_GOT) {
		*out = (struct listing_place){ 0 };
		return rename_place(builder, out, name, "@got", 0);
	}
	if (relocation->is_undefined) {
		*out = (struct listing_place){ 0 };
		return rename_place(builder, out, name ?: "[unknown]", "", addend);
	}
	TRY(place_of_link_addr(builder, link_addr, out));
	if (name && !symbol_name_is_internal(name) && (!addend || !out->symbol))
		return rename_place(builder, out, name, "", addend);
	return NULL;
}

static struct pp_error *replace_address(struct namer *namer)
{
	struct builder *builder = namer->builder;
	struct listing_insn *insn = namer->insn;

	if (!namer->decoded->has_address)
		return NULL;
	buffer_put(&builder->text, insn->operands, namer->decoded->address_at);
	if (listing_is_local_jump(insn)) {
		uint64_t offset = insn->target->place.addr - namer->reading->part->addr;
		const struct reading *reading = namer->reading;
		uint64_t label =
			reading_holds(reading, offset) ?
				reading->insns.items[reading_find(reading, offset)].offset :
				offset;

		/* x86 code may jump over a prefix. */
		buffer_put_hex(&builder->text, label, 0, ' ');
		if (label != offset)
			buffer_printf(&builder->text, "+0x%x", (unsigned int)(offset - label));
	} else {
		listing_put_place(&builder->text,
				  insn->target ? &insn->target->place : insn->references);
	}
	insn->operands = builder_take_text(builder);
	return insn->operands ? NULL : error_no_memory();
}

static struct pp_error *add_reference(struct namer *namer, const struct listing_place *place)
{
	struct listing_insn *insn = namer->insn;

	if (!insn->references)
		insn->references = arena_array(&namer->builder->listing->arena, MOST_REFERENCES,
					       sizeof(*place));
	if (!insn->references)
		return error_no_memory();
	if (insn->reference_count < MOST_REFERENCES)
		insn->references[insn->reference_count++] = *place;
	return NULL;
}

static struct pp_error *set_target(struct namer *namer, const struct listing_place *place,
				   bool is_inside)
{
	struct builder *builder = namer->builder;
	struct listing_target target = { *place, is_inside, NO_INSN };
	struct listing_insn *insn = namer->insn;

	if (is_inside) {
		target.place.symbol = namer->reading->part->name;
		target.place.section = NULL;
		target.place.offset = (int64_t)(place->addr - namer->reading->part->addr);
	} else if (insn->flow == FLOW_JUMP && place->symbol && !place->offset &&
		   builder->rules->is_return_thunk &&
		   builder->rules->is_return_thunk(place->symbol)) {
		insn->flow = FLOW_RETURN;
	}
	insn->target = arena_copy(&builder->listing->arena, &target, sizeof(target));
	if (!insn->target)
		return error_no_memory();
	return namer->decoded->insn.ends_pair ? add_reference(namer, &insn->target->place) :
						replace_address(namer);
}

/* Refers to what the word at @link_addr points at, if that is clearly an address. */
static struct pp_error *refer_through(struct namer *namer, uint64_t link_addr)
{
	struct builder *builder = namer->builder;
	struct image_pointer pointer;
	struct listing_place place;

	TRY(image_read_pointer(builder->image, link_addr, &pointer));
	if (pointer.relocation && pointer.relocation->howto->kind != RELOC_RELATIVE) {
		TRY(place_of_relocation(builder, pointer.relocation, pointer.relocation->addend,
					&place));
		return add_reference(namer, &place);
	}
	/* A file that may be loaded anywhere has a relocation for each of its addresses. */
	if (!pointer.is_known || pointer.link_addr < LEAST_GUESSED_ADDRESS ||
	    !has_file_of_type(builder, ET_EXEC))
		return NULL;
	TRY(place_of_link_addr(builder, pointer.link_addr, &place));
	return place.symbol || place.string ? add_reference(namer, &place) : NULL;
}

/* A slot of the GOT or TOC, or a literal in this part. */
static bool is_address_slot(const struct namer *namer, uint64_t link_addr)
{
	const struct reading *reading = namer->reading;
	const struct image *image = namer->builder->image;
	const struct elf_section *section =
		image->file ? elf_section_at(image->file, link_addr) : NULL;
	const char *pool = namer->builder->rules->address_pool;
	uint64_t offset = link_addr - namer->link_start;

	if (offset < reading->part->size)
		return image->arch->word_size == 4 &&
		       reading->insns.items[reading_find(reading, offset)].is_data;
	return section && (text_starts_with(section->name, ".got") ||
			   (pool && text_equal(section->name, pool)));
}

static struct pp_error *refer_to(struct namer *namer, uint64_t addr, bool is_guess)
{
	struct builder *builder = namer->builder;
	uint64_t link_addr = link_addr_of(namer, addr);
	struct listing_place place;

	/* A guess is built from the file's numbers alone, so it has not slid. */
	if (is_guess && !namer->reading->is_live) {
		if (addr < LEAST_GUESSED_ADDRESS || !has_file_of_type(builder, ET_EXEC))
			return NULL;
		TRY(place_of_link_addr(builder, addr, &place));
	} else {
		TRY(place_of_shown(namer, addr, &place));
	}
	if (is_guess)
		return place.symbol || place.string ? add_reference(namer, &place) : NULL;
	/* kallsyms has no sizes, so the last function before some data would seem to hold it. */
	if (place.function.image && !place.function.image->file && place.offset &&
	    !reading_holds(namer->reading, addr - namer->reading->part->addr))
		place = (struct listing_place){ .has_addr = true, .addr = place.addr };
	if (namer->reading->is_live)
		return add_reference(namer, &place);
	TRY(add_reference(namer, &place));
	return is_address_slot(namer, link_addr) ? refer_through(namer, link_addr) : NULL;
}

static struct pp_error *apply_relocation(struct namer *namer, const struct relocation *relocation)
{
	struct builder *builder = namer->builder;
	const struct insn *insn = &namer->decoded->insn;
	enum reloc_kind kind = relocation->howto->kind;
	bool counts_from_pc = (kind == RELOC_BRANCH || kind == RELOC_RELATIVE) &&
			      (insn->has_target || insn->has_operand_addr);
	uint64_t addend = (uint64_t)relocation->addend, link_addr;
	struct listing_place place;

	/* The branch that follows is the one to name it. */
	if (relocation->howto->form == PLACE_TWO_INSNS && !insn->has_target)
		return NULL;
	if (counts_from_pc) {
		uint64_t origin = builder->rules->branch_origin ?
					  builder->rules->branch_origin(&namer->code, insn) :
					  namer->code.addr;

		addend += link_addr_of(namer, origin) - relocation->place;
	} else if (kind == RELOC_BRANCH) {
		addend = 0; /* it only makes up for where in a sequence this instruction is */
	}
	link_addr = image_wrap(builder->image, relocation->symbol_addr + addend);
	TRY(place_of_relocation(builder, relocation, (int64_t)addend, &place));
	if (counts_from_pc && insn->has_target)
		return set_target(namer, &place,
				  place.has_addr && link_addr - namer->link_start <
							    namer->reading->part->size);
	TRY(add_reference(namer, &place));
	if (place.has_addr && is_address_slot(namer, link_addr))
		TRY(refer_through(namer, link_addr));
	/* The operand's own address is only that of the instruction. */
	return insn->has_target || namer->insn->reference_count > 1 ? NULL : replace_address(namer);
}

static struct pp_error *name_direct_target(struct namer *namer)
{
	uint64_t addr = namer->decoded->insn.target;
	bool is_inside = addr - namer->reading->part->addr < namer->reading->part->size;
	struct listing_place place;

	TRY(place_of_shown(namer, addr, &place));
	place.addr = addr;
	return set_target(namer, &place, is_inside);
}

static enum address_use follow_registers(struct namer *namer, uint64_t *addr)
{
	const struct listing_rules *rules = namer->builder->rules;
	const struct decoded *decoded = namer->decoded;
	enum address_use use;

	if (!rules->follow_address || namer->is_unrelocated)
		return ADDRESS_NONE;
	if (decoded->is_join || decoded->insn.is_invalid)
		namer->registers.known &= rules->kept_always;
	if (decoded->insn.is_invalid)
		return ADDRESS_NONE;
	use = rules->follow_address(&namer->registers, &namer->code, &decoded->insn, addr);
	if (decoded->insn.flow == FLOW_CALL || decoded->insn.flow == FLOW_SYSTEM)
		namer->registers.known &= rules->kept_by_calls;
	return use;
}

static struct pp_error *name_instruction(struct namer *namer)
{
	struct listing_insn *insn = namer->insn;
	const struct insn *flow = &namer->decoded->insn;
	struct relocation_range *pending = &namer->relocations;
	uint64_t link_addr = namer->link_start + insn->offset, addr;
	enum address_use use;

	for (; pending->count && pending->items->place < link_addr + insn->bytes.size;
	     pending->items++, pending->count--) {
		namer->decoded->is_relocated = true;
		if (!insn->target)
			TRY(apply_relocation(namer, pending->items));
	}
	if (namer->decoded->is_relocated)
		return NULL;
	if (insn->is_data) {
		bool is_word = insn->bytes.size == namer->builder->image->arch->word_size;

		return is_word && !namer->reading->is_live ? refer_through(namer, link_addr) : NULL;
	}
	use = follow_registers(namer, &addr);
	if (flow->has_target)
		return name_direct_target(namer);
	if (use == ADDRESS_WHOLE || use == ADDRESS_GUESS)
		return refer_to(namer, addr, use == ADDRESS_GUESS);
	return use == ADDRESS_NONE && flow->has_operand_addr ?
		       refer_to(namer, flow->operand_addr, false) :
		       NULL;
}

struct pp_error *reading_name(struct builder *builder, struct reading *reading)
{
	struct namer namer = {
		.builder = builder,
		.reading = reading,
		.link_start = reading->part->symbol->addr,
		.is_unrelocated = !reading->is_live && has_file_of_type(builder, ET_REL),
		.code = reading->code,
	};

	if (namer.is_unrelocated)
		TRY(image_relocations(builder->image, namer.link_start, reading->part->size,
				      &namer.relocations));
	for (size_t i = 0; i < reading->insns.count; i++) {
		namer.insn = &reading->insns.items[i];
		namer.decoded = &reading->decoded.items[i];
		namer.code.addr = namer.insn->addr;
		namer.code.thumb = namer.decoded->thumb;
		TRY(name_instruction(&namer));
	}
	return NULL;
}
