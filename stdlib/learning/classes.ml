# Classes of hypotheses.

## Linear functions of the features: regression where Y is infinite, halfspaces for two labels,
## and one row of w for each label where there are more.
##     member(Linear(real^2, {"no", "yes"}), w = [1, 1], b = -3)([2, 2])
hypothesis Linear(X, Y = real, offset = true) : X -> Y {
  param w in real^push(_score_shape(Y), dim(X))
  bias b in real^(if offset { _score_shape(Y) } else { 0 })
  fn score(x) = if offset { w @ features(X, x) + b } else { w @ features(X, x) }
}

## Polynomials of at most the given degree: w[1] + w[2] x + w[3] x^2 + ...
##     member(Polynomial(2), w = [1, 0, 3])(2)
hypothesis Polynomial(degree) : real -> real {
  param w in real^(degree + 1)
  fn predict(x) = w @ [x^j for j in 0..degree]
}

## A hypothesis from X to Y with no parameters, made of the function f or of a score.
##     predictor(real, {0, 1}, fn(x) = x > 2)(3)
fn predictor(X, Y, f = nil, score = nil) {
  if (f == nil) == (score == nil) { error("predictor: give either f or score") }
  let scoring = score
  if f == nil {
    hypothesis Predictor : X -> Y { fn score(x) = scoring(x) }
    member(Predictor)
  } else {
    hypothesis Predictor : X -> Y { fn predict(x) = f(x) }
    member(Predictor)
  }
}
