#include "analyzer/probe/arguments/convention.h"

#include "analyzer/probe/target/target.h"

bool convention_knows_frames(const struct probe_image *image)
{
	const struct elf_file *file = image->image->file;

	return !image->rules->local_entry || (file && (file->flags & EF_PPC64_ABI) == 2);
}

static bool is_power_of_two(uint64_t size)
{
	return size && !(size & (size - 1));
}

/* Unlike gcc, Clang drops unused parameters and results without renaming the function. */
const char *convention_result_doubt(const struct probe_image *image, const struct symbol *symbol)
{
	if (!image->target->is_by_clang ||
	    (symbol->binding != STB_LOCAL && !strchr(symbol->name + 1, '.')))
		return NULL;
	return "is not known: Clang may have changed the signature of this static function, and "
	       "only DWARF would show it";
}

const char *convention_doubt(const struct probe_image *image, const struct symbol *symbol)
{
	if (image->rules->has_stack_linkage && symbol->binding != STB_LOCAL)
		return "is on the stack if the function is asmlinkage, which BTF does not record; "
		       "give $argN or $stackN, or the debug file";
	return convention_result_doubt(image, symbol);
}

/* A result that no register can hold goes to an address, which comes before the parameters. */
static void make_room_for_result(struct convention *convention, const struct c_type *result)
{
	const struct probe_image *image = convention->image;
	const struct probe_rules *rules = image->rules;

	if (result->kind == TYPE_VOID || rules->has_result_register ||
	    (c_type_is_scalar(result) && result->size <= sizeof(uint64_t)))
		return;
	if (result->kind == TYPE_RECORD && c_type_is_plain(result) &&
	    convention_knows_frames(image)) {
		convention->registers_used = result->size > rules->largest_returned_record;
		if (convention->registers_used || is_power_of_two(result->size))
			return;
	}
	convention->doubt = "may come after a hidden parameter, since the function returns neither "
			    "an integer nor a pointer; only DWARF would show it";
}

struct convention convention_start(const struct probe_image *image, const struct symbol *symbol,
				   const struct c_type *result, bool is_variadic)
{
	struct convention convention = { image };

	if (symbol_name_has_own_signature(symbol->name))
		convention.doubt = probe_text(image->target,
					      "may have moved in the clone %s, and only DWARF says "
					      "where; give a register, or the debug file",
					      symbol->name);
	else
		make_room_for_result(&convention, result);
	if (image->rules->has_stack_linkage && is_variadic)
		convention.registers_used = image->rules->argument_register_count;
	return convention;
}

/* How many words carry a value of @type, as they would an integer; 0 if they may not. */
static size_t words_of(const struct probe_image *image, const struct c_type *type)
{
	size_t word_size = image->image->arch->word_size;
	bool fills_low_bytes = !image->image->big_endian || image->rules->widens_small_records ||
			       type->size == word_size;

	if (!is_power_of_two(type->size))
		return 0;
	if (c_type_is_scalar(type))
		return type->size <= word_size ? 1 : type->size == sizeof(uint64_t) ? 2 : 0;
	return type->kind == TYPE_RECORD && type->size <= word_size && fills_low_bytes &&
	       c_type_is_plain(type);
}

static void place_on_stack(struct convention *convention, uint64_t size, size_t words,
			   struct piece *out)
{
	const struct probe_image *image = convention->image;
	const struct probe_rules *rules = image->rules;
	uint64_t room = words * image->image->arch->word_size;

	convention->registers_used = rules->argument_register_count;
	if (!convention_knows_frames(image)) {
		out->why = "is on the stack, and only DWARF says where";
		return;
	}
	if (rules->aligns_pairs)
		convention->stack_used += convention->stack_used % room;
	out->kind = PIECE_MEMORY;
	out->operand.base = rules->registers[rules->stack_pointer];
	out->operand.number = (uint64_t)(rules->entry_cfa + rules->stack_arguments_at) +
			      convention->stack_used + (image->image->big_endian ? room - size : 0);
	convention->stack_used += room;
}

size_t convention_place(struct convention *convention, const struct c_parameter *parameter,
			struct piece out[MOST_PARAMETER_PIECES])
{
	const struct probe_image *image = convention->image;
	const struct probe_rules *rules = image->rules;
	size_t words = words_of(image, &parameter->type);

	out[0] = (struct piece){ .why = convention->doubt };
	if (convention->doubt)
		return 1;
	if (!words) {
		out[0].why = "is passed by value in more than one plain register, and only "
			     "DWARF says where";
		convention->doubt = probe_text(image->target,
					       "comes after %s, which is passed by value, and only "
					       "DWARF says where",
					       parameter->name ?: "a parameter");
		return 1;
	}
	if (rules->aligns_pairs)
		convention->registers_used += convention->registers_used % words;
	if (convention->registers_used + words > rules->argument_register_count) {
		place_on_stack(convention, parameter->type.size, words, out);
		return 1;
	}
	for (size_t i = 0; i < words; i++) {
		uint8_t number = rules->argument_registers[convention->registers_used++];

		out[i] = (struct piece){ PIECE_VALUE,
					 parameter->type.size / words,
					 { rules->registers[number] } };
	}
	return words;
}
