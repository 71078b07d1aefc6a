#include "formats/base/threads/lock.h"

/* A thread spins for some tens of microseconds before it sleeps. */
#define TRIES 256
#define PAUSES_PER_TRY 4

static void pause_cpu(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("isb");
#endif
}

pthread_mutex_t *lock_acquire(pthread_mutex_t *mutex)
{
	for (int i = 0; i < TRIES; i++) {
		if (!pthread_mutex_trylock(mutex))
			return mutex;
		for (int pause = 0; pause < PAUSES_PER_TRY; pause++)
			pause_cpu();
	}
	pthread_mutex_lock(mutex);
	return mutex;
}
