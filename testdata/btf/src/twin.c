/* Gives other meanings to names that kernel.c has. */
#include "kernel.h"

enum {
	LIMIT = 2
};

struct state {
	long large, larger;
};

struct mount {
	int id, users;
};

static KEEP void show(int index, struct state *state, struct mount *mount)
{
	counter = state->larger + index + mount->users + LIMIT;
}
