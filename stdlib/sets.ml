# Sets of inputs, labels and parameters.

## The set of all real numbers.
##     real^3
let real = interval(-inf, inf)

## The set of the numbers above 0.
##     0 in positive
let positive = _positive()
