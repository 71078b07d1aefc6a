/* Reads C types from BTF, with libbpf. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>

#include "formats/base/text.h"
#include "formats/base/threads/lock.h"
#include "formats/ctype/type_reader.h"

#define MOST_BTF_SIZE (256 << 20)

struct btf_types {
	struct btf *btf;
	uint32_t first_own; /* the ids below are the base's */
	bool has_outline_base; /* its named records have sizes, but no members */
	uint8_t word_size;
};

/* The two areas of a BTF section. */
struct btf_areas {
	struct bytes types, strings;
	bool big_endian;
};

static const struct type_reader btf_reader;

static struct type_ref ref_to(const struct btf_types *types, uint32_t id)
{
	return id ? (struct type_ref){ &btf_reader, .btf = types, .number = id } :
		    (struct type_ref){ 0 };
}

static const char *name_at(const struct btf_types *types, uint32_t offset)
{
	const char *name = btf__name_by_offset(types->btf, offset);

	return name && *name ? name : NULL;
}

static enum type_form form_of(const struct btf_type *type)
{
	static const enum type_form forms[] = {
		[BTF_KIND_INT] = FORM_INTEGER,	      [BTF_KIND_PTR] = FORM_POINTER,
		[BTF_KIND_ARRAY] = FORM_ARRAY,	      [BTF_KIND_STRUCT] = FORM_STRUCT,
		[BTF_KIND_UNION] = FORM_UNION,	      [BTF_KIND_ENUM] = FORM_ENUM,
		[BTF_KIND_TYPEDEF] = FORM_TYPEDEF,    [BTF_KIND_VOLATILE] = FORM_QUALIFIER,
		[BTF_KIND_CONST] = FORM_QUALIFIER,    [BTF_KIND_RESTRICT] = FORM_QUALIFIER,
		[BTF_KIND_FLOAT] = FORM_FLOAT,	      [BTF_KIND_FUNC_PROTO] = FORM_FUNCTION,
		[BTF_KIND_TYPE_TAG] = FORM_QUALIFIER, [BTF_KIND_ENUM64] = FORM_ENUM,
	};

	if (btf_is_fwd(type))
		return btf_kflag(type) ? FORM_UNION : FORM_STRUCT;
	return btf_kind(type) < ARRAY_SIZE(forms) && forms[btf_kind(type)] ? forms[btf_kind(type)] :
									     FORM_UNKNOWN;
}

static struct type_entry read_entry(struct type_ref ref)
{
	const struct btf_types *types = ref.btf;
	const struct btf_type *type = btf__type_by_id(types->btf, ref.number);
	struct type_entry entry = { type ? form_of(type) : FORM_UNKNOWN };

	if (entry.form == FORM_UNKNOWN)
		return entry;
	entry.name = name_at(types, type->name_off);
	switch (entry.form) {
	case FORM_ARRAY:
		return (struct type_entry){ FORM_ARRAY, .size = btf_array(type)->nelems,
					    .next = ref_to(types, btf_array(type)->type) };
	case FORM_POINTER:
		return (struct type_entry){ FORM_POINTER, .size = types->word_size,
					    .next = ref_to(types, type->type) };
	case FORM_QUALIFIER:
		return (struct type_entry){ FORM_QUALIFIER,
					    .marks_user = text_equal(entry.name ?: "", "user"),
					    .next = ref_to(types, type->type) };
	case FORM_TYPEDEF:
	case FORM_FUNCTION:
		entry.next = ref_to(types, type->type);
		return entry;
	default:
		break;
	}
	entry.size = btf_is_fwd(type) ? 0 : type->size;
	entry.is_signed = btf_is_int(type) ? btf_int_encoding(type) & BTF_INT_SIGNED :
					     entry.form == FORM_ENUM && btf_kflag(type);
	entry.is_character = btf_is_int(type) && text_ends_with(entry.name ?: "", "char");
	entry.is_incomplete = btf_is_fwd(type) || (types->has_outline_base && entry.name &&
						   ref.number < types->first_own);
	return entry;
}

static struct c_member member_place(const struct btf_types *types, const struct btf_type *record,
				    uint32_t index)
{
	uint64_t first_bit = btf_member_bit_offset(record, index);
	uint64_t bit_size = btf_member_bitfield_size(record, index);
	struct c_type type = c_type_at(ref_to(types, btf_members(record)[index].type));
	const struct btf_type *integer = btf__type_by_id(types->btf, type.bare.number);
	uint64_t unit;

	/* The older form keeps a bitfield's width in an integer type of its own. */
	if (!btf_kflag(record) && integer && btf_is_int(integer) &&
	    btf_int_bits(integer) != 8 * type.size) {
		first_bit += btf_int_offset(integer);
		bit_size = btf_int_bits(integer);
	}
	unit = bit_size && c_type_is_scalar(&type) ? MAX(type.size, 1) : 1;
	return (struct c_member){ .offset = first_bit / (8 * unit) * unit,
				  .bit_offset = first_bit % (8 * unit),
				  .bit_size = bit_size };
}

