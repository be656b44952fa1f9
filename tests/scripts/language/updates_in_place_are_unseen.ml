# Arithmetic, push and += reuse a value that has one owner. No other name may notice.
fn main(n) {
  let zero = [0 for i in 1..n]
  var w = zero + 1
  let kept = w
  w = 2 * w + sqrt(4 * w) - w^2
  w += w
  w = w * w
  var xs = [1]
  let short = xs
  xs = push(xs, len(xs) + 1)
  var t = "a"
  t += "b"
  let ab = t
  t += "c"
  t += t
  print(zero[n], kept[n], w[1], w[n], short, xs, ab, t)
}
main(3)
main(5000)

var s = "a"
s += "b"
let ab = s
s += "c"
var x = 1
x = x + if true { x = 10; 1 } else { 0 }
print(ab, s, x)
