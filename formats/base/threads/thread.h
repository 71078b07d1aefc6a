#pragma once

#include <pthread.h>

#include "formats/base/compiler.h"

/*
 * Starts a thread on another CPU than the caller's, if it has one; the thread may then run on any.
 * Left to itself, the scheduler of a virtual machine may queue it behind the caller for longer than
 * a whole pass takes. False if no thread can be had.
 */
must_check bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
