/* interp/point.h: members of sets as scripts see them, and their cells. All work in formulas. */
#ifndef HYPO_POINT_H
#define HYPO_POINT_H

#include "interp/set.h"

/* The point whose cells are the vector `cells`. A missing text is nil. */
Value point_decode(Vm *vm, Set *set, Value cells);
Value point_decode_at(Vm *vm, Set *set, Value cells, size_t start);
Value point_from_cells(Vm *vm, Set *set, const double *cells);

/* The cells of a point, which may be written as a record, a tuple or a list. Its form is checked,
 * but not whether its numbers lie in the set; nil and NaN become missing cells. */
Value point_encode(Vm *vm, const Set *set, Value point);
bool point_to_cells(Vm *vm, const Set *set, Value point, double *cells);

/* The error for cells that set_holds_cells() rejects: "maths is 21, which is not in 1..20". */
bool fail_outside(Vm *vm, const Set *set, const double *cells);

/* `x` in the form in which the formulas of a class on `set` receive it; and likewise the point
 * with the given cells. */
Value point_adopt(Vm *vm, Set *set, Value x, bool gaps);
Value point_for_formula(Vm *vm, Set *set, Value cells);

Value point_features(Vm *vm, Set *set, Value point);
Value point_in_set(Vm *vm, const Set *set, Value point);
/* Of a finite set, counting from 1: index(X, x) and X[i]. */
Value point_position(Vm *vm, Set *set, Value point);
Value point_at(Vm *vm, Set *set, Value position);

#endif
