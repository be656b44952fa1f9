/* runtime/array/shapes.c: the shape rules of the table, and what they say when they refuse. */
#include "runtime/array/primitive.h"

typedef struct {
    Context *cx;
    const Operation *op;
    const Tensor *in;
    size_t count;
    Shape *out;
} Query;

#define WORDS(i) shape_text(&q->in[i].shape).chars

static const char *verb_of(Prim prim)
{
    static const char *const verbs[PRIM_COUNT] = {
        [PRIM_ADD] = "add",    [PRIM_SUB] = "subtract", [PRIM_MUL] = "multiply",
        [PRIM_DIV] = "divide", [PRIM_LT] = "compare",   [PRIM_LE] = "compare",
        [PRIM_EQ] = "compare", [PRIM_NE] = "compare",   [PRIM_SELECT] = "choose with",
    };
    return verbs[prim] ? verbs[prim] : "combine";
}

/* Grows `shape` to hold `other` too, or leaves it and returns false. */
static bool stretch(Shape *shape, const Shape *other)
{
    const Shape *shorter = shape->rank < other->rank ? shape : other;
    Shape both = shorter == shape ? *other : *shape;
    size_t *dims = both.dims + (both.rank - shorter->rank);
    for (int axis = 0; axis < shorter->rank; axis++) {
        size_t length = shorter->dims[axis];
        if (dims[axis] == 1)
            dims[axis] = length;
        else if (length != 1 && length != dims[axis])
            return false;
    }
    *shape = both;
    return true;
}

static bool shape_broadcast(const Query *q)
{
    *q->out = q->in[0].shape;
    for (size_t i = 1; i < q->count; i++)
        if (q->in[i].shape.rank && !stretch(q->out, &q->in[i].shape))
            return fail(q->cx, "cannot %s %s and %s", verb_of(q->op->prim),
                        shape_text(q->out).chars, WORDS(i));
    return true;
}

/* Each operand has the result's shape, or is one number. */
static bool shape_alike(const Query *q)
{
    bool ok = shape_broadcast(q);
    for (size_t i = 0; ok && i < q->count; i++)
        ok = shape_count(&q->in[i].shape) == 1 ||
             shape_count(&q->in[i].shape) == shape_count(q->out) ||
             fail(q->cx, "cannot spread %s over %s", WORDS(i), shape_text(q->out).chars);
    return ok;
}

static bool has_axis(const Query *q)
{
    return (q->op->axis >= 0 && q->op->axis < q->in[0].shape.rank) ||
           fail(q->cx, "%s has no axis %d", WORDS(0), q->op->axis + 1);
}

/* The first operand's shape, with `removed` axes from op->axis on replaced by `inserted`. */
static bool splice(const Query *q, int removed, const Shape *inserted)
{
    const Shape *shape = &q->in[0].shape;
    int axis = q->op->axis;
    Shape out = {.rank = shape->rank - removed + inserted->rank};
    if (out.rank > MAX_RANK)
        return fail(q->cx, "an array can have at most %d axes", MAX_RANK);
    for (int i = 0; i < out.rank; i++)
        out.dims[i] = i < axis                    ? shape->dims[i]
                      : i < axis + inserted->rank ? inserted->dims[i - axis]
                                                  : shape->dims[i - inserted->rank + removed];
    *q->out = out;
    return true;
}

static bool shape_reduce(const Query *q)
{
    *q->out = SCALAR;
    return q->op->axis == ALL_AXES || (has_axis(q) && splice(q, 1, &SCALAR));
}

static bool shape_extreme(const Query *q)
{
    return shape_reduce(q) && (axis_view(&q->in[0].shape, q->op->axis).length > 0 ||
                               fail(q->cx, "cannot take the %s of nothing: %s is empty",
                                    prim_name(q->op->prim), WORDS(0)));
}

static bool shape_scan(const Query *q)
{
    *q->out = q->in[0].shape;
    return q->op->axis == ALL_AXES || has_axis(q);
}

static bool shape_given(const Query *q)
{
    *q->out = q->op->shape;
    return true;
}

static bool shape_reshape(const Query *q)
{
    *q->out = q->op->shape;
    return shape_count(q->out) == shape_count(&q->in[0].shape) ||
           fail(q->cx, "cannot reshape %s into %s", WORDS(0), shape_text(q->out).chars);
}

static bool shape_stretch(const Query *q)
{
    *q->out = q->op->shape;
    return (stretch(q->out, &q->in[0].shape) && shape_equal(q->out, &q->op->shape)) ||
           fail(q->cx, "cannot spread %s over %s", WORDS(0), shape_text(&q->op->shape).chars);
}

static bool shape_transpose(const Query *q)
{
    const Shape *shape = &q->in[0].shape;
    const Shape *order = &q->op->shape;
    Shape out = {.rank = shape->rank};
    unsigned seen = 0;
    for (int i = 0; i < order->rank && order->dims[i] < (size_t)shape->rank; i++) {
        seen |= 1U << order->dims[i];
        out.dims[i] = shape->dims[order->dims[i]];
    }
    *q->out = out;
    return (order->rank == shape->rank && seen + 1 == 1U << shape->rank) ||
           fail(q->cx, "to transpose %s, name each of its axes once", WORDS(0));
}

