#include "analyzer/locate/roots/wants.h"

#include "analyzer/locate/roots/file_facts.h"
#include "analyzer/locate/roots/file_key.h"
#include "formats/bundle/manifest.h"
#include "formats/compress/decompress.h"
#include "formats/perf/capture_files.h"

#define NOTE_HEADER_SIZE 12
#define ELF_TYPE_OFFSET 16

static bool is_key(const void *item, const void *key)
{
	return text_equal(item, key);
}

static bool has_key(const struct wants *wants, const char *key)
{
	return hash_table_find(&wants->keys, hash_string(key), is_key, key);
}

static struct pp_error *add_key(struct wants *wants, const char *key)
{
	char *copy;

	if (has_key(wants, key))
		return NULL;
	copy = arena_strdup(&wants->arena, key);
	return copy ? hash_table_insert(&wants->keys, hash_string(key), copy) : error_no_memory();
}

struct pp_error *wants_add(struct wants *wants, enum object_kind kind, const char *path,
			   const struct build_id *build_id)
{
	if (kind == OBJECT_KSYMBOL || kind == OBJECT_MEMORY)
		return NULL;
	wants->any_debug_file |= kind == OBJECT_FILE && !build_id->size;
	if (build_id->size)
		TRY(add_key(wants, file_key_of_id(build_id).text));
	if (text_equal(object_file_key(kind, path).text, KEY_ARCHIVE))
		TRY(add_key(wants, text_basename(path)));
	return add_key(wants, object_file_key(kind, path).text);
}

bool wants_archive_whole(const struct wants *wants, const char *path)
{
	return has_key(wants, text_basename(path));
}

void wants_deinit(struct wants *wants)
{
	hash_table_deinit(&wants->keys);
	arena_deinit(&wants->arena);
}

/* The section table is at the end of a file, so the note is recognised by its own bytes. */
static struct build_id build_id_in_head(struct bytes head, bool big_endian)
{
	for (size_t at = 0; at + NOTE_HEADER_SIZE + 4 <= head.size; at += 4) {
		const uint8_t *note = head.data + at;

		if (memcmp(note + NOTE_HEADER_SIZE, "GNU", 4) == 0 &&
		    load_u32(note, big_endian) == 4 &&
		    load_u32(note + 8, big_endian) == NT_GNU_BUILD_ID)
			return build_id_from(bytes_slice(head, at + NOTE_HEADER_SIZE + 4,
							 load_u32(note + 4, big_endian)));
	}
	return (struct build_id){ 0 };
}

struct pp_error *member_summarize(const char *path, struct bytes head, struct member_summary *out)
{
	bool is_module = file_key_is_module(file_key_of(path).text), big_endian;
	uint16_t type;

	*out = (struct member_summary){ .path = path, .kind = FILE_ELF };
	/* Thousands of modules are not expanded just to see that they are ELF. */
	if (!is_module || compression_of(head) == COMPRESSION_NONE)
		TRY(file_kind_inside(head, &out->kind));
	if (!is_elf(head) || head.size < sizeof(Elf32_Ehdr))
		return NULL;
	big_endian = head.data[EI_DATA] == ELFDATA2MSB;
	type = load_u16(head.data + ELF_TYPE_OFFSET, big_endian);
	out->build_id = build_id_in_head(head, big_endian);
	out->may_be_unlisted = !is_module && (type == ET_REL || !out->build_id.size);
	return NULL;
}

static bool is_part_of_capture(const struct member_summary *member)
{
	uint64_t number;

	return member->kind == FILE_CAPTURE || text_equal(member->path, BUNDLE_MANIFEST) ||
	       capture_file_is_part(text_basename(member->path), &number);
}

bool wants_by_name_or_id(const struct wants *wants, const struct member_summary *member)
{
	struct file_key name = file_key_of(member->path);

	/* The kernel and the saved files are always kept. */
	return has_key(wants, name.text) || member->kind == FILE_BOOT_IMAGE ||
	       (name.text[0] == '/' && !file_key_is_id(name.text) &&
		member->kind != FILE_ARCHIVE) ||
	       (member->build_id.size && has_key(wants, file_key_of_id(&member->build_id).text));
}

bool wants_member(const struct wants *wants, const struct member_summary *member)
{
	struct file_key name = file_key_of(member->path);
	const char *key = name.text;
	bool is_id = file_key_is_id(key);

	if (member->is_bundled && wants->capture)
		return true;
	if (is_part_of_capture(member))
		return wants->capture;
	if (member->kind == FILE_IMAGE_MANIFEST || wants_by_name_or_id(wants, member))
		return true;
	if (member->kind != FILE_ELF)
		return file_key_is_jit(key); /* its name may have the pid in a container */
	if (!wants->is_declared || member->may_be_unlisted ||
	    (wants->any_library && strstr(key, ".so")))
		return true;
	if (file_key_is_module(key))
		return wants->any_module;
	return wants->any_debug_file && (is_id || strstr(member->path, "debug"));
}
