#include "analyzer/views/latency/syscall_arguments.h"

#include <inttypes.h>

#include "analyzer/intervals/syscalls.h"

#define CURRENT_DIRECTORY (-100)

/*
 * A raw event has six numbers and no names. These are the common calls whose arguments are the same
 * on every architecture. After a name, * means hexadecimal, ! an int and @ a directory.
 */
/* clang-format off */
static const struct signature {
	const char *calls, *arguments;
} signatures[] = {
	{ " read write ", "fd! buf* count" },
	{ " readv writev ", "fd! vec* vlen" },
	{ " pread64 pwrite64 ", "fd! buf* count pos" },
	{ " open ", "filename* flags* mode*" },
	{ " openat ", "dfd@ filename* flags* mode*" },
	{ " close fsync fdatasync syncfs dup fchdir ", "fd!" },
	{ " dup2 ", "oldfd! newfd!" },
	{ " dup3 ", "oldfd! newfd! flags*" },
	{ " stat lstat stat64 lstat64 ", "filename* statbuf*" },
	{ " fstat fstat64 ", "fd! statbuf*" },
	{ " newfstatat fstatat64 ", "dfd@ filename* statbuf* flag*" },
	{ " statx ", "dfd@ filename* flags* mask* buffer*" },
	{ " access chmod mkdir ", "filename* mode*" },
	{ " faccessat fchmodat mkdirat ", "dfd@ filename* mode*" },
	{ " unlink rmdir chdir ", "pathname*" },
	{ " unlinkat ", "dfd@ pathname* flag*" },
	{ " rename link symlink ", "oldname* newname*" },
	{ " renameat ", "olddfd@ oldname* newdfd@ newname*" },
	{ " readlink ", "path* buf* bufsiz!" },
	{ " readlinkat ", "dfd@ pathname* buf* bufsiz!" },
	{ " getdents getdents64 ", "fd! dirent* count" },
	{ " lseek ", "fd! offset whence!" },
	{ " ftruncate ", "fd! length" },
	{ " flock ", "fd! cmd!" },
	{ " ioctl ", "fd! cmd* arg*" },
	{ " fcntl fcntl64 ", "fd! cmd! arg*" },
	{ " pipe ", "fildes*" },
	{ " pipe2 ", "fildes* flags*" },
	{ " brk ", "brk*" },
	{ " mmap mmap2 ", "addr* len prot* flags* fd! off*" },
	{ " munmap ", "addr* len" },
	{ " mprotect ", "start* len prot*" },
	{ " madvise ", "start* len_in behavior!" },
	{ " msync ", "start* len flags*" },
	{ " mremap ", "addr* old_len new_len flags* new_addr*" },
	{ " futex futex_time64 ", "uaddr* op* val! utime* uaddr2* val3*" },
	{ " nanosleep ", "rqtp* rmtp*" },
	{ " clock_nanosleep clock_nanosleep_time64 ", "which_clock! flags* rqtp* rmtp*" },
	{ " clock_gettime clock_gettime64 ", "which_clock! tp*" },
	{ " poll ", "ufds* nfds timeout_msecs!" },
	{ " ppoll ", "ufds* nfds tsp* sigmask* sigsetsize" },
	{ " pselect6 ", "n! inp* outp* exp* tsp* sig*" },
	{ " epoll_wait ", "epfd! events* maxevents! timeout!" },
	{ " epoll_pwait ", "epfd! events* maxevents! timeout! sigmask* sigsetsize" },
	{ " epoll_ctl ", "epfd! op! fd! event*" },
	{ " io_uring_enter ", "fd! to_submit min_complete flags* argp* argsz" },
	{ " socket ", "family! type* protocol!" },
	{ " connect bind ", "fd! addr* addrlen!" },
	{ " listen ", "fd! backlog!" },
	{ " accept getsockname getpeername ", "fd! addr* addrlen*" },
	{ " accept4 ", "fd! addr* addrlen* flags*" },
	{ " sendto recvfrom ", "fd! buf* len flags* addr* addr_len*" },
	{ " sendmsg recvmsg ", "fd! msg* flags*" },
	{ " setsockopt getsockopt ", "fd! level! optname! optval* optlen*" },
	{ " execve ", "filename* argv* envp*" },
	{ " clone3 ", "uargs* size" },
	{ " exit exit_group ", "error_code!" },
	{ " wait4 ", "upid! stat_addr* options* ru*" },
	{ " kill ", "pid! sig!" },
	{ " tgkill ", "tgid! pid! sig!" },
	{ " rt_sigaction ", "sig! act* oact* sigsetsize" },
	{ " rt_sigprocmask ", "how! nset* oset* sigsetsize" },
	{ " prctl ", "option! arg2* arg3* arg4* arg5*" },
	{ " arch_prctl ", "option* arg2*" },
	{ " prlimit64 ", "pid! resource! new_rlim* old_rlim*" },
	{ " getrandom ", "ubuf* len flags*" },
	{ " set_tid_address ", "tidptr*" },
	{ " set_robust_list ", "head* len" },
	{ " rseq ", "rseq* rseq_len flags* sig" },
	{ " sched_getaffinity sched_setaffinity ", "pid! len user_mask_ptr*" },
	{ " getpid gettid getppid getuid geteuid getgid getegid sched_yield sync fork vfork pause rt_sigreturn restart_syscall ", "" },
};
/* clang-format on */

