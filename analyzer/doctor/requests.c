#include "analyzer/doctor/requests.h"

#include <fnmatch.h>

#include "analyzer/locate/zipped_libraries.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@="
#define SERVER(domain) "https://debuginfod." domain
/* It asks the servers of all the distributions. */
#define FEDERATED_SERVER SERVER("elfutils.org")

enum packaging {
	PACKAGING_OTHER,
	PACKAGING_DEBIAN,
	PACKAGING_UBUNTU,
	PACKAGING_RED_HAT,
	PACKAGING_SUSE,
};

/* The first match wins. Each pattern is narrow, so that a custom kernel gets no advice. */
static const struct distribution {
	const char *name;
	enum packaging packaging;
	const char *debuginfod;
	const char *releases; /* a pattern */
} distributions[] = {
	{ "Fedora", PACKAGING_RED_HAT, SERVER("fedoraproject.org"), "*.fc[0-9]*" },
	{ "Oracle Linux", PACKAGING_OTHER, NULL, "*.el[0-9]*uek*" },
	{ "ELRepo", PACKAGING_OTHER, NULL, "*.elrepo.*" },
	{ "RHEL", PACKAGING_RED_HAT, NULL, "*.el[0-9]*" },
	{ "Amazon Linux", PACKAGING_RED_HAT, NULL, "*.amzn[0-9]*" },
	{ "Arch Linux", PACKAGING_OTHER, SERVER("archlinux.org"), "*-arch[0-9]*" },
	{ "SUSE", PACKAGING_SUSE, SERVER("opensuse.org"),
	  "+([0-9.])-?(lp)+([0-9.])-@(default|preempt|64kb|kvmsmall)" },
	{ "SUSE", PACKAGING_SUSE, SERVER("opensuse.org"),
	  "*-1[0-9][0-9][0-9][0-9][0-9].*-@(azure|rt)" },
	{ "Ubuntu", PACKAGING_UBUNTU, SERVER("ubuntu.com"),
	  "+([0-9.])-[1-9]*([0-9])-@(generic|lowlatency|aws|azure|gcp|gke|ibm|kvm|nvidia|oem|oracle|raspi|realtime)?(-64k|-lpae|-fde|-fips)" },
	{ "Debian", PACKAGING_DEBIAN, SERVER("debian.net"),
	  "+([0-9.])@(-+([0-9])|-0.@(deb|bpo)+([0-9.])|+@(deb|bpo)*([0-9.+]))?(-cloud|-rt)-@(amd64|arm64?(-16k)|armmp?(-lpae)|686?(-pae)|s390x|powerpc64?(le)?(-64k)|riscv64|loong64)" },
};

static const struct distribution *find_distribution(const char *release)
{
	static const struct distribution unknown = { 0 };

	/* A release goes into commands as it is, and a long one would make the patterns slow. */
	if (!release || strlen(release) > 64 || release[strspn(release, PLAIN_CHARACTERS)])
		return &unknown;
	for (size_t i = 0; i < ARRAY_SIZE(distributions); i++) {
		if (fnmatch(distributions[i].releases, release, FNM_EXTMATCH) == 0)
			return &distributions[i];
	}
	return &unknown;
}

const char *distribution_of(const char *release)
{
	return find_distribution(release)->name;
}

void put_shell_word(struct buffer *out, const char *text)
{
	bool is_plain = text[0] && !text[strspn(text, PLAIN_CHARACTERS)];

	buffer_puts(out, is_plain ? "" : "'");
	for (; *text; text++) {
		if (*text == '\'')
			buffer_puts(out, "'\\''");
		else
			buffer_putc(out, *text);
	}
	buffer_puts(out, is_plain ? "" : "'");
}

/* A package of the distribution and the command that fetches it, while they are written. */
struct package_draft {
	struct buffer name, command;
};

struct draft {
	struct package_draft first, debug;
	struct buffer debuginfod_command;
};

static void put_debian_package(struct package_draft *draft, const char *release, bool is_module)
{
	/* From about here on the image and the modules have packages of their own. */
	bool may_be_split = strverscmp(release, "6.18") >= 0;

	if (may_be_split)
		buffer_printf(&draft->command,
			      "apt-get download linux-binary-%s linux-modules-%s || ", release,
			      release);
	buffer_printf(&draft->command, "apt-get download linux-image-%s", release);
	buffer_printf(&draft->name, "linux-%s-%s",
		      strverscmp(release, "7") < 0 ? "image" :
		      is_module			   ? "modules" :
						     "binary",
		      release);
}

