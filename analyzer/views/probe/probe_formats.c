/* Definitions in the forms that a kernel reads: tracefs, its command line, bootconfig, a script. */
#include <inttypes.h>

#include "analyzer/views/probe/probe_text.h"

#define CODE_BYTES_CHECKED 16

static struct pp_error *put_tracefs(struct buffer *out, struct probe_target *target,
				    const struct probe_definitions *definitions)
{
	(void)target;
	vector_for_each(definition, &definitions->taken) {
		probe_definition_put(out, definition, ' ');
		buffer_putc(out, '\n');
	}
	return NULL;
}

static struct pp_error *require_boot_form(const struct probe_target *target,
					  enum kprobe_feature feature, const char *name,
					  const char *needs)
{
	if (target->program)
		return error_new(PP_EUSAGE, "--format %s is for kprobes alone; use --format shell",
				 name);
	if (target->features & feature)
		return NULL;
	if (!target->kernel)
		return error_new(PP_EUNSUPPORTED,
				 "--format %s needs %s; give the vmlinux with -k to find out", name,
				 needs);
	return error_new(PP_EUNSUPPORTED,
			 "vmlinux: would ignore --format %s, which needs %s; use --format %s", name,
			 needs, target->features & KPROBE_COMMAND_LINE ? "cmdline" : "shell");
}

static struct pp_error *put_cmdline(struct buffer *out, struct probe_target *target,
				    const struct probe_definitions *definitions)
{
	size_t start = out->size;

	TRY(require_boot_form(target, KPROBE_COMMAND_LINE, "cmdline",
			      "the kprobe_event= of Linux 5.3"));
	vector_for_each(definition, &definitions->taken) {
		buffer_puts(out, definition == definitions->taken.items ? "kprobe_event=" : ";");
		probe_definition_put(out, definition, ',');
	}
	if (out->size - start >= target->command_line_size)
		return error_new(
			PP_ELIMIT,
			"these probes take %zu bytes, and the whole command line holds %u; use --format %s",
			out->size - start, target->command_line_size,
			target->features & KPROBE_BOOTCONFIG ? "bootconfig" : "shell");
	buffer_putc(out, '\n');
	return NULL;
}

static struct pp_error *put_bootconfig_event(struct buffer *out, const struct probe_target *target,
					     const struct probe_definition *definition)
{
	auto_buffer struct buffer probe = { 0 };
	const char *quote;

	if (definition->point.is_return && !(target->features & KPROBE_RETURN_SUFFIX))
		return error_new(
			PP_EUNSUPPORTED,
			"%s: this kernel's bootconfig has no return probes; use --format cmdline",
			definition->request);
	buffer_printf(&probe, "%s%s", definition->place,
		      definition->point.is_return ? "%return" : "");
	probe_definition_put_arguments(&probe, definition, ' ');
	if (strlen("p:kprobes/ ") + strlen(definition->event) + probe.size >
	    KPROBE_MOST_BOOTCONFIG_LINE)
		return error_new(
			PP_ELIMIT,
			"%s: bootconfig holds %d bytes for a probe; ask for fewer arguments",
			definition->request, KPROBE_MOST_BOOTCONFIG_LINE);
	quote = strchr(buffer_string(&probe), '"') ? "'" : "\"";
	buffer_printf(out, "ftrace.event.kprobes.%s {\n\tprobes = %s%s%s\n\tenable\n}\n",
		      definition->event, quote, buffer_string(&probe), quote);
	return buffer_check(&probe);
}

static struct pp_error *put_bootconfig(struct buffer *out, struct probe_target *target,
				       const struct probe_definitions *definitions)
{
	size_t start = out->size;

	TRY(require_boot_form(target, KPROBE_BOOTCONFIG, "bootconfig", "CONFIG_BOOTTIME_TRACING"));
	vector_for_each(definition, &definitions->taken)
		TRY(put_bootconfig_event(out, target, definition));
	if (out->size - start > KPROBE_MOST_BOOTCONFIG_FILE)
		return error_new(
			PP_ELIMIT,
			"these probes take %zu bytes, and a bootconfig holds %d; use --format shell",
			out->size - start, KPROBE_MOST_BOOTCONFIG_FILE);
	return NULL;
}

