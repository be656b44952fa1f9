# Classes written by hand, which state nothing, against the dimensions in the literature.
let B = {0, 1}

hypothesis Ray : real -> B { param t in real; fn predict(x) = x >= t }
hypothesis EitherWay : real -> B { param t in real; param s in {-1, 1}; fn score(x) = s * (x - t) }
hypothesis Near : real -> B { param c in real; param r in real; fn predict(x) = abs(x - c) < r }
hypothesis Bands(k) : real -> B {
  param a in real^k
  param b in real^k
  fn predict(x) = any(a < x and x < b)
}
hypothesis Box(d) : real^d -> {"out", "in"} {
  param low in real^d
  param high in real^d
  fn predict(x) = if min(min(x - low), min(high - x)) > 0 { "in" } else { "out" }
}
hypothesis Balls(d) : real^d -> B {
  param c in real^d
  param r in positive
  fn predict(x) = norm(x - c) <= r
}
hypothesis Stump(d) : real^d -> B {
  param j in 1..d
  param t in real
  param s in {-1, 1}
  fn score(x) = s * (x[j] - t)
}
hypothesis Cubics : real^2 -> {-1, 1} {
  param w in real^10
  fn score(x) = w @ [x[1]^i * x[2]^j for (i, j) in (0..3) * (0..3) if i + j <= 3]
}
hypothesis Redundant : real -> B {
  param w in real^3
  fn score(x) = w[1] * x + w[2] * (2 * x + 1) + w[3]
}
hypothesis Logistic : real^3 -> B { param w in ball(3, 1); fn predict(x) = sigmoid(w @ x) > 0.5 }
hypothesis Monotone(n) : B^n -> B { param used in B^n; fn predict(x) = all(x >= used) }
hypothesis Parity(n) : B^n -> B { param used in B^n; fn predict(x) = dot(used, x) % 2 }
hypothesis SignedParity(n) : B^n -> B {
  param used in B^n
  param flip in B
  fn predict(x) = (dot(used, x) + flip) % 2
}
hypothesis FewPoints : 1..3 -> B { param w in real^6; fn score(x) = w @ [x^j for j in 0..5] }
hypothesis OutOfReach : interval(0, 1) -> B { param t in interval(2, 3); fn predict(x) = x > t }

print([vc_dim(H) for H in [Ray, EitherWay, Near, Bands(1), Bands(12), Box(1), Box(9)]])
print([vc_dim(Balls(d)) for d in 1..3], [vc_dim(Stump(d)) for d in 1..3])
print([vc_dim(H) for H in [Cubics, Redundant, Logistic, Polynomial(12), FewPoints, OutOfReach]])
print([vc_dim(H) for H in [Monotone(20), Parity(30), SignedParity(4), AllFunctions(1..70)]])
print(vc_dim(Linear(real^100, B)), vc_dim(Linear(real^4, B, offset = false)), vc_dim(Linear(B^5, B)))
# Three one-hot features add up to the constant, so they count as two.
print(vc_dim(Linear({age: 18..99, city: {"a", "b", "c"}}, B)))
hypothesis ByCity : {age: real, city: {"a", "b"}} -> B {
  param t in real^2
  fn predict(x) = if x.city == "a" { x.age > t[1] } else { x.age > t[2] }
}
assert(vc_bounds(ByCity, effort = 0.02).lower == 2)
print([vc_dim(Conjunctions(n)) for n in 1..4])
print([vc_bounds(Stumps(real^d), effort = 0.01).upper for d in [1, 2, 3, 10, 100]])

# Where the bounds do not meet, they hold the truth between them.
hypothesis Wedges : real^2 -> B {
  param W in real^(2, 2)
  param b in real^2
  fn predict(x) = all(W @ x + b > 0)
}
hypothesis Squares : real^2 -> B {
  param c in real^2
  param r in positive
  fn predict(x) = max(abs(x - c)) < r
}
hypothesis Turned : real^2 -> B { param a in real; fn score(x) = cos(a) * x[1] + sin(a) * x[2] }
hypothesis Sines : real -> B { param w in real; fn score(x) = sin(w * x) }
hypothesis Stripes : real -> B { param w in real; fn predict(x) = floor(w * x) % 2 }
# A root is never negative, but it is NaN for x < t.
hypothesis Rooted : real -> B { param t in real; fn predict(x) = sqrt(x - t) >= 0 }
for (H, known) in [(Wedges, 5), (Squares, 3), (Turned, 2), (Sines, inf), (Stripes, inf), (Rooted, 1)] {
  let bounds = vc_bounds(H, effort = 0.02)
  assert(1 <= bounds.lower <= known <= bounds.upper and bounds.lower == len(bounds.witness))
}
print(shatters(Sines, [2^-i for i in 1..6]), attempt(fn() = vc_dim(Squares, effort = 0.01)).error)