/* A function's members are its parameters. */
static bool next_member(struct type_ref ref, bool big_endian, struct member_cursor *cursor)
{
	const struct btf_type *type = btf__type_by_id(ref.btf->btf, ref.number);
	uint32_t index = cursor->index++;

	(void)big_endian;
	if (index >= btf_vlen(type))
		return false;
	if (btf_is_func_proto(type)) {
		cursor->name = name_at(ref.btf, btf_params(type)[index].name_off);
		cursor->type = ref_to(ref.btf, btf_params(type)[index].type);
		return true;
	}
	cursor->name = name_at(ref.btf, btf_members(type)[index].name_off);
	cursor->type = ref_to(ref.btf, btf_members(type)[index].type);
	cursor->place = member_place(ref.btf, type, index);
	return true;
}

static const struct type_reader btf_reader = { read_entry, next_member };

static bool find_areas(struct bytes section, struct btf_areas *out)
{
	uint32_t words[5];
	struct bytes body;

	if (section.size < sizeof(uint32_t) + sizeof(words) || section.size > MOST_BTF_SIZE)
		return false;
	out->big_endian = load_u16(section.data, true) == BTF_MAGIC;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = load_u32(section.data + sizeof(uint32_t) * (i + 1), out->big_endian);
	body = bytes_from(section, words[0]);
	out->types = bytes_slice(body, words[1], words[2]);
	out->strings = bytes_slice(body, words[3], words[4]);
	return load_u16(section.data, out->big_endian) == BTF_MAGIC && out->types.data &&
	       out->strings.data;
}

/*
 * A module's ids and string offsets go on from those of its base, so the two together are one BTF.
 * libbpf before 1.4 takes them apart only from files.
 */
static void join(struct buffer *out, const struct btf_areas *base, const struct btf_areas *own)
{
	size_t types = base->types.size + own->types.size;
	uint8_t header[24] = { [2] = BTF_VERSION };
	const size_t words[] = { sizeof(header), 0, types, types,
				 base->strings.size + own->strings.size };
	const struct bytes areas[] = { base->types, own->types, base->strings, own->strings };

	store_uint(header, sizeof(uint16_t), own->big_endian, BTF_MAGIC);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		store_uint(header + sizeof(uint32_t) * (i + 1), sizeof(uint32_t), own->big_endian,
			   words[i]);
	buffer_put(out, header, sizeof(header));
	for (size_t i = 0; i < ARRAY_SIZE(areas); i++) {
		if (areas[i].size)
			buffer_put(out, areas[i].data, areas[i].size);
	}
}

static struct pp_error *parse(const struct btf_areas *base, const struct btf_areas *own,
			      struct btf **out)
{
	/* libbpf prints its complaints, through one hook for the whole process. */
	static pthread_mutex_t hook_lock = PTHREAD_MUTEX_INITIALIZER;
	auto_buffer struct buffer whole = { 0 };
	libbpf_print_fn_t hook;
	hold_lock(&hook_lock);

	join(&whole, base, own);
	TRY(buffer_check(&whole));
	hook = libbpf_set_print(NULL);
	*out = btf__new(whole.data, (uint32_t)whole.size);
	libbpf_set_print(hook);
	if (*out)
		return NULL;
	return errno == ENOMEM ? error_no_memory() :
				 error_new(PP_ECORRUPT, "is damaged, or too new for this libbpf");
}

static bool starts_string(const struct btf_types *types, uint32_t offset)
{
	const char *name = btf__name_by_offset(types->btf, offset);

	return name && (!offset || (*name && !name[-1]));
}

/* Nothing ties a module to its base, but on another one its names fall inside other strings. */
static bool names_are_whole(const struct btf_types *types)
{
	for (uint32_t id = types->first_own; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (!starts_string(types, type->name_off))
			return false;
		for (uint32_t i = 0; btf_is_func_proto(type) && i < btf_vlen(type); i++) {
			if (!starts_string(types, btf_params(type)[i].name_off))
				return false;
		}
	}
	return true;
}

static struct pp_error *load(struct btf_types *types, const struct type_sources *sources)
{
	struct btf_areas none = { 0 }, base = { 0 }, own;
	bool is_split;

	if (!find_areas(sources->btf, &own))
		return error_new(PP_ECORRUPT, "is damaged or cut short");
	/* Only BTF that stands alone starts with the empty string. */
	is_split = !own.strings.size || own.strings.data[0];
	if (is_split && !sources->base_btf.size)
		return error_new(PP_ECORRUPT, "builds on the kernel's; give the kernel with -k");
	if (is_split) {
		if (!find_areas(sources->base_btf, &base) || base.big_endian != own.big_endian)
			return error_new(PP_ECORRUPT, "builds on other BTF, which is damaged");
		TRY(parse(&none, &base, &types->btf));
		types->first_own = btf__type_cnt(types->btf);
		types->has_outline_base = sources->base_is_outline;
		btf__free(types->btf);
		types->btf = NULL;
	}
	TRY(parse(&base, &own, &types->btf));
	if (is_split && !names_are_whole(types))
		return error_new(PP_ECORRUPT, "was made for another build of the kernel; supply "
					      "the kernel and the module from one package");
	return NULL;
}

