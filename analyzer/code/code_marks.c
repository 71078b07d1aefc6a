#include "analyzer/code/code_marks.h"

#include "formats/base/keyed_sort.h"
#include "formats/base/text.h"
#include "formats/elf/elf_table.h"

/* $a, $t, $x or $d, perhaps with a dot and a number. RISC-V adds its extensions to a $x. */
static bool is_mapping_symbol(const char *name)
{
	return name[0] == '$' && name[1] && strchr("atxd", name[1]) &&
	       (!name[2] || name[2] == '.' || text_starts_with(name, "$xrv"));
}

static struct pp_error *read_marks(struct elf_file *file, struct code_marks *out)
{
	struct elf_table table = elf_table_open(file, elf_section_by_type(file, SHT_SYMTAB));
	struct elf_symbol symbol;

	for (size_t i = 1; elf_symbol_read(&table, i, &symbol); i++) {
		struct code_mark mark = { symbol.link_addr, symbol.size, MODE_OBJECT };

		if (!symbol.section || !elf_section_is_code(symbol.section))
			continue;
		if (symbol.type == STT_NOTYPE && is_mapping_symbol(symbol.name)) {
			mark.mode = symbol.name[1] == 'd' ? MODE_DATA :
				    symbol.name[1] == 't' ? MODE_THUMB :
							    MODE_CODE;
			out->has_mapping_symbols = true;
		} else if (symbol.type != STT_OBJECT || !symbol.size) {
			continue;
		}
		TRY(vector_push(&out->marks, mark));
	}
	return vector_sort_by(&out->marks, link_addr);
}

static void destroy_marks(void *value)
{
	struct code_marks *marks = value;

	vector_deinit(&marks->marks);
	free(marks);
}

static struct pp_error *create_marks(struct image *image, void **out)
{
	struct code_marks *marks = calloc(1, sizeof(*marks));
	struct pp_error *error;

	if (!marks)
		return error_no_memory();
	error = image->symbol_file ? read_marks(image->symbol_file, marks) : NULL;
	if (error)
		destroy_marks(marks);
	else
		*out = marks;
	return error;
}

struct pp_error *image_code_marks(struct image *image, const struct code_marks **out)
{
	static const struct image_extension extension = { create_marks, destroy_marks };
	void *marks;

	TRY(image_extension_get(image, &extension, &marks));
	*out = marks;
	return NULL;
}
