# Derivatives of functions.

## The derivative of f, a function from one number or array to a number. It has the argument's
## shape. A formula may call it, and so may another `grad`.
##     grad(fn(v) = sum(v^3))([1, 2])
fn grad(f) = fn(x) = _grad(f, x)