struct pp_error *btf_types_open(const struct type_sources *sources, struct btf_types **out)
{
	struct btf_types *types = calloc(1, sizeof(*types));
	struct pp_error *error;

	if (!types)
		return error_no_memory();
	*types = (struct btf_types){ .first_own = 1, .word_size = sources->word_size };
	error = load(types, sources);
	if (error)
		btf_types_close(types);
	else
		*out = types;
	return error;
}

void btf_types_close(struct btf_types *types)
{
	if (types)
		btf__free(types->btf);
	free(types);
}

/* Before Linux 6.0 no enumeration is marked as signed, and every value is cut to 32 bits. */
static bool tells_signs(const struct btf_types *types)
{
	for (uint32_t id = 1; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (btf_is_enum64(type) || (btf_is_enum(type) && btf_kflag(type)))
			return true;
	}
	return false;
}

/* Leaves out those whose value is in doubt. */
static struct pp_error *each_enumerator(struct type_ref ref, bool has_signs,
					definition_visitor *visit, void *context)
{
	const struct btf_type *type = btf__type_by_id(ref.btf->btf, ref.number);

	for (uint32_t i = 0; i < btf_vlen(type); i++) {
		struct definition definition = { FORM_ENUMERATOR, .type = ref };

		if (btf_is_enum64(type)) {
			definition.name = name_at(ref.btf, btf_enum64(type)[i].name_off);
			definition.value = btf_enum64_value(&btf_enum64(type)[i]);
		} else if (type->size <= sizeof(uint32_t) &&
			   (has_signs || btf_enum(type)[i].val >= 0)) {
			definition.name = name_at(ref.btf, btf_enum(type)[i].name_off);
			definition.value = btf_kflag(type) ? (uint64_t)btf_enum(type)[i].val :
							     (uint32_t)btf_enum(type)[i].val;
		}
		if (definition.name)
			TRY(visit(context, &definition));
	}
	return NULL;
}

/* BTF may repeat a type under another id, so its shape tells whether two are the same. */
static uint64_t shape_of(const struct btf_types *types, const struct btf_type *type)
{
	uint64_t hash;

	if (btf_is_typedef(type) || btf_is_func(type))
		type = btf__type_by_id(types->btf, type->type);
	if (!type)
		return 0;
	hash = hash_combine(type->name_off, type->info);
	if (!btf_is_func_proto(type))
		hash = hash_combine(hash, type->size);
	for (uint32_t i = 0; btf_is_composite(type) && i < btf_vlen(type); i++)
		hash = hash_combine(hash_combine(hash, btf_members(type)[i].name_off),
				    btf_members(type)[i].offset);
	for (uint32_t i = 0; btf_is_func_proto(type) && i < btf_vlen(type); i++)
		hash = hash_combine(hash_combine(hash, btf_params(type)[i].name_off),
				    btf_params(type)[i].type);
	return hash;
}

struct pp_error *btf_each_definition(const struct btf_types *types, definition_visitor *visit,
				     void *context)
{
	bool has_signs = tells_signs(types);

	for (uint32_t id = types->first_own; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);
		struct definition definition = { form_of(type), name_at(types, type->name_off),
						 ref_to(types, id) };

		if (btf_is_any_enum(type)) {
			TRY(each_enumerator(definition.type, has_signs, visit, context));
		} else if (btf_is_func(type)) {
			definition.form = FORM_FUNCTION;
			definition.type = ref_to(types, type->type);
		} else if (!btf_is_composite(type) && !btf_is_typedef(type)) {
			continue;
		}
		definition.value = shape_of(types, type);
		if (definition.name)
			TRY(visit(context, &definition));
	}
	return NULL;
}

struct pp_error *btf_section_variables(const struct btf_types *types, const char *name,
				       section_variables *out)
{
	const struct btf_type *section = NULL;

	for (uint32_t id = types->first_own; id < btf__type_cnt(types->btf); id++) {
		const struct btf_type *type = btf__type_by_id(types->btf, id);

		if (btf_is_datasec(type) && text_equal(name_at(types, type->name_off) ?: "", name))
			section = type;
	}
	for (uint32_t i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *entry = &btf_var_secinfos(section)[i];
		const struct btf_type *variable = btf__type_by_id(types->btf, entry->type);

		if (variable && btf_is_var(variable) && name_at(types, variable->name_off))
			TRY(vector_push(out, (struct section_variable){
						     name_at(types, variable->name_off),
						     entry->offset, entry->size,
						     c_type_at(ref_to(types, variable->type)) }));
	}
	return NULL;
}
