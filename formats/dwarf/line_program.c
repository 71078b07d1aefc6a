#include "formats/dwarf/line_program.h"

#include "formats/dwarf/die.h"
#include "formats/dwarf/dwarf_numbers.h"

struct header_reader {
	const struct dwarf_file *file;
	struct cursor cursor;
	uint8_t offset_size;
};

struct field_value {
	const char *text;
	uint64_t number;
	const uint8_t *md5;
};

static const char *read_string_at(struct header_reader *reader, const struct dwarf_file *file,
				  enum dwarf_section section)
{
	uint64_t offset = cursor_uint(&reader->cursor, reader->offset_size);

	return file ? bytes_string(file->sections[section], offset) : NULL;
}

/* Takes at least a byte, or overruns. */
static struct field_value read_field(struct header_reader *reader, uint64_t form)
{
	struct cursor *cursor = &reader->cursor;
	struct field_value value = { 0 };

	switch (form) {
	case DW_FORM_string:
		value.text = cursor_string(cursor);
		break;
	case DW_FORM_line_strp:
		value.text = read_string_at(reader, reader->file, DEBUG_LINE_STR);
		break;
	case DW_FORM_strp:
		value.text = read_string_at(reader, reader->file, DEBUG_STR);
		break;
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		value.text = read_string_at(reader, reader->file->dwz, DEBUG_STR);
		break;
	case DW_FORM_udata:
		value.number = cursor_uleb128(cursor);
		break;
	case DW_FORM_data1:
		value.number = cursor_u8(cursor);
		break;
	case DW_FORM_data2:
		value.number = cursor_u16(cursor);
		break;
	case DW_FORM_data4:
		value.number = cursor_u32(cursor);
		break;
	case DW_FORM_data8:
		value.number = cursor_u64(cursor);
		break;
	case DW_FORM_data16:
		value.md5 = cursor_take(cursor, LINE_FILE_MD5_SIZE, 1);
		break;
	case DW_FORM_block:
		cursor_take(cursor, cursor_uleb128(cursor), 1);
		break;
	default:
		cursor->overrun = true;
	}
	return value;
}

/* DWARF 5 describes the fields of a table, and then lists its entries. */
static struct pp_error *read_described_table(struct header_reader *reader,
					     struct line_program *program, bool of_files)
{
	struct cursor *cursor = &reader->cursor;
	uint8_t field_count = cursor_u8(cursor);
	const struct cursor description = *cursor;
	uint64_t count;

	for (size_t i = 0; i < (size_t)2 * field_count; i++)
		cursor_uleb128(cursor);
	count = cursor_uleb128(cursor);
	for (uint64_t i = 0; field_count && i < count && !cursor->overrun; i++) {
		struct cursor fields = description;
		struct line_file entry = { 0 };

		for (size_t field = 0; field < field_count; field++) {
			uint64_t meaning = cursor_uleb128(&fields);
			struct field_value value = read_field(reader, cursor_uleb128(&fields));

			if (meaning == DW_LNCT_path)
				entry.name = value.text;
			else if (meaning == DW_LNCT_directory_index)
				entry.directory = value.number;
			else if (meaning == DW_LNCT_MD5)
				entry.md5 = value.md5;
		}
		TRY(of_files ? vector_push(&program->files, entry) :
			       vector_push(&program->directories, entry.name));
	}
	return NULL;
}

/* Before DWARF 5, both tables are numbered from 1. */
static struct pp_error *read_plain_tables(struct cursor *cursor, struct line_program *program)
{
	const char *name;

	TRY(vector_push(&program->directories, NULL));
	while (*(name = cursor_string(cursor)))
		TRY(vector_push(&program->directories, name));
	TRY(vector_push(&program->files, (struct line_file){ 0 }));
	while (*(name = cursor_string(cursor))) {
		TRY(vector_push(&program->files,
				(struct line_file){ name, cursor_uleb128(cursor) }));
		cursor_uleb128(cursor); /* time */
		cursor_uleb128(cursor); /* size */
	}
	return NULL;
}

static void start_sequence(struct line_program *program)
{
	program->state = (struct line_row){ .file = 1,
					    .line = 1,
					    .is_statement = program->starts_as_statement };
	program->is_discarded = true;
}

static struct pp_error *read_header(struct line_program *program, const struct dwarf_file *file,
				    uint64_t offset)
{
	struct cursor section =
		cursor_over(bytes_from(file->sections[DEBUG_LINE], offset), file->elf->big_endian);
	struct header_reader reader = { .file = file };
	struct cursor unit = cursor_dwarf_unit(&section, &reader.offset_size);
	struct cursor *header = &reader.cursor;
	uint16_t version = cursor_u16(&unit);

	program->is_damaged = version < 2 || version > 5;
	if (program->is_damaged)
		return NULL;
	if (version >= 5)
		cursor_take(&unit, 2, 1); /* sizes of an address and a segment */
	*header = cursor_over(cursor_bytes(&unit, cursor_uint(&unit, reader.offset_size)),
			      unit.big_endian);
	program->insn_size = cursor_u8(header);
	if (version >= 4)
		cursor_u8(header); /* operations in a VLIW instruction */
	program->starts_as_statement = cursor_u8(header);
	program->line_base = (int8_t)cursor_u8(header);
	program->line_range = cursor_u8(header);
	program->opcode_base = cursor_u8(header);
	program->operand_counts = cursor_take(header, program->opcode_base - 1U, 1);
	if (version >= 5) {
		TRY(read_described_table(&reader, program, false));
		TRY(read_described_table(&reader, program, true));
	} else {
		TRY(read_plain_tables(header, program));
	}
	program->is_damaged = header->overrun || !program->line_range || !program->opcode_base;
	if (program->is_damaged)
		program->files.count = 0;
	else
		program->code = unit;
	for (unsigned int step = 0; program->code.left && step + program->opcode_base <= UINT8_MAX;
	     step++)
		program->insns_of_opcode[step + program->opcode_base] =
			(uint8_t)(step / program->line_range);
	start_sequence(program);
	return NULL;
}

