#include "analyzer/session/saved_kcore.h"

struct pp_error *analysis_read_kcore(struct analysis *analysis, struct kcore *out)
{
	const struct arch *arch = analysis->arch;
	struct saved_contents saved;
	struct pp_error *error;

	TRY(locator_saved_file(analysis->locator, SAVED_KCORE, 0, &saved));
	if (!saved.name)
		return NULL;
	error = kcore_parse(saved.bytes, text_basename(saved.name), out);
	if (!error && arch && arch->elf_machine != out->elf_machine)
		error = error_new(PP_EMISMATCH,
				  "%s: not of an %s machine; use the kcore_dir that "
				  "was recorded with the capture",
				  text_basename(saved.name), arch->name);
	if (!error || error->code == PP_ENOMEM)
		return error;
	warn(analysis->warnings, "%s. The files' code is used instead", error->message);
	error_free(error);
	kcore_deinit(out);
	return NULL;
}
