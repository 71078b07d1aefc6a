/* The raw form of a call chain: 8-byte entries, each an address or a marker of whose follow. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/perf/abi.h"

#define CHAIN_ENTRY_SIZE 8

static inline bool chain_is_marker(uint64_t entry)
{
	return entry >= CONTEXT_LOWEST;
}

static inline enum cpu_mode chain_marker_mode(uint64_t marker)
{
	switch (marker) {
	case CONTEXT_KERNEL:
		return MODE_KERNEL;
	case CONTEXT_USER:
	case CONTEXT_USER_DEFERRED:
		return MODE_USER;
	case CONTEXT_HYPERVISOR:
		return MODE_HYPERVISOR;
	case CONTEXT_GUEST:
	case CONTEXT_GUEST_KERNEL:
		return MODE_GUEST_KERNEL;
	case CONTEXT_GUEST_USER:
		return MODE_GUEST_USER;
	default:
		return MODE_UNKNOWN;
	}
}

static inline void chain_put(struct buffer *chain, bool big_endian, uint64_t entry)
{
	uint8_t stored[CHAIN_ENTRY_SIZE];

	store_u64(stored, big_endian, entry);
	buffer_put(chain, stored, sizeof(stored));
}

/* Steps through the addresses. The first after a marker was running; the others are callers. */
struct chain_reader {
	struct bytes rest;
	bool big_endian;
	enum cpu_mode mode; /* until a marker says otherwise, the sample's */
	uint64_t addr;
	bool is_caller;
	bool has_started;
};

static inline bool chain_next(struct chain_reader *reader)
{
	reader->is_caller = reader->has_started;
	reader->has_started = true;
	while (reader->rest.size >= CHAIN_ENTRY_SIZE) {
		reader->addr = load_u64(reader->rest.data, reader->big_endian);
		reader->rest.data += CHAIN_ENTRY_SIZE;
		reader->rest.size -= CHAIN_ENTRY_SIZE;
		if (!chain_is_marker(reader->addr))
			return true;
		reader->mode = chain_marker_mode(reader->addr);
		reader->is_caller = false;
	}
	return false;
}