struct pp_error *line_program_open(struct line_program *program, const struct dwarf_file *file,
				   Dwarf_Die *root)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	Dwarf_Die skeleton;

	if (!dwarf_formudata(dwarf_attr(root, ATTRIBUTE_OF_SKELETON, &attribute), &offset) &&
	    dwarf_offdie(dwarf_cu_getdwarf(root->cu), offset, &skeleton))
		root = &skeleton;
	*program = (struct line_program){
		.compile_dir = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute)),
	};
	if (dwarf_formudata(dwarf_attr(root, DW_AT_stmt_list, &attribute), &offset))
		return NULL;
	return read_header(program, file, offset);
}

void line_program_deinit(struct line_program *program)
{
	vector_deinit(&program->directories);
	vector_deinit(&program->files);
}

/* The run_ functions return whether the opcode makes a row. */
static bool run_extended(struct line_program *program)
{
	struct cursor *code = &program->code;
	struct cursor operands =
		cursor_over(cursor_bytes(code, cursor_uleb128(code)), code->big_endian);
	uint8_t opcode = cursor_u8(&operands);

	/* Zeros read as empty operations. Every later row would be off by the steps that they hide.
	 */
	if (operands.overrun) {
		program->is_damaged = !program->is_discarded || code->left >= sizeof(uint64_t);
		code->left = 0;
	}
	if (opcode == DW_LNE_set_address && operands.left <= sizeof(uint64_t)) {
		program->state.addr = cursor_uint(&operands, operands.left);
		program->is_discarded = dwarf_addr_is_discarded(program->state.addr);
	}
	program->state.ends_sequence = opcode == DW_LNE_end_sequence;
	return program->state.ends_sequence;
}

static bool run_standard(struct line_program *program, uint8_t opcode)
{
	struct line_row *state = &program->state;
	struct cursor *code = &program->code;

	switch (opcode) {
	case 0:
		return run_extended(program);
	case DW_LNS_copy:
		return true;
	case DW_LNS_advance_pc:
		state->addr += cursor_uleb128(code) * program->insn_size;
		break;
	case DW_LNS_advance_line:
		state->line += (uint32_t)cursor_sleb128(code);
		break;
	case DW_LNS_set_file:
		state->file = (uint32_t)cursor_uleb128(code);
		break;
	case DW_LNS_set_column:
		state->column = (uint32_t)cursor_uleb128(code);
		break;
	case DW_LNS_negate_stmt:
		state->is_statement = !state->is_statement;
		break;
	case DW_LNS_const_add_pc:
		state->addr += (uint64_t)program->insns_of_opcode[UINT8_MAX] * program->insn_size;
		break;
	case DW_LNS_fixed_advance_pc:
		state->addr += cursor_u16(code);
		break;
	default:
		for (size_t i = program->operand_counts[opcode - 1]; i; i--)
			cursor_uleb128(code);
	}
	return false;
}

bool line_program_next(struct line_program *program, struct line_row *row)
{
	struct line_row *state = &program->state;

	while (program->code.left) {
		uint8_t opcode = cursor_u8(&program->code);
		bool is_kept;

		if (opcode >= program->opcode_base) {
			uint32_t insns = program->insns_of_opcode[opcode];

			state->addr += (uint64_t)insns * program->insn_size;
			state->line +=
				(uint32_t)(program->line_base + opcode - program->opcode_base) -
				insns * program->line_range;
		} else if (!run_standard(program, opcode)) {
			continue;
		}
		*row = *state;
		is_kept = !program->is_discarded;
		if (state->ends_sequence)
			start_sequence(program);
		if (is_kept)
			return true;
	}
	return false;
}

static void put_path_parts(struct buffer *out, const char *path)
{
	if (*path == '/') {
		out->size = 0;
		buffer_putc(out, '/');
	}
	while (*path) {
		size_t length = strcspn(path, "/");

		if (length > 1 || (length == 1 && *path != '.')) {
			if (out->size && out->data[out->size - 1] != '/')
				buffer_putc(out, '/');
			buffer_put(out, path, length);
		}
		path += length + (path[length] == '/');
	}
}

const char *line_program_path(const struct line_program *program, uint64_t file,
			      struct buffer *scratch)
{
	const struct line_file *entry;
	const char *path;

	if (file >= program->files.count || !program->files.items[file].name ||
	    !*program->files.items[file].name)
		return NULL;
	entry = &program->files.items[file];
	scratch->size = 0;
	/* Directory 0 is the compiler's own. */
	if (entry->directory && entry->directory < program->directories.count)
		put_path_parts(scratch, program->directories.items[entry->directory] ?: "");
	put_path_parts(scratch, entry->name);
	path = buffer_string(scratch);
	return scratch->failed ? NULL : path;
}