static const char script_head[] =
	"#!/bin/sh\n"
	"# Adds and enables probes, or with \"remove\" takes them away again. Run it as root.\n"
	"\n"
	"fail() {\n"
	"\techo \"$0: $*\" >&2\n"
	"\texit 1\n"
	"}\n"
	"\n";

static const char file_check[] =
	"# An offset in the program, the bytes that must be there, and what they show.\n"
	"check_bytes() {\n"
	"\t[ \"$(od -An -v -tx1 -j \"$1\" -N $((${#2} / 2)) \"$program\" | tr -d ' \\n')\" = \"$2\" ] ||\n"
	"\t\tfail \"these probes are for another build of $program: it lacks the $3 $2\"\n"
	"}\n"
	"\n";

static const char notes_check[] =
	"# A file of ELF notes, the build id that it must hold, and whose it is.\n"
	"check_build() {\n"
	"\t[ ! -r \"$1\" ] || od -An -v -tx1 \"$1\" | tr -d ' \\n' | grep -q \"$2\" ||\n"
	"\t\tfail \"these probes are for the build of $3 with id $2, and another is loaded\"\n"
	"}\n"
	"\n";

static const char script_tail[] =
	"remove() {\n"
	"\tdefinitions | while read -r event _; do\n"
	"\t\tevent=${event#?:}\n"
	"\t\t[ -d \"$tracing/events/$event\" ] || continue\n"
	"\t\techo 0 >\"$tracing/events/$event/enable\"\n"
	"\t\techo \"-:$event\" >>\"$tracing/$list\" || exit\n"
	"\tdone\n"
	"}\n"
	"\n"
	"add() {\n"
	"\tdefinitions | while read -r event rest; do\n"
	"\t\tprintf '%s\\n' \"$event $rest\" >>\"$tracing/$list\" &&\n"
	"\t\t\techo 1 >\"$tracing/events/${event#?:}/enable\" && continue\n"
	"\t\ttail -n 3 \"$tracing/error_log\" >&2\n"
	"\t\tfail \"the kernel refused $event\"\n"
	"\tdone\n"
	"}\n"
	"\n"
	"say_what_next() {\n"
	"\tevents=$(definitions | while read -r event _; do\n"
	"\t\tevent=${event#?:}\n"
	"\t\tprintf ' -e %s:%s' \"${event%/*}\" \"${event#*/}\"\n"
	"\tdone)\n"
	"\tcat <<END\n"
	"Probes added. Record them for 10 seconds with one of these:\n"
	"  perf record -a -g$events -o perf.data -- sleep 10\n"
	"  trace-cmd record -T$events -o trace.dat sleep 10\n"
	"  echo 1 >$tracing/tracing_on; sleep 10; cat $tracing/trace >trace.txt\n"
	"Take them away with: sh $0 remove\n"
	"Read the file on any machine, adding -k VMLINUX for a perf.data:\n"
	"  postperf script -i FILE\n"
	"END\n"
	"}\n"
	"\n"
	"tracing=${TRACING:-/sys/kernel/tracing}\n"
	"[ -e \"$tracing/$list\" ] || [ -n \"${TRACING-}\" ] || tracing=/sys/kernel/debug/tracing\n"
	"[ -w \"$tracing/$list\" ] ||\n"
	"\tfail \"cannot write $list; run as root, after: mount -t tracefs none /sys/kernel/tracing\"\n"
	"\n"
	"case ${1:-add} in\n"
	"add)\n"
	"\tcheck_target\n"
	"\tremove && add && say_what_next && exit\n"
	"\tremove\n"
	"\tfail 'no probe was left behind'\n"
	"\t;;\n"
	"remove) remove ;;\n"
	"*) fail 'usage: [add|remove]' ;;\n"
	"esac\n";

static void put_quoted(struct buffer *out, const char *text)
{
	auto_buffer struct buffer safe = { 0 };

	buffer_put_safe(&safe, text);
	buffer_putc(out, '\'');
	for (const char *c = buffer_string(&safe); *c; c++) {
		if (*c == '\'')
			buffer_puts(out, "'\\'");
		buffer_putc(out, *c);
	}
	buffer_putc(out, '\'');
	out->failed |= safe.failed;
}

