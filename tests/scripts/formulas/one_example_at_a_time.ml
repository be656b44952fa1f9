fn factorial(n) = if n <= 1 { 1 } else { n * factorial(n - 1) }
let S = examples([1, 3, 4], [0, 0, 0])
print(predict(factorial, S))
print(predict(fn(n) = len([i for i in 1..n]), S))
print(predict(fn(n) = if n > 1 { [n, n] } else { "one" }, S))
print(predict(fn(n) = text(n) + "!", S))
print(risk(fn(n) { print("at", n); n }, absolute, S[1..2]))

hypothesis Scaled : real -> real {
  param c in real
  fn predict(x) = c * factorial(x)
}
assert_close(erm(Scaled, squared, examples([1, 3, 4], [2, 12, 48])).c, 2, 1e-6)
