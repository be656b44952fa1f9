/* runtime/array/kernels/maps.h: the elementwise kernels, one for each MAP row of the table. */
#ifndef HYPO_MAPS_H
#define HYPO_MAPS_H

#include "runtime/array/kernels/functions.h"

/* A spread operand is read from one vector, again and again, so one loop serves every case. */
INLINE void sweep_with(const Sweep *sweep, int arity, Vec (*f)(Vec, Vec, Vec))
{
    for (size_t row = 0; row < sweep->rows; row++) {
        Real *out = (Real *)sweep->out + row * sweep->out_step;
        Vec held[3];
        Vec v[3] = {0};
        const Real *in[3];
        size_t advance[3];
        UNROLLED
        for (int i = 0; i < arity; i++) {
            in[i] = (const Real *)sweep->in[i] + row * sweep->steps[i];
            advance[i] = sweep->spread[i] ? 0 : WIDTH;
            if (sweep->spread[i]) {
                held[i] = splat(*in[i]);
                in[i] = (const Real *)&held[i];
            }
        }
        size_t left = sweep->length;
        _Pragma("GCC unroll 2") for (; left >= WIDTH; left -= WIDTH, out += WIDTH)
        {
            UNROLLED
            for (int i = 0; i < arity; in[i] += advance[i], i++)
                v[i] = load(in[i]);
            store(out, f(v[0], v[1], v[2]));
        }
        if (left) {
            UNROLLED
            for (int i = 0; i < arity; i++)
                v[i] = sweep->spread[i] ? held[i] : load_part(in[i], left);
            store_part(out, f(v[0], v[1], v[2]), left);
        }
    }
}

#define MAP(prim, name, arity, spelling, kernel, derivative)                                       \
    INLINE Vec lanes_##prim(Vec a, Vec b, Vec c)                                                   \
    {                                                                                              \
        (void)b, (void)c;                                                                          \
        return kernel;                                                                             \
    }                                                                                              \
    static void map_##prim(const Sweep *sweep)                                                     \
    {                                                                                              \
        sweep_with(sweep, arity, lanes_##prim);                                                    \
    }
#define ARRAY(...)
#include "runtime/array/primitives.def"

INLINE void softplus_and_sigmoid(Vec a, Vec *first, Vec *second)
{
    Vec decayed = decay(a);
    *first = softplus(a, decayed);
    *second = sigmoid(a, decayed);
}

INLINE void twins_with(Real *first, Real *second, const Real *in, size_t count,
                       void (*f)(Vec, Vec *, Vec *))
{
    Vec one, other;
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
        f(load(in + i), &one, &other);
        store(first + i, one);
        store(second + i, other);
    }
    if (i < count) {
        f(load_part(in + i, count - i), &one, &other);
        store_part(first + i, one, count - i);
        store_part(second + i, other, count - i);
    }
}

static void twins_sin_and_cos(void *first, void *second, const void *in, size_t count)
{
    twins_with(first, second, in, count, sin_and_cos);
}

static void twins_softplus_and_sigmoid(void *first, void *second, const void *in, size_t count)
{
    twins_with(first, second, in, count, softplus_and_sigmoid);
}

#endif