static bool has_probes(const struct probe_image *image, const struct probe_definitions *definitions)
{
	vector_for_each(definition, &definitions->taken) {
		if (definition->point.image == image)
			return true;
	}
	return false;
}

static void put_build_check(struct buffer *out, const struct probe_image *image)
{
	if (!image->image->build_id.size)
		return;
	if (image->module)
		buffer_printf(out, "\tcheck_build /sys/module/%s/notes/.note.gnu.build-id",
			      image->module);
	else
		buffer_puts(out, "\tcheck_build /sys/kernel/notes");
	buffer_printf(out, " %s %s\n", build_id_text(&image->image->build_id).hex,
		      probe_image_name(image));
}

static void put_bytes_check(struct buffer *out, uint64_t file_offset, struct bytes bytes,
			    const char *what)
{
	buffer_printf(out, "\tcheck_bytes %" PRIu64 " ", file_offset);
	for (size_t i = 0; i < bytes.size; i++)
		buffer_put_hex(out, bytes.data[i], 2, '0');
	buffer_printf(out, " '%s'\n", what);
}

static void put_program_check(struct buffer *out, struct probe_target *target,
			      const struct probe_definitions *definitions)
{
	const struct image *image = target->program->image;
	struct bytes contents = image->file->contents.bytes;
	const uint8_t *id = image->build_id.size ?
				    memmem(contents.data, contents.size, image->build_id.bytes,
					   image->build_id.size) :
				    NULL;

	buffer_printf(out, "%scheck_target() {\n\tprogram=", file_check);
	put_quoted(out, target->program_path);
	buffer_puts(out, "\n\t[ -r \"$program\" ] || fail \"cannot read $program\"\n");
	if (id)
		put_bytes_check(out, (uint64_t)(id - contents.data),
				(struct bytes){ id, image->build_id.size }, "build id");
	else
		note(target->warnings,
		     "%s has no build id, so the script checks only the code at each probe",
		     target->program->program);
	/* patchelf and prelink move code, and keep the id. */
	vector_for_each(definition, &definitions->taken) {
		struct bytes code = bytes_from(contents, definition->point.place.offset);

		code.size = MIN(code.size, CODE_BYTES_CHECKED);
		put_bytes_check(out, definition->point.place.offset, code, "code");
	}
}

static void put_kernel_check(struct buffer *out, struct probe_target *target,
			     const struct probe_definitions *definitions)
{
	buffer_printf(out, "%scheck_target() {\n\trelease=", notes_check);
	put_quoted(out, target->release ?: "");
	buffer_puts(out,
		    "\n\t[ -z \"$release\" ] || [ \"$(uname -r)\" = \"$release\" ] ||\n"
		    "\t\tfail \"these probes are for Linux $release, and this is $(uname -r)\"\n");
	if (!target->release)
		warn(target->warnings,
		     "no image names its release, so the script cannot check the target's");
	if (target->kernel)
		put_build_check(out, target->kernel);
	vector_for_each(module, &target->modules) {
		if (has_probes(*module, definitions))
			put_build_check(out, *module);
	}
}

static struct pp_error *put_shell(struct buffer *out, struct probe_target *target,
				  const struct probe_definitions *definitions)
{
	buffer_printf(out, "%slist=%cprobe_events\n\n", script_head, target->program ? 'u' : 'k');
	(target->program ? put_program_check : put_kernel_check)(out, target, definitions);
	buffer_puts(out, "}\n\ndefinitions() {\n\tcat <<'END'\n");
	TRY(put_tracefs(out, target, definitions));
	buffer_printf(out, "END\n}\n\n%s", script_tail);
	return NULL;
}

struct pp_error *probe_format_find(const char *name, const struct probe_format **out)
{
	static const struct probe_format formats[] = {
		{ "tracefs", put_tracefs },
		{ "cmdline", put_cmdline, true },
		{ "bootconfig", put_bootconfig, true },
		{ "shell", put_shell },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*out = &formats[i];
		if (text_equal(name, formats[i].name))
			return NULL;
	}
	return error_new(PP_EUSAGE, "--format is tracefs, cmdline, bootconfig or shell, not '%s'",
			 name);
}
