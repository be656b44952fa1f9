/* interp/sample.h: samples. A Store holds rows and never changes; a Sample is a choice of them, so
 * slices, batches and folds copy no data. */
#ifndef HYPO_SAMPLE_H
#define HYPO_SAMPLE_H

#include "interp/history.h"
#include "interp/set.h"
#include "runtime/array/batch.h"
#include "runtime/data/lines.h"

#define MAX_ROWS ((size_t)UINT32_MAX)

/* The inputs or the labels of a store: for each row, the cells of a point of `set`. */
typedef struct Cells {
    Object object;
    Set *set;
    Rows rows;
    size_t count;
    bool complete;         /* every row is a member of the set; else some cells are missing */
    Value owner;           /* keeps the memory of `rows` alive */
    struct Cells *recoded; /* the same rows for the set of the last class that they met */
} Cells;

typedef struct {
    Object object;
    Cells *x, *y;     /* y is NULL without labels */
    uint64_t source;  /* a row is known everywhere by this hash and its number */
    Array *numbers;   /* each stored row's number in the source; NULL: its own */
    History *history; /* other rows that went into its numbers, as through `transform`; or NULL */
    Tuple *kept;      /* a record of columns that are not features, by stored row; or NULL */
    Text *file;       /* where it was read from, or NULL */
    Text *label;      /* the name of the labels' column, or NULL */
    LineMarks lines;  /* of the rows in that file; none otherwise */
} Store;

typedef struct {
    Object object;
    Store *store;
    size_t count, first;   /* as in a Batch */
    const uint32_t *picks; /* likewise */
    Value picks_owner;
    Array *weights; /* doubles by stored row, or NULL */
} Sample;

extern const Type sample_type;

static inline Sample *as_sample(Value v)
{
    return as_type(v, &sample_type);
}

static inline size_t sample_row(const Sample *sample, size_t position)
{
    return sample->picks ? sample->picks[position] : sample->first + position;
}

/* The number that an example has in its source. */
static inline size_t sample_identity(const Sample *sample, size_t position)
{
    const Array *numbers = sample->store->numbers;
    size_t row = sample_row(sample, position);
    return numbers ? (size_t)tensor_get(&numbers->tensor, row) : row;
}

Cells *cells_new(Vm *vm, Set *set, Rows rows, size_t count, bool complete, Value owner);
/* A stored row as a vector of cells. */
Value cells_row(Vm *vm, const Cells *cells, size_t row);

/* All the rows of a new store, whose optional fields the caller may still set. */
Sample *sample_new(Vm *vm, Cells *x, Cells *y, uint64_t source);
/* Examples start .. start + count - 1. */
Sample *sample_slice(Vm *vm, const Sample *sample, size_t start, size_t count);
/* The given stored rows. It takes `rows`, a block from memory.h, even on failure. */
Sample *sample_of_rows(Vm *vm, const Sample *sample, uint32_t *rows, size_t count);

/* The features of the examples' cells, as a matrix. */
Value sample_features(Vm *vm, const Sample *sample, const Cells *cells);
/* The list of `count` points whose cells are the rows of `cells`, a matrix that it takes. */
Value points_of_cells(Vm *vm, Set *set, Array *cells, size_t count);

/* For messages: "row 6 of titanic.csv (line 7)". */
Phrase sample_place(const Sample *sample, size_t position);

/* A sample in the cells of a class's sets. */
typedef struct {
    Batch batch;
    Cells *x, *y;
} Fitted;

/* Fails, naming row and column, unless every example is complete and lies in the sets. `labels`
 * is NULL to leave the labels out. Release `fitted` after a failure too. */
bool sample_fit(Vm *vm, const Sample *sample, Set *domain, Set *labels, Fitted *fitted);
/* The same, but with `gaps` the inputs may have missing cells. */
bool sample_fit_with_gaps(Vm *vm, const Sample *sample, Set *domain, Set *labels, bool gaps,
                          Fitted *fitted);
void fitted_release(Fitted *fitted);

#endif
