/* runtime/base/streams.h: one draw from each of many streams, without setting each of them up. */
#ifndef HYPO_STREAMS_H
#define HYPO_STREAMS_H

#include <stddef.h>
#include <stdint.h>

/* uniforms[i] is the first random_uniform() of random_stream(key, first + i). */
void first_uniforms(uint64_t key, uint64_t first, size_t count, double *uniforms);

#endif
