#include "analyzer/intervals/syscalls.h"

#include <elf.h>
#include <inttypes.h>
#include <seccomp.h>

#include "analyzer/architectures.h"
#include "analyzer/image/relocation_table.h"

#define X32_CALL BIT(30)
#define MOST_CALLS 1024 /* in a table that does not say how long it is */
#define LAST_ERROR_OF_ALL 34 /* beyond it, some architectures have numbers of their own */

/* What libseccomp calls an architecture, where that is not our name for it. */
static const char *seccomp_name(const struct arch *arch, bool big_endian)
{
	static const struct {
		const char *ours, *little, *big;
	} spellings[] = {
		{ "i386", "x86", "x86" },	 { "arm64", "aarch64", "aarch64" },
		{ "ppc64", "ppc64le", "ppc64" }, { "ppc64le", "ppc64le", "ppc64" },
		{ "mips", "mipsel", "mips" },	 { "mips64", "mipsel64", "mips64" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		if (text_equal(arch->name, spellings[i].ours))
			return big_endian ? spellings[i].big : spellings[i].little;
	}
	return arch->name;
}

/* A 64-bit process has its vDSO and libraries far above 4 GiB; a 32-bit one has them just below. */
static struct pp_error *runs_32_bits(struct syscall_names *names, const struct sample *sample,
				     bool *out)
{
	static const bool answers[] = { false, true };
	uint64_t abi = sample_rare_fields(sample->raw)->user_regs.abi;
	const struct address_space *space =
		timeline_task_at(&names->analysis->timeline, sample->raw->pid, sample->raw->tid,
				 sample->moment)
			.space;
	const bool *known = hash_table_get(&names->widths, (uintptr_t)space);
	const struct mapping *highest;
	struct image *image = NULL;

	*out = abi ? abi & REGS_32_BIT : known && *known;
	if (abi || known)
		return NULL;
	highest = address_space_highest(space);
	if (highest && highest->end <= BIT(32)) {
		if (highest->object->kind == OBJECT_FILE)
			TRY(locator_image(names->analysis->locator, highest->object, &image));
		*out = image && image->file ? image->arch->word_size == 4 :
					      highest->start >= BIT(30);
	}
	return hash_table_put(&names->widths, (uintptr_t)space, (void *)&answers[*out]);
}

static struct pp_error *find_table(struct image *vmlinux, bool is_compat, const struct symbol **out)
{
	static const char *const compat[] = { "ia32_sys_call_table", "compat_sys_call_table",
					      "sys_call_table_emu", NULL };
	static const char *const native[] = { "sys_call_table", NULL };
	const struct symtab *data;

	TRY(image_data_symbols(vmlinux, &data));
	for (const char *const *name = is_compat ? compat : native; *name && !*out; name++)
		*out = symtab_find(data, *name, NULL) ?:
							symtab_find(&vmlinux->symbols, *name, NULL);
	return NULL;
}

/* Of the aliases at @link_addr, one that is a system call's own. NULL if the call is left out. */
static const char *name_handler(const struct image *vmlinux, uint64_t link_addr)
{
	const struct symbol *symbol = symtab_at(&vmlinux->symbols, link_addr);
	const char *name = NULL;

	for (; symbol && symbol->addr == link_addr;
	     symbol = symbol == vmlinux->symbols.symbols.items ? NULL : symbol - 1) {
		const char *stem = strstr(symbol->name, "sys_");

		if (strstr(symbol->name, "ni_syscall"))
			return NULL;
		name = name ?: stem ? stem + strlen("sys_") : NULL;
	}
	return name;
}

static struct pp_error *name_from_kernel(struct analysis *analysis, bool is_compat, uint64_t number,
					 const char **out)
{
	const struct symbol *table = NULL;
	struct image_pointer handler;
	struct image *vmlinux = NULL;
	uint64_t offset;

	TRY(kernel_space_vmlinux(analysis->kernel, &vmlinux));
	if (vmlinux && vmlinux->file && number < MOST_CALLS)
		TRY(find_table(vmlinux, is_compat, &table));
	if (!table)
		return NULL;
	offset = number * vmlinux->arch->word_size;
	if (table->size > 1 && offset >= table->size)
		return NULL;
	TRY(image_read_pointer(vmlinux, table->addr + offset, &handler));
	if (handler.is_known)
		*out = name_handler(vmlinux,
				    handler.link_addr & ~(uint64_t)vmlinux->arch->has_mode_bit);
	return NULL;
}

static struct pp_error *look_up(struct syscall_names *names, const struct arch *arch,
				bool is_compat, int64_t number, const char **out)
{
	struct analysis *analysis = names->analysis;
	auto_free char *listed = NULL;
	const char *found = NULL;

	if (arch && number >= 0 && number <= INT32_MAX) {
		uint32_t token = seccomp_arch_resolve_name(
			arch->elf_machine == EM_X86_64 && ((uint64_t)number & X32_CALL) ?
				"x32" :
				seccomp_name(is_compat ? arch_compat(arch) : arch,
					     analysis->capture->big_endian));

		/* The token 0 would mean the host's. */
		found = listed =
			token ? seccomp_syscall_resolve_num_arch(token, (int)number) : NULL;
		if (!found)
			TRY(name_from_kernel(analysis, is_compat, (uint64_t)number, &found));
	}
	if (!found && number >= 0)
		note(analysis->warnings,
		     "%s: some system calls are shown by number; for their names, give %s",
		     analysis->capture->name,
		     arch ? "the target's kernel with -k or --symfs" : "--arch");
	*out = found ? arena_strdup(&names->arena, found) :
		       arena_printf(&names->arena, "syscall_%" PRId64, number);
	return *out ? NULL : error_no_memory();
}

struct pp_error *syscall_name(struct syscall_names *names, const struct sample *sample,
			      int64_t number, const char **out)
{
	const struct arch *arch;
	bool is_compat = false;
	uint64_t key;

	TRY(analysis_arch(names->analysis, &arch));
	if (arch && arch->word_size == 8)
		TRY(runs_32_bits(names, sample, &is_compat));
	key = (uint64_t)number << 1 | is_compat;
	*out = hash_table_get(&names->by_number, key);
	if (*out)
		return NULL;
	TRY(look_up(names, arch, is_compat, number, out));
	return hash_table_put(&names->by_number, key, (void *)*out);
}

void syscall_names_deinit(struct syscall_names *names)
{
	hash_table_deinit(&names->by_number);
	hash_table_deinit(&names->widths);
	arena_deinit(&names->arena);
}

static bool has_usual_number(const struct arch *arch, int64_t result)
{
	static const char *const others[] = { "mips", "sparc", "parisc" };

	for (size_t i = 0; arch && -result > LAST_ERROR_OF_ALL && i < ARRAY_SIZE(others); i++) {
		if (text_starts_with(arch->name, others[i]))
			return false;
	}
	return true;
}

void error_put_name(struct buffer *out, const struct arch *arch, int64_t result)
{
	/* The kernel's own, which a tracepoint sees before they are turned into others. */
	static const char *const from_512[] = { "ERESTARTSYS",		 "ERESTARTNOINTR",
						"ERESTARTNOHAND",	 "ENOIOCTLCMD",
						"ERESTART_RESTARTBLOCK", [12] = "ENOTSUPP" };
	uint64_t index = (uint64_t)(-result - 512);
	const char *name = index < ARRAY_SIZE(from_512)	  ? from_512[index] :
			   has_usual_number(arch, result) ? strerrorname_np((int)-result) :
							    NULL;

	if (name)
		buffer_puts(out, name);
	else
		buffer_printf(out, "E%" PRId64, -result);
}

const char *error_description(const struct arch *arch, int64_t result)
{
	return has_usual_number(arch, result) ? strerrordesc_np((int)-result) : NULL;
}
