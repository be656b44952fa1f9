/* runtime/capacity/programs.h: linear programs that ask for one labelling of some rows. */
#ifndef HYPO_PROGRAMS_H
#define HYPO_PROGRAMS_H

#include "runtime/capacity/search.h"
#include "runtime/solve/halfspace/linear_program.h"

/* The caller fills `rows`, `doubts` and `wanted`, and frees the arena, after a failure too. */
typedef struct {
    Search *search;
    Points *points;
    Arena arena;
    size_t length;  /* of a row, whose last entry is its offset */
    double *rows;   /* one for each point */
    double *doubts; /* how far each offset may be off; a program gets the benefit of that */
    uint64_t *wanted;
    double *scaled, *gains;
    Range *ranges;
} Programs;

bool programs_open(Programs *programs, Search *search, Points *points, size_t length);

/* Asks for the wanted labels on the first `count` points. Unless `exactly`, every point is kept off
 * the boundary, so only a solution means anything. */
bool programs_run(const Programs *programs, size_t count, bool exactly, double *x,
                  Verdict *verdict);

#endif
