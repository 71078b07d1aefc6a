int puts(const char *text);

int greet(void)
{
	return puts("hello") + 1;
}