static void put_red_hat_package(struct package_draft *draft, const char *release, bool is_module)
{
	const char *variant = strchr(release, '+');
	bool is_split =
		!strstr(release, ".el6") && !strstr(release, ".el7") && !strstr(release, ".amzn");

	buffer_printf(&draft->name, "kernel%s%s%s-%.*s", variant ? "-" : "",
		      variant ? variant + 1 : "",
		      !is_split ? "" :
		      is_module ? "-modules" :
				  "-core",
		      (int)strcspn(release, "+"), release);
	/* The modules are spread over several packages, each of which owns that directory. */
	if (is_module && is_split)
		buffer_printf(&draft->command, "dnf download $(rpm -qf /lib/modules/%s/kernel)",
			      release);
	else
		buffer_printf(&draft->command, "dnf download %s", buffer_string(&draft->name));
}

static void put_zypper(struct package_draft *draft, const char *options, const char *release)
{
	buffer_printf(
		&draft->command,
		"sudo zypper %sdownload %s=$(rpm -qf --qf '%%{VERSION}-%%{RELEASE}' /boot/config-%s)",
		options, buffer_string(&draft->name), release);
}

static void put_ordinary_package(struct package_draft *draft, enum packaging packaging,
				 const char *release, bool is_module)
{
	if (packaging == PACKAGING_DEBIAN) {
		put_debian_package(draft, release, is_module);
	} else if (packaging == PACKAGING_UBUNTU) {
		buffer_printf(&draft->name, "linux-%s-%s", is_module ? "modules" : "image",
			      release);
		buffer_printf(&draft->command, "apt-get download %s", buffer_string(&draft->name));
		if (is_module)
			buffer_printf(&draft->command, "; apt-get download linux-modules-extra-%s",
				      release);
	} else if (packaging == PACKAGING_RED_HAT) {
		put_red_hat_package(draft, release, is_module);
	} else {
		buffer_printf(&draft->name, "kernel%s", strrchr(release, '-'));
		put_zypper(draft, "", release);
	}
}

static void put_debug_package(struct package_draft *draft, enum packaging packaging,
			      const char *release)
{
	struct buffer *package = &draft->name, *command = &draft->command;
	const char *variant = strchr(release, '+');

	if (packaging == PACKAGING_DEBIAN) {
		buffer_printf(package, "linux-image-%s-dbg", release);
		buffer_printf(command, "apt-get download %s", buffer_string(package));
	} else if (packaging == PACKAGING_UBUNTU) {
		/* The second name has the files only for a kernel that is never signed. */
		buffer_printf(package, "linux-image-unsigned-%s-dbgsym", release);
		buffer_printf(command,
			      "apt-get download %s || apt-get download linux-image-%s-dbgsym",
			      buffer_string(package), release);
	} else if (packaging == PACKAGING_RED_HAT) {
		buffer_printf(package, "kernel%s%s-debuginfo-%.*s", variant ? "-" : "",
			      variant ? variant + 1 : "", (int)strcspn(release, "+"), release);
		buffer_printf(command, "dnf download --enablerepo='*debug*' %s",
			      buffer_string(package));
	} else {
		buffer_printf(package, "kernel%s-debuginfo", strrchr(release, '-'));
		put_zypper(draft, "--plus-content debug ", release);
	}
}

static void put_debuginfod(struct buffer *command, const char *server, const struct build_id *id)
{
	if (server)
		buffer_printf(command, "DEBUGINFOD_URLS=%s ", server);
	buffer_printf(command, "debuginfod-find debuginfo %s", build_id_text(id).hex);
}

static bool is_packaged(const char *path)
{
	return (text_starts_with(path, "/usr/") && !text_starts_with(path, "/usr/local/")) ||
	       text_starts_with(path, "/lib") || text_starts_with(path, "/bin/") ||
	       text_starts_with(path, "/sbin/");
}

static bool is_out_of_tree(const struct object *object)
{
	return object->kind == OBJECT_MODULE && object->path[0] == '/' &&
	       !strstr(object->path, "/kernel/");
}

static const char *hint_for_stripped(const struct image *image)
{
	if (image->go_table)
		return "Go's own table does not name the C code in it; ask for a build without -ldflags=-s";
	if (image->file && image->file->has_implied_sections)
		return "it has no section headers, so only what it exports is named; ask for the unstripped file, or its debug file";
	return "the unstripped file, or its debug file, from where it was built";
}

static const char *hint_for_missing(const struct object *object)
{
	if (object_was_deleted(object))
		return "it was deleted or replaced while it ran, so the file at that path may be another build; ask for the earlier package or, while the process lives, for a copy from /proc/PID/exe or /proc/PID/map_files under the file's own name";
	if (path_has_zip_suffix(object->path) || strstr(object->path, ZIP_SEPARATOR))
		return "a library ran from inside this archive, so ask for the whole archive; an unstripped copy of the library can be given as well";
	return NULL;
}

