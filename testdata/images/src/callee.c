/* The library that caller.c is linked against. */
int first(int value)
{
	return value + 1;
}

int second(int value)
{
	return value + 2;
}

int third(int value)
{
	return value + 3;
}
