fn scale(x, by = 2, plus = by) = by * x + plus
print(scale(1), scale(1, 3), scale(plus = 0, x = 5), 1 |> scale(plus = 1))

fn counter() {
  var n = 1
  let read = fn() = n
  n = 2
  read
}
print(counter()())

var shared = 0
fn bump() { shared += 1 }
bump(); bump()
print(shared)

fn parity(n, base) {
  fn even(k) = if k == base { "even" } else { odd(k - 1) }
  fn odd(k) = if k == base { "odd" } else { even(k - 1) }
  even(n)
}
print(parity(10, 0), parity(10, 1))

fn depth(n) = if n == 0 { 0 } else { 1 + depth(n - 1) }
print(depth(50000))
fn nested(n) = if n == 0 { 0 } else { 1 + attempt(fn() = nested(n - 1)).value }
print(nested(10000))
fn nothing() { let a = 1 }
print(nothing(), scale)