static bool shape_slice(const Query *q)
{
    if (!has_axis(q))
        return false;
    const Operation *op = q->op;
    size_t length = q->in[0].shape.dims[op->axis];
    if (op->start > length || op->length > length - op->start)
        return fail(q->cx, "position %zu is outside %s", op->start + op->length, WORDS(0));
    return splice(q, 1, &VECTOR_OF(op->length));
}

static bool shape_concat(const Query *q)
{
    if (q->count == 0)
        return fail(q->cx, "there is nothing to join");
    if (!has_axis(q))
        return false;
    int axis = q->op->axis;
    Shape shape = q->in[0].shape;
    size_t length = 0;
    for (size_t i = 0; i < q->count; i++) {
        const Shape *next = &q->in[i].shape;
        shape.dims[axis] = axis < next->rank ? next->dims[axis] : 0;
        if (!shape_equal(&shape, next))
            return fail(q->cx, "cannot join %s and %s", WORDS(0), WORDS(i));
        length += shape.dims[axis];
    }
    return splice(q, 1, &VECTOR_OF(length));
}

static bool shape_take(const Query *q)
{
    if (!has_axis(q))
        return false;
    if (q->in[0].shape.dims[q->op->axis] == 0 && shape_count(&q->in[1].shape) > 0)
        return fail(q->cx, "cannot index %s, which is empty", WORDS(0));
    return splice(q, 1, &q->in[1].shape);
}

static bool shape_scatter(const Query *q)
{
    const Shape *items = &q->in[0].shape, *positions = &q->in[1].shape;
    bool fits = q->op->axis >= 0 && q->op->axis + positions->rank <= items->rank;
    for (int i = 0; fits && i < positions->rank; i++)
        fits = items->dims[q->op->axis + i] == positions->dims[i];
    if (!fits)
        return fail(q->cx, "cannot scatter %s by %s", WORDS(0), WORDS(1));
    return splice(q, positions->rank, &VECTOR_OF(q->op->length));
}

static bool is_vector_or_matrix(const Shape *shape)
{
    return shape->rank == 1 || shape->rank == 2;
}

static bool shape_matmul(const Query *q)
{
    const Shape *a = &q->in[0].shape;
    const Shape *b = &q->in[1].shape;
    if (!is_vector_or_matrix(a) || !is_vector_or_matrix(b) || a->dims[a->rank - 1] != b->dims[0])
        return fail(q->cx, "cannot multiply %s by %s", WORDS(0), WORDS(1));
    Shape out = SCALAR;
    if (a->rank == 2)
        out.dims[out.rank++] = a->dims[0];
    if (b->rank == 2)
        out.dims[out.rank++] = b->dims[1];
    *q->out = out;
    return true;
}

static bool shape_outer(const Query *q)
{
    if (q->in[0].shape.rank != 1 || q->in[1].shape.rank != 1)
        return fail(q->cx, "outer needs two vectors, not %s and %s", WORDS(0), WORDS(1));
    *q->out = MATRIX_OF(q->in[0].shape.dims[0], q->in[1].shape.dims[0]);
    return true;
}

static bool shape_square(const Query *q)
{
    const Shape *a = &q->in[0].shape;
    const Shape *last = &q->in[q->count - 1].shape;
    if (a->rank != 2 || a->dims[0] != a->dims[1])
        return fail(q->cx, "%s needs a square matrix, not %s", prim_name(q->op->prim), WORDS(0));
    if (!is_vector_or_matrix(last) || last->dims[0] != a->dims[0])
        return fail(q->cx, "cannot solve %s for %s", WORDS(0), WORDS(1));
    *q->out = q->op->prim == PRIM_DET ? SCALAR : *last;
    return true;
}

static bool shape_rows(const Query *q)
{
    const Shape *rows = &q->in[0].shape;
    if (rows->rank != 2 || !shape_equal(&q->in[1].shape, &VECTOR_OF(rows->dims[1])))
        return fail(q->cx, "cannot measure %s against the rows of %s", WORDS(1), WORDS(0));
    *q->out = VECTOR_OF(q->op->prim == PRIM_NEAREST ? q->op->length : rows->dims[0]);
    return q->out->dims[0] <= rows->dims[0] ||
           fail(q->cx, "%s has fewer than %zu rows", WORDS(0), q->op->length);
}

static bool shape_descent(const Query *q)
{
    const Shape *forks = &q->in[0].shape, *x = &q->in[1].shape;
    *q->out = SCALAR;
    return (forks->rank == 2 && forks->dims[0] > 0 && forks->dims[1] == 3 && x->rank == 1 &&
            x->dims[0] > 0) ||
           fail(q->cx, "%s is not a tree for %s", WORDS(0), WORDS(1));
}

static bool countable(const Shape *shape)
{
    double count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= (double)most_of(shape->dims[axis], 1);
    return count <= 0x1p48;
}

bool operation_shape(Context *cx, const Operation *op, const Tensor *operands, size_t count,
                     Shape *shape)
{
    static bool (*const rules[PRIM_COUNT])(const Query *) = {
#define MAP(prim, ...) [PRIM_##prim] = shape_broadcast,
#define ARRAY(prim, name, arity, rule, ...) [PRIM_##prim] = rule,
#include "runtime/array/primitives.def"
    };
    int arity = prim_arity(op->prim);
    if (arity >= 0 && count != (size_t)arity)
        return fail(cx, "%s takes %d operands, not %zu", prim_name(op->prim), arity, count);
    return rules[op->prim](&(Query){cx, op, operands, count, shape}) &&
           (countable(shape) || fail(cx, "%s is too large", shape_text(shape).chars));
}
