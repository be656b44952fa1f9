# Risk, its derivatives, and its minimiser.

## The output of h for each example of a sample, or for each point of a list. h may be any
## function of x.
##     predict(member(Polynomial(1), w = [1, 2]), [0, 1, 2])
fn predict(h, xs) {
  if kind(xs) == "sample" { return _predict(h, xs) }
  if kind(h) == "hypothesis" and len(xs) > 0 { _predict(h, examples(xs, domain = h.domain)) } else { [h(x) for x in xs] }
}

## The gradient of risk(h, L, S) by the flat parameters of h.
##     gradient(Polynomial(1)[[0, 0]], squared, examples([1, 2], [2, 4]))
fn gradient(h, L, S) = risk_and_gradient(h, L, S)[2]

## The member of H with the least mean loss on S, plus l2 times the sum of its squared `param`s
## and l1 times the sum of their sizes. The solver is chosen from the formula: see `explain`.
## `start` is a flat vector, and sets the precision. h.fit is {solver, objective, exact, converged,
## iterations}, and `exact` is true only where a global minimum is proved.
##     erm(Linear, cross_entropy, dataset("iris"), l2 = 0.001).fit
algorithm erm(H, L, S, l2 = 0, l1 = 0, start = nil, tolerance = nil, iterations = nil, restarts = nil) {
  _erm(class_for(H, S), L, S, l2, l1, start, tolerance, iterations, restarts)
}
