/* What an ELF relocation type means, as far as an analysis needs to know. */
#pragma once

#include "formats/base/bytes.h"

enum reloc_kind {
	RELOC_MARKER, /* changes nothing that is read, such as a thread-local offset */
	RELOC_ABSOLUTE, /* a whole word: symbol + addend */
	RELOC_RELATIVE, /* a whole word: symbol + addend - place. Also x86's branches */
	RELOC_LOAD_BASE, /* a whole word: load bias + addend */
	RELOC_BRANCH, /* the target field of an instruction: symbol + addend - place */
	RELOC_ADDRESS, /* another field of one, with all or part of symbol + addend */
	RELOC_GOT, /* a field that yields the symbol's slot in the GOT */
	RELOC_SLOT, /* a GOT or PLT slot that the dynamic linker fills with the symbol */
	RELOC_ADD, /* a whole word: what it holds + symbol + addend */
	RELOC_SUBTRACT, /* a whole word: what it holds - symbol - addend */
	RELOC_LOW_PART, /* the rest of an address; its symbol marks the place of the upper part */
};

/* Where the place is not simply its width in bytes. */
enum reloc_place {
	PLACE_PLAIN,
	PLACE_SIX_BITS, /* the low ones of a byte */
	PLACE_ULEB128, /* a number that keeps its length */
	PLACE_TWO_INSNS, /* each of that width; the second is the branch */
};

struct reloc_howto {
	uint32_t type;
	enum reloc_kind kind;
	uint8_t width; /* bytes at the place */
	/* For REL: the addend in @width bytes of an instruction. NULL for a whole word. */
	int64_t (*field_addend)(const uint8_t *place);
	enum reloc_place form;
};

struct reloc_table {
	const struct reloc_howto *howtos;
	size_t count;
};

/* NULL if @table is, or if it lacks @type. */
static inline const struct reloc_howto *reloc_howto_find(const struct reloc_table *table,
							 uint32_t type)
{
	for (size_t i = 0; table && i < table->count; i++) {
		if (table->howtos[i].type == type)
			return &table->howtos[i];
	}
	return NULL;
}

/* The addend that a REL relocation keeps at @place, which has @howto->width bytes. */
static inline int64_t reloc_stored_addend(const struct reloc_howto *howto, const uint8_t *place,
					  bool big_endian)
{
	if (howto->field_addend)
		return howto->field_addend(place);
	return howto->width ?
		       sign_extend(load_uint(place, howto->width, big_endian), 8U * howto->width) :
		       0;
}
