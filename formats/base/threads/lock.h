/* Holds a mutex until the end of the scope. */
#pragma once

#include <pthread.h>

#include "formats/base/compiler.h"

/* Most locks are held for less time than it takes to sleep and be woken, so this spins first. */
pthread_mutex_t *lock_acquire(pthread_mutex_t *mutex);

static inline void unlock_indirect(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

#define hold_lock(mutex)                                                               \
	cleanup(unlock_indirect) __attribute__((unused)) pthread_mutex_t *held_lock_ = \
		lock_acquire(mutex)
