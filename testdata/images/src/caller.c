/* Calls through each kind of PLT stub. On x86, taking an address moves a stub to .plt.got. */
int first(int value);
int second(int value);
int third(int value);

int (*address_of_third(void))(int)
{
	return third;
}

static int plain(int value)
{
	return value;
}

static int (*choose(void))(int)
{
	return plain;
}

__attribute__((visibility("hidden"), ifunc("choose"))) int chosen(int value);

int call_all(int value)
{
	return first(value) + chosen(value) + second(value) + third(value);
}
