/* stdlib/core/derivative.c: `grad`. The function is traced on a parameter that stands for its
 * argument, which keeps that apart from other uses of the same number. */
#include "interp/native.h"
#include "interp/trace.h"
#include "runtime/formula/plan.h"

static NodeId derivative_at(Vm *vm, Value f, NodeId placeholder)
{
    Value x = trace_value(vm, placeholder, false);
    Value y = failed(x) ? FAILED : vm_call(vm, f, &x, 1);
    Shape shape;
    NodeId output = NO_NODE, derivative = NO_NODE;
    if (value_shape(y, &shape) && shape_count(&shape) == 1)
        output = graph_reshape(vm->cx, vm->trace->graph, trace_node(vm, y), SCALAR);
    else if (!failed(y))
        vm_error(vm, "grad: the function must give one number, not %s", value_kind(y).chars);
    release(x);
    release(y);
    return output != NO_NODE &&
                   graph_derivatives(vm->cx, vm->trace->graph, output, &placeholder, 1, &derivative)
               ? derivative
               : NO_NODE;
}

static Value derivative_in_formula(Vm *vm, Value f, Value x, Shape shape)
{
    Trace *trace = vm->trace;
    size_t past_all_parameters = ++trace->placeholders * MAX_ELEMENTS;
    NodeId point = trace_node(vm, x);
    NodeId placeholder = graph_parameter(vm->cx, trace->graph, past_all_parameters, shape);
    NodeId derivative = point == NO_NODE ? NO_NODE : derivative_at(vm, f, placeholder);
    if (point == NO_NODE || placeholder == NO_NODE)
        return FAILED;
    if (trace->fault != NO_NODE &&
        (trace->fault = graph_substitute(vm->cx, trace->graph, trace->fault, &placeholder, &point,
                                         1)) == NO_NODE)
        return FAILED;
    return trace_value(
        vm, graph_substitute(vm->cx, trace->graph, derivative, &placeholder, &point, 1), false);
}

static Value derivative_at_hand(Vm *vm, Value f, Value x, Shape shape)
{
    Tensor point =
        as_array(x) ? as_array(x)->tensor : (Tensor){&(double){as_scalar(x)}, DOUBLE, SCALAR};
    point.shape = VECTOR_OF(shape_count(&shape));
    Trace trace;
    NodeId derivative = trace_begin(vm, &trace)
                            ? derivative_at(vm, f, graph_parameter(vm->cx, trace.graph, 0, shape))
                            : NO_NODE;
    Plan *plan = derivative == NO_NODE
                     ? NULL
                     : plan_new(vm->cx, trace.graph, &derivative, 1, trace.fault, point.precision);
    Array *slopes = plan ? array_new(vm, point.shape, point.precision) : NULL;
    bool ok = slopes && plan_run(vm->cx, plan, &point, &(Batch){.count = 1},
                                 random_bits(&vm->cx->random), &slopes->tensor);
    if (plan)
        plan_free(plan);
    trace_end(vm, &trace);
    if (!ok && slopes && vm->cx->fault.row != NO_ROW) /* the call itself will say what is wrong */
        release(vm_call(vm, f, &x, 1));
    Value result = ok ? value_reshape(vm, boxed(slopes), shape) : FAILED;
    drop(slopes);
    return result;
}

static Value native_grad(Vm *vm, const Value *args)
{
    Shape shape;
    Value x = value_numeric(vm, args[1]);
    Value result = !value_shape(x, &shape) ? FAILED
                   : vm->trace             ? derivative_in_formula(vm, args[0], x, shape)
                                           : derivative_at_hand(vm, args[0], x, shape);
    release(x);
    return result;
}

const Native derivative_natives[] = {
    {"_grad(f, x)", native_grad, .kind = NATIVE_TRACES},
    {0},
};
