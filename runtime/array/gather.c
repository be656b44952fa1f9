/* runtime/array/gather.c: TAKE, which reads a table at given positions, and SCATTER, which adds to
 * one there. */
#include <string.h>

#include "runtime/array/primitive.h"

/* Pairs each item with its entry of the table, for all lanes. */
static inline void visit(const Operand table, const Operand items, const Operand positions,
                         int axis, bool scatter)
{
    AxisView view = axis_view(table.shape, axis);
    size_t lanes = most_of(items.lanes, positions.lanes);
    for (size_t i = 0, item = 0; i < view.outer; i++)
        for (size_t n = 0; n < positions.count; n++, item += view.inner)
            for (size_t lane = 0; lane < lanes; lane++) {
                size_t row = clamped(operand_get(&positions, n, lane), view.length);
                size_t entry = (i * view.length + row) * view.inner;
                for (size_t j = 0; j < view.inner; j++) {
                    double x = operand_get(&table, entry + j, lane);
                    if (scatter)
                        operand_set(&table, entry + j, lane,
                                    x + operand_get(&items, item + j, lane));
                    else
                        operand_set(&items, item + j, lane, x);
                }
            }
}

/* One entry for each position and lane, which is most uses. */
static void take_entries(const Operand table, const Operand positions, const Operand out)
{
    for (size_t n = 0; n < positions.count; n++)
        for (size_t lane = 0; lane < out.lanes; lane++) {
            size_t entry = clamped(operand_get(&positions, n, lane), table.count);
            operand_set(&out, n, lane, operand_get(&table, entry, lane));
        }
}

/* Where all lanes have the same positions, the kernels move rows of the table at a time. */
static bool by_whole_rows(const Call *call, const Operand *table, const Operand *items,
                          void (*move)(const Picks *))
{
    const Operand *positions = &call->in[1];
    Precision precision = call->kernels->precision;
    if (positions->lanes > 1 || table->lanes != items->lanes || positions->precision != precision ||
        table->precision != precision)
        return false;
    AxisView view = axis_view(table->shape, call->op->axis);
    size_t width = view.inner * table->lanes;
    size_t bytes = width * call->kernels->size;
    for (size_t i = 0; i < view.outer; i++)
        move(&(Picks){element_at(table->data, i * view.length, bytes),
                      element_at(items->data, i * positions->count, bytes), positions->data,
                      view.length, positions->count, width});
    return true;
}

bool run_take(const Call *call)
{
    enum { LONG_RUN = 32 };
    const Operand *table = &call->in[0];
    const Operand *positions = &call->in[1];
    AxisView view = axis_view(table->shape, call->op->axis);
    size_t bytes = view.inner * table->lanes * call->kernels->size;
    if (view.length == table->count && positions->lanes == call->out.lanes) {
        take_entries(*table, *positions, call->out);
        return true;
    }
    if (positions->lanes > 1 || bytes < LONG_RUN) {
        visit(*table, call->out, *positions, call->op->axis, false);
        return true;
    }
    char *out = call->out.data;
    for (size_t i = 0; i < view.outer; i++)
        for (size_t n = 0; n < positions->count; n++, out += bytes) {
            size_t row = clamped(operand_get(positions, n, 0), view.length);
            memcpy(out, element_at(table->data, i * view.length + row, bytes), bytes);
        }
    return true;
}

void scatter_add(const Call *call)
{
    if (!by_whole_rows(call, &call->out, &call->in[0], call->kernels->scatter))
        visit(call->out, call->in[0], call->in[1], call->op->axis, true);
}

bool run_scatter(const Call *call)
{
    memset(call->out.data, 0, call->out.count * call->out.lanes * call->kernels->size);
    scatter_add(call);
    return true;
}
