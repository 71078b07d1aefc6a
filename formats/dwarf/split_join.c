#include "formats/dwarf/split_join.h"

#include "formats/dwarf/die.h"
#include "formats/dwarf/split_rewrite.h"

/* Units may share what is copied for each, so a damaged file could grow without bound. */
#define MOST_GROWTH 16

static uint64_t own_number(Dwarf_Die *root, unsigned int attribute)
{
	Dwarf_Attribute value;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(root, attribute, &value), &number) ? 0 : number;
}

static const char *own_string(Dwarf_Die *root, unsigned int attribute)
{
	Dwarf_Attribute value;

	return dwarf_formstring(dwarf_attr(root, attribute, &value));
}

static struct pp_error *add_skeleton(struct split_join *join, const struct unit_header *unit,
				     uint64_t offset, Dwarf_Die *root)
{
	const char *name = own_string(root, DW_AT_dwo_name) ?: own_string(root, DW_AT_GNU_dwo_name);
	const char *directory = own_string(root, DW_AT_comp_dir);
	struct skeleton skeleton = { offset, dwarf_dieoffset(root) };
	bool is_gnu = unit->version < 5;
	Dwarf_Attribute attribute;

	if (!name)
		return NULL;
	skeleton.id = is_gnu ? own_number(root, DW_AT_GNU_dwo_id) : unit->id;
	skeleton.dwo_name = arena_strdup(&join->arena, name);
	skeleton.compile_dir = directory ? arena_strdup(&join->arena, directory) : NULL;
	if (!skeleton.dwo_name || (directory && !skeleton.compile_dir))
		return error_no_memory();
	dwarf_formaddr(dwarf_attr(root, DW_AT_low_pc, &attribute), &skeleton.base_addr);
	skeleton.addr_base = own_number(root, is_gnu ? DW_AT_GNU_addr_base : DW_AT_addr_base);
	skeleton.ranges_base =
		own_number(root, is_gnu ? DW_AT_GNU_ranges_base : DW_AT_rnglists_base);
	return vector_push(&join->skeletons, skeleton);
}

struct pp_error *split_join_start(struct split_join *join, struct dwarf_file *file)
{
	struct bytes info = file->sections[DEBUG_INFO];
	struct cursor units = cursor_over(info, file->elf->big_endian);
	auto_dwarf_handle struct dwarf_handle handle = { 0 };
	struct unit_header unit;
	Dwarf_Die root;

	*join = (struct split_join){ file };
	/* A split unit always has a table of addresses, which most other DWARF lacks. */
	while (file->sections[DEBUG_ADDR].size && unit_header_next(&units, false, &unit)) {
		uint64_t offset = (uint64_t)(unit.whole.data - info.data);

		if (unit.version == 5 && unit.type != DW_UT_skeleton)
			continue;
		if (!handle.dwarf)
			TRY(dwarf_handle_open(file, &handle));
		if (dwarf_handle_stored_unit(&handle, offset, &root))
			TRY(add_skeleton(join, &unit, offset, &root));
	}
	join->missing = join->skeletons.count;
	vector_for_each(skeleton, &join->skeletons)
		TRY(hash_table_insert(&join->by_id, hash_u64(skeleton->id), skeleton));
	return NULL;
}

/* An object that is linked in twice leaves two skeletons with one id. */
static bool is_missing(const void *skeleton, const void *key)
{
	(void)key;
	return !((const struct skeleton *)skeleton)->whole_offset;
}

static size_t size_of(const struct dwarf_tails *tails)
{
	size_t total = 0;

	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		total += tails->of[i].size;
	return total;
}

static struct pp_error *add_unit(struct split_join *join, struct split_rewriter *rewriter,
				 const struct split_unit *unit, size_t most)
{
	struct skeleton *skeleton;

	while (size_of(&join->tails) <= most &&
	       (skeleton = hash_table_find(&join->by_id, hash_u64(unit->header.id), is_missing,
					   NULL))) {
		TRY(split_rewrite(rewriter, unit, skeleton));
		if (!skeleton->whole_offset)
			break;
		join->missing--;
	}
	return NULL;
}

static struct pp_error *add_units(struct split_join *join, const struct split_file *part,
				  size_t part_size)
{
	cleanup(split_rewriter_deinit) struct split_rewriter rewriter = { join->file,
									  &join->tails };
	size_t was_missing = join->missing, most;

	vector_for_each(blob, &part->inflated)
		part_size += blob->bytes.size;
	most = size_of(&join->tails) + MOST_GROWTH * part_size;
	vector_for_each(unit, &part->units) {
		if (!unit->is_of_types)
			TRY(add_unit(join, &rewriter, unit, most));
	}
	vector_for_each(unit, &part->units) {
		if (unit->is_of_types && join->missing < was_missing &&
		    size_of(&join->tails) <= most)
			TRY(split_rewrite(&rewriter, unit, NULL));
	}
	return NULL;
}

struct pp_error *split_join_offer(struct split_join *join, struct elf_file *part)
{
	cleanup(split_file_deinit) struct split_file units = { 0 };
	struct pp_error *error;

	if (part->big_endian != join->file->elf->big_endian)
		return NULL;
	error = split_file_read(part, &units);
	if (error && error->code == PP_ENOMEM)
		return error;
	return succeeded(error) ? add_units(join, &units, part->contents.bytes.size) : NULL;
}

struct pp_error *split_join_finish(struct split_join *join)
{
	struct dwarf_file *file = join->file;

	if (join->missing == join->skeletons.count)
		return NULL;
	file->stored_info_size = file->sections[DEBUG_INFO].size;
	vector_for_each(skeleton, &join->skeletons) {
		if (skeleton->whole_offset)
			TRY(vector_push(&file->joined,
					(struct joined_unit){ skeleton->unit_offset,
							      skeleton->whole_offset }));
	}
	TRY(dwarf_file_extend(file, &join->tails));
	dwarf_tails_deinit(&join->tails);
	return NULL;
}

void split_join_deinit(struct split_join *join)
{
	vector_deinit(&join->skeletons);
	hash_table_deinit(&join->by_id);
	dwarf_tails_deinit(&join->tails);
	arena_deinit(&join->arena);
}
