/* interp/trace.c: Symbols, and the state of a formula that is being compiled. */
#include "interp/trace.h"

#include <stdarg.h>
#include <stdio.h>

#include "interp/distribution.h"
#include "interp/operate.h"
#include "interp/print.h"

static void symbol_children(Object *object, Visitor *visitor)
{
    visit_object(visitor, ((Symbol *)object)->coding);
}

static void symbol_print(Printer *printer, Value self)
{
    (void)self;
    trace_refuse(printer->vm, "a text that shows the example or the parameters");
    printer->out->failed = true;
}

static bool symbol_length(Vm *vm, Value self, size_t *length)
{
    (void)vm;
    *length = as_symbol(self)->shape.dims[0];
    return true;
}

static Value symbol_item(Vm *vm, Value self, size_t position)
{
    return value_index(vm, self, (Value[]){number((double)position + 1)}, 1);
}

const Type symbol_type = {
    .name = "a number",
    .children = symbol_children,
    .print = symbol_print,
    .length = symbol_length,
    .item = symbol_item,
};

bool trace_begin(Vm *vm, Trace *trace)
{
    *trace = (Trace){.guard = NO_NODE, .fault = NO_NODE, .outer = vm->trace};
    vm->trace = trace;
    vm->formula_depth++;
    return (trace->graph = graph_new(vm->cx)) && (trace->borrowed = list_new(vm, 0));
}

void trace_end(Vm *vm, Trace *trace)
{
    if (trace->graph)
        graph_free(trace->graph);
    drop(trace->borrowed);
    vm->trace = trace->outer;
    vm->formula_depth--;
}

Value trace_refuse(Vm *vm, const char *format, ...)
{
    char what[MESSAGE_SIZE / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    vm->trace->refused = true;
    return vm_error(vm, "%s cannot be compiled", what);
}

static Symbol *symbol_new(Vm *vm, NodeId node)
{
    if (vm->trace->graph->nodes.count > MAX_NODES) {
        vm->trace->too_large = true;
        trace_refuse(vm, "a formula of more than %d operations", MAX_NODES);
        return NULL;
    }
    Symbol *symbol = object_new(vm, &symbol_type, sizeof(Symbol));
    if (symbol) {
        symbol->node = node;
        symbol->shape = graph_node(vm->trace->graph, node)->shape;
    }
    return symbol;
}

Value trace_value(Vm *vm, NodeId node, bool booleans)
{
    if (node == NO_NODE)
        return FAILED;
    const Node *made = graph_node(vm->trace->graph, node);
    if (made->op.prim == PRIM_CONSTANT && made->shape.rank == 0)
        return array_copy(vm, &made->constant, booleans);
    Symbol *symbol = symbol_new(vm, node);
    if (symbol)
        symbol->boolean = booleans;
    return boxed(symbol);
}

Value trace_member(Vm *vm, Set *coding, Value position)
{
    if (!as_symbol(position)) {
        double at = as_scalar(position);
        return at >= 1 && at <= coding->size ? retain(coding->items[(size_t)at - 1]) : NIL;
    }
    for (size_t i = 0; i < coding->count; i++) {
        if (as_text(coding->items[i]))
            continue;
        Value members = list_of(vm, coding->items, coding->count);
        Value member = value_index(vm, members, &position, 1);
        release(members);
        return member;
    }
    Symbol *symbol = symbol_new(vm, as_symbol(position)->node);
    if (symbol)
        symbol->coding = hold(coding);
    return boxed(symbol);
}

Value trace_is_missing(Vm *vm, Value v)
{
    const Symbol *symbol = as_symbol(v);
    if (!symbol || !symbol->coding || !vm->trace->has_gaps)
        return FALSE;
    return trace_value(
        vm, graph_binary(vm->cx, vm->trace->graph, PRIM_NE, symbol->node, symbol->node), true);
}

NodeId trace_node(Vm *vm, Value v)
{
    Trace *trace = vm->trace;
    if (as_symbol(v))
        return as_symbol(v)->node;
    if (is_scalar(v))
        return graph_number(vm->cx, trace->graph, as_scalar(v));
    const Array *array = as_array(v);
    if (!array || (shape_count(&array->tensor.shape) > COPIED_CONSTANT &&
                   !list_add(vm, trace->borrowed, retain(v))))
        return NO_NODE;
    return graph_constant(vm->cx, trace->graph, &array->tensor);
}

NodeId trace_join(Vm *vm, Prim prim, NodeId a, NodeId b)
{
    return a == NO_NODE ? b : graph_binary(vm->cx, vm->trace->graph, prim, a, b);
}

bool trace_require(Vm *vm, Value condition)
{
    Trace *trace = vm->trace;
    Value all = reduce_all(vm, PRIM_LEAST, condition);
    if (failed(all) || identical(all, TRUE))
        return !failed(all);
    NodeId broken = graph_unary(vm->cx, trace->graph, PRIM_NOT, trace_node(vm, all));
    release(all);
    broken = trace_join(vm, PRIM_OR, trace->fault, trace_join(vm, PRIM_AND, trace->guard, broken));
    if (broken != NO_NODE)
        trace->fault = broken;
    return broken != NO_NODE;
}

typedef struct {
    Object object;
    NodeId ends[2];
} TracedInterval;

static const Type traced_interval_type = {.name = "a set", .print = symbol_print};

static bool is_one_number(Value v)
{
    Shape shape;
    return value_shape(v, &shape) && shape.rank == 0;
}

Value trace_interval(Vm *vm, Value low, Value high)
{
    vm->trace->refused = true; /* any other use is an error, but only of this stand-in */
    if (!is_one_number(low) || !is_one_number(high))
        return trace_refuse(vm, "this call of `interval`");
    TracedInterval *interval = trace_require(vm, value_binary(vm, PRIM_LE, low, high))
                                   ? object_new(vm, &traced_interval_type, sizeof(TracedInterval))
                                   : NULL;
    if (interval) {
        interval->ends[0] = trace_node(vm, low);
        interval->ends[1] = trace_node(vm, high);
    }
    return boxed(interval);
}

bool is_traced_interval(Value v)
{
    return as_type(v, &traced_interval_type) != NULL;
}

Value trace_in_interval(Vm *vm, Value x, Value interval)
{
    if (!is_one_number(x))
        return trace_refuse(vm, "this use of `in`");
    const NodeId *ends = ((TracedInterval *)as_object(interval))->ends;
    Value above = combine(vm, PRIM_LE, trace_value(vm, ends[0], false), retain(x));
    Value below = combine(vm, PRIM_LE, retain(x), trace_value(vm, ends[1], false));
    Value finite = combine(vm, PRIM_LT, value_unary(vm, PRIM_ABS, x), number(INFINITY));
    return combine(vm, PRIM_AND, combine(vm, PRIM_AND, above, below), finite);
}

static bool holds_symbol_within(Value v, int depth)
{
    if (as_distribution(v))
        v = boxed(as_distribution(v)->parameters);
    const Tuple *tuple = as_tuple(v) ? as_tuple(v) : as_record(v);
    if (!tuple && !as_list(v))
        return as_symbol(v) || is_traced_interval(v);
    const Value *items = tuple ? tuple->items : as_list(v)->values.items;
    size_t count = tuple ? tuple->count : as_list(v)->values.count;
    for (size_t i = 0; depth < MAX_VALUE_NESTING && i < count; i++)
        if (holds_symbol_within(items[i], depth + 1))
            return true;
    return false;
}

bool holds_symbol(Value v)
{
    return holds_symbol_within(v, 0);
}
