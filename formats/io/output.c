#include "formats/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/base/text.h"
#include "formats/io/blob.h"

#define DRAIN_SIZE ((size_t)256 << 10)
#define TEMP_SUFFIX ".partial-XXXXXX"

static struct pp_error *write_error(const struct output *output, int number)
{
	if (number == EPIPE)
		return error_new(PP_ESTOPPED, "the reader closed the pipe");
	return error_from_errno(number, "cannot write %s", output->path ?: "to standard output");
}

/* Beside the file that a symbolic link leads to, so that the link survives. */
static struct pp_error *open_temporary(struct output *output, mode_t mode)
{
	auto_free char *real_path = realpath(output->path, NULL);
	char *temp_path;

	if (asprintf(&temp_path, "%s" TEMP_SUFFIX, real_path ?: output->path) < 0)
		return error_no_memory();
	output->fd = mkostemp(temp_path, O_CLOEXEC);
	if (output->fd < 0) {
		int number = errno;

		free(temp_path);
		return write_error(output, number);
	}
	output->temp_path = temp_path;
	output->mode = mode;
	return NULL;
}

struct pp_error *output_open(struct output *output, const char *path)
{
	struct stat status;

	*output = (struct output){ .fd = STDOUT_FILENO };
	if (!path || text_equal(path, "-")) {
		output->is_terminal = isatty(output->fd);
		return NULL;
	}
	output->path = path;
	if (stat(path, &status)) {
		mode_t mask = umask(0);

		umask(mask);
		return open_temporary(output, 0666 & ~mask);
	}
	if (S_ISREG(status.st_mode))
		return open_temporary(output, status.st_mode & 0777);
	output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return output->fd < 0 ? write_error(output, errno) : NULL;
}

static void restrict_to_readers_of(struct output *output, const struct stat *input)
{
	bool group_reads = input->st_mode & S_IRGRP, others_read = input->st_mode & S_IROTH;
	struct stat own;

	/* With another group, anyone may be in either class of the input. */
	if (fstat(output->fd, &own) || own.st_gid != input->st_gid)
		group_reads = others_read = group_reads && others_read;
	output->mode &= S_IRWXU | (group_reads ? S_IRWXG : 0) | (others_read ? S_IRWXO : 0);
}

void output_keep_as_private_as(struct output *output, const char *input_path)
{
	auto_free char *data_path = NULL;
	struct stat input;
	bool is_known = !(text_equal(input_path, "-") ? fstat(STDIN_FILENO, &input) :
							stat(input_path, &input));

	if (is_known && S_ISDIR(input.st_mode)) {
		restrict_to_readers_of(output, &input);
		if (asprintf(&data_path, "%s/data", input_path) < 0)
			data_path = NULL;
		is_known = data_path && !stat(data_path, &input);
	}
	/* A pipe does not say who may read what comes through it. */
	if (is_known && S_ISREG(input.st_mode))
		restrict_to_readers_of(output, &input);
	else
		output->mode &= S_IRWXU;
}

struct pp_error *output_write(struct output *output, const void *data, size_t size)
{
	int number;

	if (output->redirect) {
		buffer_put(&output->text, data, size);
		size = 0;
		if (!output->redirect(output))
			return buffer_check(&output->text);
		output->redirect = NULL;
	}
	TRY(buffer_check(&output->text));
	if (output->is_terminal && output->clear_terminal)
		output->clear_terminal();
	number = write_fully(output->fd, output->text.data, output->text.size) ?:
			 write_fully(output->fd, data, size);
	output->text.size = 0;
	return number ? write_error(output, number) : NULL;
}

struct pp_error *output_drain(struct output *output)
{
	return output->text.size < DRAIN_SIZE ? buffer_check(&output->text) :
						output_write(output, NULL, 0);
}

/* A signal handler must never see a path that was freed. */
static char *forget_temporary(struct output *output)
{
	char *path = output->temp_path;

	output->temp_path = NULL;
	return path;
}

struct pp_error *output_commit(struct output *output)
{
	auto_free char *final_path = NULL;
	int fd = output->fd;

	if (output->redirect)
		output->redirect(output);
	output->redirect = NULL;
	TRY(output_write(output, NULL, 0));
	if (!output->temp_path)
		return NULL;
	final_path = strndup(output->temp_path, strlen(output->temp_path) - strlen(TEMP_SUFFIX));
	if (!final_path)
		return error_no_memory();
	fchmod(fd, output->mode);
	output->fd = -1;
	if (close(fd) || rename(output->temp_path, final_path))
		return write_error(output, errno);
	free(forget_temporary(output));
	return NULL;
}

void output_abandon(const struct output *output)
{
	if (output->temp_path)
		unlink(output->temp_path);
}

void output_deinit(struct output *output)
{
	if (output->path && output->fd >= 0)
		close(output->fd);
	output_abandon(output);
	free(forget_temporary(output));
	buffer_deinit(&output->text);
	*output = (struct output){ .fd = -1 };
}
