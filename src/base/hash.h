/* Hashes and seeded random numbers. Replay tokens store these hashes, so they never change. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The finalizer of SplitMix64. */
static inline uint64_t hash_scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static inline uint64_t hash_combine(uint64_t first, uint64_t second)
{
    return hash_scramble(first * 0x9e3779b97f4a7c15U + second + 1);
}

/* FNV-1a. */
static inline uint64_t hash_bytes(const void *data, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3U;
    return hash;
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

static inline uint64_t random_next(uint64_t *state)
{
    return hash_scramble(*state += 0x9e3779b97f4a7c15U);
}
