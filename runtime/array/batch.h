/* runtime/array/batch.h: examples as they are stored, and a choice of their rows. Views only. */
#ifndef HYPO_BATCH_H
#define HYPO_BATCH_H

#include "runtime/base/context.h"

typedef enum { STORED_DOUBLE, STORED_SINGLE, STORED_BYTE, STORED_SPARSE } Storage;

/* One row for each example, `width` numbers wide, with no gaps. */
typedef struct {
    const void *data; /* NULL where there is no such input; a sparse matrix has doubles */
    Storage storage;
    size_t width;
    double divisor;           /* STORED_BYTE: a cell is its byte over this */
    const size_t *row_starts; /* STORED_SPARSE: row r is entries row_starts[r] .. [r + 1] - 1 */
    const uint32_t *columns;  /* STORED_SPARSE: from 0, rising within a row */
    bool by_position;         /* row i is that of position i in the batch, whichever it picks */
} Rows;

enum { INPUT_X, INPUT_Y, INPUT_EXTRA, MAX_INPUTS = 4 }; /* the extra ones are for solvers */

typedef struct {
    Rows inputs[MAX_INPUTS];
    size_t count;
    const uint32_t *picks; /* the stored row of each example; NULL: first, first + 1, ... */
    size_t first;
    const double *weights; /* by stored row, all above 0; NULL: all 1 */
} Batch;

static inline size_t batch_row(const Batch *batch, size_t position)
{
    return batch->picks ? batch->picks[position] : batch->first + position;
}

/* From one dense row to the next; 0 if they are sparse. */
static inline size_t input_row_bytes(const Rows *rows)
{
    static const size_t cell_bytes[] = {sizeof(double), sizeof(float), 1, 0};
    return rows->width * cell_bytes[rows->storage];
}

static inline size_t input_row(const Batch *batch, const Rows *rows, size_t position)
{
    return rows->by_position ? position : batch_row(batch, position);
}

/* Whether neighbouring examples may have rows that are far apart. */
static inline bool input_is_picked(const Batch *batch, const Rows *rows)
{
    return batch->picks && !rows->by_position;
}

double batch_weight(const Batch *batch);

/* Widens one stored row into `width` doubles. */
void rows_read(const Rows *rows, size_t row, double *cells);

#endif
