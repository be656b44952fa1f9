/* interp/set.h: sets of inputs, labels and parameters.
 *
 * A point is stored as `cells` numbers: numbers as they are, and a member of a set of texts (or of
 * any listed set that is not numeric) as its position from 1. A missing cell is NaN. */
#ifndef HYPO_SET_H
#define HYPO_SET_H

#include "interp/list.h"

typedef enum {
    SET_INTERVAL, /* the finite numbers from low to high; `real` is the widest */
    SET_POSITIVE,
    SET_RANGE,   /* the integers from low to high */
    SET_GRID,    /* `count` evenly spaced numbers from low to high */
    SET_LISTED,  /* `items` are the members */
    SET_PRODUCT, /* `items` are the factors */
    SET_RECORD,  /* likewise, named by `keys` */
    SET_POWER,   /* lists of `count` members of items[0]; A^(r, c) is (A^c)^r */
    SET_BALL,    /* of radius `high` */
    SET_SIMPLEX,
    SET_DEFINITE,
} SetKind;

struct Set {
    Object object;
    size_t room; /* for items */
    SetKind kind;
    bool numeric; /* a point is a number or an array, of `shape` */
    bool boolean; /* and holds booleans */
    bool coded;   /* a listed set that is not numeric */
    bool plain;   /* no part is coded, so the cells are the features */
    int depth;
    Text *name;            /* from `domain` or `labels`, or NULL */
    double low, high;      /* bounds on each cell, where the set is not made of others */
    double size, log_size; /* INFINITY where the set is; only `size` can overflow */
    size_t count, cells, dim;
    Shape shape;
    Set *keys;
    uint32_t *table; /* a hash table of positions, for a long listed set */
    size_t table_size, item_count;
    Value items[];
};

extern const Type set_type;

static inline Set *as_set(Value v)
{
    return as_type(v, &set_type);
}

static inline Set *set_part(const Set *set, size_t i)
{
    return as_object(set->items[set->kind == SET_POWER ? 0 : i]);
}

static inline bool set_is_finite(const Set *set)
{
    return set->log_size < INFINITY;
}

static inline bool set_is_of_numbers(const Set *set)
{
    return set->numeric && set->shape.rank == 0;
}

/* Each gives a set that the caller drops, or NULL. */
Set *set_real(Vm *vm);
Set *set_positive(Vm *vm);
Set *set_interval(Vm *vm, double low, double high);
Set *set_range(Vm *vm, double low, double high);
Set *set_grid(Vm *vm, double low, double high, size_t count);
Set *set_listed(Vm *vm, const Value *members, size_t count); /* repeats are dropped */
/* Adds to the listed set in `slot`, in place if the slot is its only owner. */
bool set_add(Vm *vm, Set **slot, Value member);
Set *set_of_items(Vm *vm, Value list);
Set *set_union(Vm *vm, Set *a, const Set *b); /* of listed sets; the members of `a` stay first */
Set *set_product(Vm *vm, Set *keys, const Value *factors, size_t count); /* keys: a record set */
Set *set_power(Vm *vm, Set *base, Shape shape);
Set *set_ball(Vm *vm, size_t dimension, double radius);
Set *set_simplex(Vm *vm, size_t count);
Set *set_definite(Vm *vm, size_t side);
Set *set_named(Vm *vm, const Set *set, Text *name);
/* A set, or a record of sets as one. Otherwise the error is "<what> must be a set, not ...". */
Set *set_from_value(Vm *vm, Value v, const char *what);

/* The same members in the same order, whatever the names. */
bool sets_same(const Set *a, const Set *b);

#define NOT_FOUND SIZE_MAX

/* The position, from 0, of a member of a listed set, or NOT_FOUND. */
size_t set_find(const Set *set, Value member);

/* Whether `set->cells` numbers are the cells of a member. */
bool set_holds_cells(const Set *set, const double *cells);
/* The same, but with `gaps` a missing cell passes. */
bool set_admits_cells(const Set *set, const double *cells, bool gaps);
/* True only if every member of `inner` is one of `outer`, with the same cells. */
bool set_includes(const Set *outer, const Set *inner);
/* For a finite set: the position from 0 of a member's cells, and the cells at a position. */
double set_position_of_cells(const Set *set, const double *cells);
void set_cells_at(const Set *set, size_t position, double *cells);
/* Writes `set->dim` features. */
void set_features_of_cells(const Set *set, const double *cells, double *features);
/* The smallest part of the set that a cell belongs to. Its name ("age", "x[2]") is added to `name`
 * unless that is NULL. */
const Set *set_leaf(const Set *set, size_t cell, Buffer *name);
/* The same for all cells at once. */
void set_leaves(const Set *set, const Set **leaves);

#endif
