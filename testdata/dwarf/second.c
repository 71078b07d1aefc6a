#include "inner.h"

void second(int amount)
{
	if (amount)
		middle(amount);
	counter = 3;
}