static const char *hint_for(const struct object *object, const struct image_account *account)
{
	switch (object->kind) {
	case OBJECT_KERNEL:
		return account->lacks_kallsyms ?
			       "this kernel has no kallsyms: the System.map of its build, or vmlinux from its build tree" :
			       "the file that it booted, such as /boot/vmlinuz-$(uname -r), or vmlinux from its build tree; or for names alone, from the same boot: sudo cat /proc/kallsyms > kallsyms";
	case OBJECT_VDSO:
		return "vmlinuz or vmlinux, which holds a copy";
	case OBJECT_JIT:
		if (object->jit && object->jit->dump_path)
			return "the runtime wrote this jitdump, which needs no 'perf inject'; for a container, the path is the one inside it";
		return "the runtime has to write that file: node --perf-basic-prof, java -XX:+DumpPerfMapAtExit, python -X perf, DOTNET_PerfMapEnabled=1; in a container it is in the container's /tmp, under the pid there, and may keep that name";
	default:
		return account->image ? hint_for_stripped(account->image) :
					hint_for_missing(object);
	}
}

static struct pp_error *finish_part(struct buffer *part, struct arena *arena, const char **out)
{
	bool failed = part->failed;

	*out = part->size ? arena_strndup(arena, part->data, part->size) : NULL;
	failed |= part->size && !*out;
	return failed ? error_no_memory() : NULL;
}

static void draft_deinit(struct draft *draft)
{
	buffer_deinit(&draft->first.name);
	buffer_deinit(&draft->first.command);
	buffer_deinit(&draft->debug.name);
	buffer_deinit(&draft->debug.command);
	buffer_deinit(&draft->debuginfod_command);
}

static struct pp_error *finish_draft(struct draft *draft, struct arena *arena, struct request *out)
{
	TRY(finish_part(&draft->first.name, arena, &out->package));
	TRY(finish_part(&draft->first.command, arena, &out->package_command));
	TRY(finish_part(&draft->debug.name, arena, &out->debug_package));
	TRY(finish_part(&draft->debug.command, arena, &out->debug_package_command));
	return finish_part(&draft->debuginfod_command, arena, &out->debuginfod_command);
}

struct pp_error *request_for_lines(const char *release, struct arena *arena, struct request *out)
{
	enum packaging packaging = find_distribution(release)->packaging;
	cleanup(draft_deinit) struct draft draft = { 0 };

	*out = (struct request){ 0 };
	if (packaging)
		put_debug_package(&draft.debug, packaging, release);
	return finish_draft(&draft, arena, out);
}

/* A program may be from a container, so the kernel's release says nothing of its origin. */
const char *server_for(const struct object *object, const char *release)
{
	if (object->kind == OBJECT_FILE && is_packaged(object->path))
		return FEDERATED_SERVER;
	return object->kind <= OBJECT_MODULE && !is_out_of_tree(object) ?
		       find_distribution(release)->debuginfod :
		       NULL;
}

struct pp_error *request_for(const struct object *object, const struct image_account *account,
			     const char *release, struct arena *arena, struct request *out)
{
	const struct distribution *distribution = find_distribution(release);
	const struct build_id *id = account->image ? &account->image->build_id : &object->build_id;
	cleanup(draft_deinit) struct draft draft = { 0 };
	bool needs_debug = account->is_stripped || account->lacks_kallsyms;
	const char *server = server_for(object, release),
		   *separator = strstr(object->path, ZIP_SEPARATOR);

	*out = (struct request){ .hint = hint_for(object, account) };
	if (!account->image && object->kind != OBJECT_KERNEL && object->path[0] == '/' &&
	    !object_was_deleted(object))
		out->target_file =
			object->jit ? object->jit->dump_path ?: object->path : object->path;
	if (out->target_file && separator)
		out->target_file =
			arena_strndup(arena, object->path, (size_t)(separator - object->path));
	if (object->kind == OBJECT_FILE && is_packaged(object->path)) {
		if (account->image || !out->hint)
			out->hint =
				"its debug package, fetched where it ran, which may be a container: `find-dbgsym-packages FILE` names it on Debian and Ubuntu, and `rpm -qf FILE` names its package elsewhere";
	} else if (object->kind <= OBJECT_MODULE && !is_out_of_tree(object)) {
		if (distribution->packaging && needs_debug) {
			put_debug_package(&draft.first, distribution->packaging, release);
		} else if (distribution->packaging) {
			put_ordinary_package(&draft.first, distribution->packaging, release,
					     object->kind == OBJECT_MODULE);
			put_debug_package(&draft.debug, distribution->packaging, release);
		}
	}
	if (id->size && object->kind != OBJECT_VDSO) {
		out->build_id = id;
		out->server = server;
		put_debuginfod(&draft.debuginfod_command, server, id);
	}
	return finish_draft(&draft, arena, out);
}
