/* Runs a command a few times with its output discarded; prints the best seconds and peak MiB. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "formats/base/text.h"

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool run(char **command, struct rusage *usage)
{
	pid_t child = fork();
	int status;

	if (!child) {
		int nowhere = open("/dev/null", O_WRONLY);

		dup2(nowhere, STDOUT_FILENO);
		dup2(nowhere, STDERR_FILENO);
		execvp(command[0], command);
		_exit(127);
	}
	return child > 0 && wait4(child, &status, 0, usage) == child && !status;
}

int main(int argc, char **argv)
{
	double best = 0;
	long peak_kib = 0;
	uint64_t runs;

	if (argc < 3 || !text_to_u64(argv[1], 10, &runs)) {
		fputs("usage: measure RUNS COMMAND...\n", stderr);
		return 2;
	}
	for (uint64_t i = 0; i < runs; i++) {
		double start = now(), seconds;
		struct rusage usage;

		if (!run(argv + 2, &usage)) {
			fprintf(stderr, "measure: %s failed\n", argv[2]);
			return 1;
		}
		seconds = now() - start;
		best = i ? MIN(best, seconds) : seconds;
		peak_kib = MAX(peak_kib, usage.ru_maxrss);
	}
	printf("%.4f %.1f\n", best, (double)peak_kib / 1024);
	return 0;
}
