/* stdlib/core/elementwise.c: the functions of one number, which work on each element of a list. */
#include "interp/native.h"

#define ELEMENTWISE(name, prim, help, example)                                                     \
    {                                                                                              \
        name "(x)", native_elementwise, NATIVE_TRACES, help "\n    " example, prim                 \
    }

static Value native_round(Vm *vm, const Value *args)
{
    enum { MOST_DIGITS = 22 }; /* larger powers of 10 are not exact */
    Value x = args[0];
    double digits = is_nil(args[1]) ? 0 : args[1].number;
    if (digits != floor(digits) || fabs(digits) > MOST_DIGITS)
        return arg_error(vm, args, 1, "a whole number from -22 to 22");
    if (digits == 0)
        return value_unary(vm, PRIM_ROUND, x);
    Value scale = number(pow(10, fabs(digits)));
    Value scaled = value_binary(vm, digits > 0 ? PRIM_MUL : PRIM_DIV, x, scale);
    /* A number that has no such digits stays as it is, and so does not overflow. */
    Value parts[] = {
        combine(vm, PRIM_LT, value_unary(vm, PRIM_ABS, scaled), number(0x1p52)),
        combine(vm, digits > 0 ? PRIM_DIV : PRIM_MUL, value_unary(vm, PRIM_ROUND, scaled), scale),
        x};
    Value rounded = value_apply(vm, &(Operation){.prim = PRIM_SELECT}, parts, 3);
    release_values(parts, 2);
    release(scaled);
    return rounded;
}

const Native elementwise_natives[] = {
    ELEMENTWISE("abs", PRIM_ABS, "The size of x, without its sign.", "abs([-2, 3])"),
    ELEMENTWISE("sign", PRIM_SIGN, "-1, 0 or 1, as x is below, at or above 0.", "sign([-2, 0, 3])"),
    ELEMENTWISE("sqrt", PRIM_SQRT, "The square root.", "sqrt([4, 9])"),
    ELEMENTWISE("exp", PRIM_EXP, "e to the power x.", "exp(1)"),
    ELEMENTWISE("log", PRIM_LOG, "The natural logarithm.", "log(exp(2))"),
    ELEMENTWISE("log2", PRIM_LOG2, "The logarithm to base 2.", "log2(1024)"),
    ELEMENTWISE("log1p", PRIM_LOG1P, "log(1 + x), accurate for small x.", "log1p(1e-20)"),
    ELEMENTWISE("sin", PRIM_SIN, "The sine of an angle in radians.", "sin(pi / 2)"),
    ELEMENTWISE("cos", PRIM_COS, "The cosine of an angle in radians.", "cos(pi)"),
    ELEMENTWISE("tan", PRIM_TAN, "The tangent of an angle in radians.", "tan(pi / 4)"),
    ELEMENTWISE("atan", PRIM_ATAN, "The angle, in radians, whose tangent is x.", "4 * atan(1)"),
    ELEMENTWISE("tanh", PRIM_TANH, "The hyperbolic tangent.", "tanh([-1, 0, 1])"),
    ELEMENTWISE("erf", PRIM_ERF, "The error function.", "erf(1 / sqrt(2))"),
    ELEMENTWISE("lgamma", PRIM_LGAMMA,
                "The logarithm of the size of the gamma function; lgamma(n + 1) is log(n!).",
                "exp(lgamma(5))"),
    ELEMENTWISE("floor", PRIM_FLOOR, "The largest whole number that is not above x.",
                "floor([-1.5, 1.5])"),
    ELEMENTWISE("ceil", PRIM_CEIL, "The smallest whole number that is not below x.",
                "ceil([-1.5, 1.5])"),
    {"round(x, digits = 0)", native_round, NATIVE_TRACES,
     "The nearest whole number, or the nearest with so many decimals; a half goes away from 0.\n"
     "    round([0.4, 2.5])\n    round(pi, 2)",
     PRIM_ROUND},
    ELEMENTWISE("sigmoid", PRIM_SIGMOID, "1 / (1 + exp(-x)).", "sigmoid(0)"),
    ELEMENTWISE("softplus", PRIM_SOFTPLUS, "log(1 + exp(x)), without overflow.", "softplus(1000)"),
    ELEMENTWISE("relu", PRIM_RELU, "x above 0, and else 0.", "relu([-2, 3])"),
    {0},
};
