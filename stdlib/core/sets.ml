# Sets of inputs, labels and parameters.

## The set of all real numbers.
##     real^3
let real = interval(-inf, inf)

## The set of the numbers above 0.
##     0 in positive
let positive = _positive()

## The ratio of a circle's circumference to its diameter.
##     cos(pi)
let pi = 3.141592653589793

## The number above all others.
##     1 / inf
let inf = 1 / 0

## Not a number: the result of 0 / 0, and a missing cell. It is equal to nothing, not even itself.
##     nan == nan
let nan = 0 / 0