static bool lists_call(const char *calls, const char *name)
{
	for (const char *at = calls; *name && (at = strstr(at + 1, name));) {
		if (at[-1] == ' ' && at[strlen(name)] == ' ')
			return true;
	}
	return false;
}

static const char *arguments_of(const struct arch *arch, const char *name)
{
	/* There, mmap takes the address of a block that holds its arguments. */
	if (arch && text_starts_with(arch->name, "s390") && text_starts_with(name, "mmap"))
		return "arg*";
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		if (lists_call(signatures[i].calls, name))
			return signatures[i].arguments;
	}
	return "arg0* arg1* arg2* arg3* arg4* arg5*";
}

/* @word starts with the name, and may have a mark after it. */
static void put_argument(struct buffer *out, size_t start, const char *word, uint64_t value)
{
	int length = (int)strcspn(word, "*!@ ");
	char mark = word[length];

	if (!value && !text_starts_with(word, "fd!"))
		return;
	buffer_printf(out, "%s%.*s: ", out->size > start ? ", " : "", length, word);
	if (mark == '@' && (int32_t)value == CURRENT_DIRECTORY)
		buffer_puts(out, "CWD");
	else if (mark == '@' || mark == '!')
		buffer_printf(out, "%" PRId32, (int32_t)value);
	else
		buffer_printf(out, mark == '*' ? "0x%" PRIx64 : "%" PRIu64, value);
}

static void put_named(struct buffer *out, const struct trace_format *format, struct bytes raw)
{
	size_t start = out->size;

	for (const struct trace_field *field = format->fields;
	     field < format->fields + format->field_count; field++) {
		struct trace_value value = trace_field_read(field, raw);

		if (!trace_field_is_own(field) || text_equal(field->name, "__syscall_nr") ||
		    text_equal(field->name, "id") || (trace_is_number(value.kind) && !value.number))
			continue;
		buffer_printf(out, "%s%s: ", out->size > start ? ", " : "", field->name);
		if (text_equal(field->name, "dfd") && (int32_t)value.number == CURRENT_DIRECTORY)
			buffer_puts(out, "CWD");
		else
			trace_value_put(out, field, value);
	}
}

void put_syscall_arguments(struct buffer *out, const struct analysis *analysis, const char *name,
			   const struct perf_sample *entry)
{
	const struct tracepoint *tracepoint = capture_tracepoint(analysis->capture, entry->event);
	const struct trace_field *field =
		tracepoint ? trace_field_find(&tracepoint->format, "args") : NULL;
	struct trace_value values = trace_field_read(field, sample_rare_fields(entry)->raw);
	const char *word = arguments_of(analysis->arch, name);
	size_t start = out->size;

	if (values.kind != TRACE_ARRAY) {
		if (tracepoint)
			put_named(out, &tracepoint->format, sample_rare_fields(entry)->raw);
		return;
	}
	for (size_t i = 0; *word && (i + 1) * field->element_size <= values.bytes.size; i++) {
		put_argument(out, start, word, trace_field_element(field, values.bytes, i));
		word += strcspn(word, " ");
		word += *word != 0;
	}
}

void put_syscall_result(struct buffer *out, const struct analysis *analysis, const char *name,
			int64_t result)
{
	if (is_error_result(result)) {
		const char *description = error_description(analysis->arch, result);

		buffer_puts(out, "-1 ");
		error_put_name(out, analysis->arch, result);
		if (description)
			buffer_printf(out, " (%s)", description);
	} else if (lists_call(" brk mmap mmap2 mremap shmat ", name)) {
		buffer_printf(out, "0x%" PRIx64,
			      analysis->arch && analysis->arch->word_size == 4 ? (uint32_t)result :
										 (uint64_t)result);
	} else {
		buffer_printf(out, "%" PRId64, result);
	}
}
